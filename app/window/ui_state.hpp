#pragma once

#include "app/live/simulation_thread.hpp"
#include "app/view/composer.hpp"
#include "app/window/director.hpp"
#include "app/window/history.hpp"
#include "app/window/library.hpp"
#include "app/window/render_job.hpp"
#include "app/window/settings.hpp"
#include "app/window/window_recorder.hpp"

namespace virial::app {

enum class Missile : std::uint8_t { black_hole, cluster, galaxy, planet, rocky_planet };
enum class Sheet : std::uint8_t { none, gallery, picker, component_picker, shortcuts, save_as, question, render };
enum class Outline : std::uint8_t { box, lasso };
enum class SecondPicture : std::uint8_t { off, flat, dome };

constexpr auto names_of(SecondPicture /*tag*/) { return std::array{"off", "flat", "dome"}; }

/// All that the panels, the keys and the mouse read and change, and the actions that they share.
struct UiState {
  UiState(const RunSpec& first, glm::ivec2 window_size, bool paused, const Settings& stored,
          const std::filesystem::path& own_folder);

  /// Takes the run's status, and keeps the look, the pace and the camera in step with it.
  void refresh();
  /// For the window's pixels. The target is in the middle of what the side panel leaves free.
  [[nodiscard]] Shot shot(glm::ivec2 size) const;
  /// In pixels, of the film's frame that shows beside the tracks.
  [[nodiscard]] double frame_height(glm::ivec2 size) const;
  [[nodiscard]] Lens lens(glm::ivec2 size) const { return lens_of(view, shot(size)); }
  [[nodiscard]] Commentary commentary() const {
    return {*status.info, staging.captions, view.instant().seconds, status.plots};
  }

  void submit();
  /// The window then still shows the last scene, whose values must not get into the next. Panels and keys wait.
  [[nodiscard]] bool is_opening() const { return !is_same_opening(spec, status.spec); }
  void reverse_time();
  /// Where they are, once they have moved.
  void set_count(std::size_t count);
  /// For one of the scene's own sliders. A look changes at once, and all else starts again.
  void set_key(const Override& change);
  void select(std::optional<std::uint32_t> body);
  void frame_all();
  void look_along_spin(bool edge);
  void save_plot(const Plot& plot);
  void save_take();
  void save_snapshot();
  void announce_saved(const std::filesystem::path& path);
  /// Runs an action, and shows its failure in the window.
  void attempt(const std::function<void()>& action);

  // ui_document.cpp
  /// As it stands, but for the user's changes to the running bodies.
  [[nodiscard]] Description scene() const;
  /// With those too: what is saved and rendered.
  [[nodiscard]] Description document() const;
  /// It starts again, unless only the staging differs.
  void set_scene(Description changed);
  void open(const std::string& source);
  void open_new(const Description& first);
  void recover(const std::filesystem::path& copy);
  /// Asks first if it would lose work.
  void guard(const std::function<void()>& action);
  void answer(bool saves);
  void save_scene();
  void save_scene_as(const std::filesystem::path& path);
  [[nodiscard]] bool has_unsaved_work() const;
  /// When no control is held, so that a drag is one edit.
  void note_edits();
  void undo();
  void redo();

  // ui_playback.cpp
  /// Where a time of the run lies on the scene's clock, at the present step.
  [[nodiscard]] double seconds_at(double time) const;
  [[nodiscard]] double seconds_of(const Cue& cue) const { return cue.time ? seconds_at(*cue.time) : cue.seconds; }
  [[nodiscard]] Caption in_seconds(Caption caption) const;
  /// Of the film, on the scene's clock.
  [[nodiscard]] double film_end() const;
  [[nodiscard]] Pace pace() const { return Pace(staging.pace, staging.film.speed); }
  void seek(double seconds, bool paused = true);
  /// Without what was thrown in on the way.
  void reset();
  /// Plays the film from its start, with the camera on its path.
  void rehearse();
  void present(std::vector<std::string> sources, bool full_screen);
  /// To the next caption or the one before, and past the last to another scene of a presentation.
  void turn_page(int direction);

  // missiles.cpp
  void throw_missile(Missile kind, const Vec3& position, const Vec3& velocity);
  /// On a circle round what rules the place where a line of sight meets the plane of the system.
  void add_planet(const Lens& lens, glm::vec2 pixel);
  /// The marker that outweighs all else, if one does.
  [[nodiscard]] std::optional<std::size_t> sun() const;

  /// Paints the shown bodies within a polygon of pixels. In tagging.cpp.
  void tag(const Lens& lens, const std::vector<glm::vec2>& polygon);

  Settings settings;
  Library library;
  SceneView view;
  Composer composer;
  WindowRecorder recorder;
  SimulationThread simulation;  // after the view, so that it stops writing before the buffers go
  std::unique_ptr<RenderJob> render_job;
  std::vector<Device> devices;
  RunStatus status;
  RunSpec spec;                            ///< ahead of the run's while a change is on its way
  std::optional<std::size_t> model_count;  ///< of the last scene that could have any
  Staging staging;
  Look look;  ///< the one in force. A change goes to the staging's.
  History history;
  Director director{staging.path};
  double speed = 1;                              ///< on top of the scene's pace
  std::filesystem::path file;                    ///< that Save writes
  std::vector<std::filesystem::path> abandoned;  ///< unsaved work of earlier windows

  std::vector<std::string> playlist;  ///< empty unless presenting
  std::size_t page = 0;

  std::optional<Cosmology> dragged_cosmology;
  std::optional<std::uint32_t> selected;
  std::optional<Missile> armed;
  std::optional<Outline> outlining;
  double missile_share = 0.1;  ///< of the system's mass

  Sheet sheet = Sheet::none;
  std::vector<int> gallery_keys;  ///< pressed while it is open
  SecondPicture second_screen = SecondPicture::off;
  bool card_is_left = false;
  bool shows_tracks = false;
  bool shows_welcome = false;
  bool interface_hidden = false;
  bool wants_builder = false;
  bool wants_screenshot = false;
  bool wants_recording = false;
  bool wants_full_screen = false;
  bool wants_to_close = false;
  glm::vec2 covered{0};  ///< the shares of the window that panels hide, at the left and at the bottom
  std::string error;
  std::string notice;
  Stopwatch since_notice;

 private:
  [[nodiscard]] Draft draft() const { return {spec, status.edits, staging}; }
  void start_opening(RunSpec next);
  void begin_document();
  void restore(const Draft& earlier);
  void keep_copy();
  void follow_cues();
  void keep_time(double before);
  void show_page(std::size_t wanted);
  void collect_tags();

  unsigned openings_ = 0;
  Draft saved_;
  bool is_recovered_ = false;
  bool has_submitted_ = false;       // since the last draft was noted
  std::function<void()> postponed_;  // until the question is answered
  std::filesystem::path recovering_;
  Look shown_look_;
  std::size_t cues_passed_ = 0;
  std::optional<double> waited_at_;
  std::future<std::vector<std::uint64_t>> tagging_;
};

}  // namespace virial::app
