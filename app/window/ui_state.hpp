#pragma once

#include "app/live/simulation_thread.hpp"
#include "app/view/composer.hpp"
#include "app/window/director.hpp"
#include "app/window/picture_history.hpp"
#include "app/window/settings.hpp"
#include "app/window/window_recorder.hpp"

namespace virial::app {

enum class Missile : std::uint8_t { black_hole, cluster, galaxy, planet };
enum class Sheet : std::uint8_t { none, gallery, picker, shortcuts };

/// All that the panels, the keys and the mouse read and change, and the actions that they share.
struct UiState {
  UiState(const RunSpec& first, glm::ivec2 window_size, bool paused, const Settings& stored);

  /// Takes the run's status, and keeps the look and the camera in step with it.
  void refresh();

  /// For the window's pixels. The target is in the middle of what the side panel leaves free.
  [[nodiscard]] Shot shot(glm::ivec2 size) const;
  [[nodiscard]] Lens lens(glm::ivec2 size) const { return lens_of(view, shot(size)); }
  [[nodiscard]] Commentary commentary() const { return {*status.info, captions, view.instant().seconds, status.plots}; }

  void submit();
  void open(const std::string& source);
  void reverse_time();
  /// Back to before the latest change of the bodies, of the look or of a caption.
  void undo();
  [[nodiscard]] const TimelineMark* undoable() const;
  [[nodiscard]] std::uint64_t latest_action() const { return undoable() != nullptr ? undoable()->id : 0; }
  /// Where they are, once they have moved.
  void set_count(std::size_t count);
  /// For one of the scene's own sliders. A look changes at once, and all else starts again.
  void set_key(const Override& change);
  void present(std::vector<std::string> sources, bool full_screen);
  void turn_page(int pages);
  void select(std::optional<std::uint32_t> body);
  void frame_all();
  void look_along_spin(bool edge);
  void throw_missile(Missile kind, const Vec3& position, const Vec3& velocity);
  /// On a circle round the heaviest body, where a line of sight meets the plane of its system.
  void add_planet(const Lens& lens, glm::vec2 pixel);
  /// The marker that outweighs all else, if one does.
  [[nodiscard]] std::optional<std::size_t> sun() const;
  void save_plot(const Plot& plot);
  void save_scene();
  void save_take();
  void save_snapshot();

  void announce_saved(const std::filesystem::path& path);
  /// Runs an action, and shows its failure in the window.
  void attempt(const std::function<void()>& action);

  Settings settings;
  SceneView view;
  Composer composer;
  WindowRecorder recorder;
  SimulationThread simulation;  // after the view, so that it stops writing before the buffers go
  std::vector<Device> devices;
  RunStatus status;
  RunSpec spec;                            ///< ahead of the run's while a change is on its way
  std::optional<std::size_t> model_count;  ///< of the last scene that could have any
  Look look;
  std::vector<Caption> captions;
  PictureHistory history;
  Director director;

  std::vector<std::string> playlist;  ///< empty unless presenting
  std::size_t page = 0;
  std::optional<Cosmology> dragged_cosmology;
  std::optional<std::uint32_t> selected;
  std::optional<Missile> armed;
  double missile_share = 0.1;  ///< of the system's mass
  Sheet sheet = Sheet::none;
  bool interface_hidden = false;
  bool wants_screenshot = false;
  bool wants_recording = false;
  bool wants_full_screen = false;
  glm::vec2 covered{0};  ///< the shares of the window that panels hide, at the left and at the bottom

  std::string error;
  std::string notice;
  Stopwatch since_notice;
};

}  // namespace virial::app
