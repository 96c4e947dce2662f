// The parts of the interface. Each has a file of its own.
#pragma once

#include <filesystem>

#include "app/window/panels/widgets.hpp"
#include "app/window/tracks.hpp"
#include "app/window/ui_state.hpp"

namespace virial::app {

/// For real objects: the date, the host star, and a search by name.
class SkyControls {
 public:
  void draw(UiState& ui, Widgets& widgets);

 private:
  void draw_systems(UiState& ui, Widgets& widgets);
  void draw_search(UiState& ui, Widgets& widgets);

  std::string host_filter_;
  std::string sought_;
  std::weak_ptr<const Bodies> searched_;
  std::vector<std::size_t> found_;
};

/// The scene, the transport buttons, step size, count and device, which are always in view.
class MainControls {
 public:
  void draw(UiState& ui, Widgets& widgets);

 private:
  void draw_body_count(UiState& ui, Widgets& widgets);

  double dragged_count_ = 0;
  SkyControls sky_;
};

/// Controls for keys of the scene, made from the description of its file.
class KeyEditor {
 public:
  /// Those that begin with `prefix`, but not with one of `except` after it. Rarer ones wait behind a button.
  void draw(UiState& ui, Widgets& widgets, const std::string& prefix, std::span<const std::string_view> except = {});
  /// As it stands.
  const Description& scene(UiState& ui);

 private:
  void change(UiState& ui, const KeyEntry& entry, const Override& change);
  void draw_entry(UiState& ui, Widgets& widgets, const KeyEntry& entry, const std::string& name);

  std::shared_ptr<const SceneInfo> read_from_;
  RunSpec read_spec_;
  Staging read_staging_;
  Description scene_;
  std::vector<KeyEntry> keys_;
  bool shows_all_ = false;
};

class SceneTab {
 public:
  void draw(UiState& ui, Widgets& widgets);

 private:
  void draw_objects(UiState& ui, Widgets& widgets);
  void draw_additions(UiState& ui, Widgets& widgets);

  KeyEditor editor_;
  std::size_t chosen_ = 0;  // a component, then a field, and then the scene itself
};

/// The film's time along the bottom, and its tracks.
class TimelineBar {
 public:
  /// From `left` on. Returns the height that it covers.
  float draw(UiState& ui, Widgets& widgets, float left);

 private:
  struct Axis;
  struct Chosen {
    Track track;
    std::size_t key;
  };

  void draw_ruler(UiState& ui, Widgets& widgets, const Axis& axis);
  void draw_track(UiState& ui, Widgets& widgets, const Axis& axis, Track track);
  void draw_key(UiState& ui, Widgets& widgets, const Axis& axis, const Chosen& which, const TrackKey& key);
  void draw_chosen(UiState& ui, Widgets& widgets, float bottom);

  std::optional<Chosen> chosen_;
  double length_ = 0;  // in seconds of film; it rests while something is dragged
  KeyEditor editor_;
};

class RenderSheet {
 public:
  void draw(UiState& ui, Widgets& widgets);

 private:
  void draw_format(Widgets& widgets);
  void draw_range(UiState& ui, Widgets& widgets);
  void offer_frames(Widgets& widgets);
  void draw_progress(UiState& ui, Widgets& widgets);
  [[nodiscard]] double estimate(const UiState& ui) const;
  void start(UiState& ui) const;

  CommandOptions options_{.size = glm::ivec2(1920, 1080), .film = {.fps = 30}};
  render::FilmKind kind_ = render::FilmKind::mp4;
  std::optional<std::size_t> bodies_;
  std::string lack_of_ffmpeg_;
  bool writes_points_ = false;
  std::shared_ptr<const render::Image> shown_;
  render::Texture preview_;
};

class SaveSheet {
 public:
  void draw(UiState& ui, Widgets& widgets);

 private:
  std::string name_;
  std::string folder_;
};

class ThrowTab {
 public:
  void draw(UiState& ui, Widgets& widgets);

 private:
  std::optional<Encounter> dragged_;
};

/// Those that the scene declares.
class LessonSliders {
 public:
  void draw(UiState& ui, Widgets& widgets);

 private:
  std::shared_ptr<const SceneInfo> read_from_;
  Look read_with_;
  std::vector<double> values_;
};

inline constexpr std::array<const char*, kBodyTypes> kTypeLabels{"Gas",   "Dark matter", "Disc",
                                                                 "Bulge", "Stars",       "Black holes"};

void draw_parts_tab(UiState& ui, Widgets& widgets);
void draw_physics_tab(UiState& ui, Widgets& widgets);
void draw_look_tab(UiState& ui, Widgets& widgets);
void draw_camera_tab(UiState& ui, Widgets& widgets);
void draw_plots_tab(UiState& ui, Widgets& widgets);
void draw_film_tab(UiState& ui, Widgets& widgets);

void draw_inspector(UiState& ui, Widgets& widgets);
/// Errors, saved paths and the recording light, which show even when the panels are hidden.
void draw_messages(UiState& ui, Widgets& widgets);

/// A window in the middle, with a title and a way to close it. End it with ImGui::End(). One whose contents vary says
/// how high they may get, so that its top stays put.
void begin_sheet(UiState& ui, Widgets& widgets, const char* title, float width, float height = 0);
void draw_shortcut_sheet(UiState& ui, Widgets& widgets);
void draw_question_sheet(UiState& ui, Widgets& widgets);

class Gallery {
 public:
  void draw(UiState& ui, Widgets& widgets);

 private:
  void draw_groups(UiState& ui, Widgets& widgets);
  void draw_tiles(UiState& ui, Widgets& widgets);
  void draw_own(UiState& ui, Widgets& widgets);

  std::map<std::string, render::Texture> thumbnails_;
  std::string group_;
  int focus_ = 0;  // the tile that Enter opens
  std::vector<std::filesystem::path> own_;
};

class FilePicker {
 public:
  void draw(UiState& ui, Widgets& widgets);
  /// The next draw() reads the folder afresh.
  void close() { folder_.clear(); }

 private:
  void enter(UiState& ui, const std::filesystem::path& path);

  std::filesystem::path folder_;
  std::vector<std::string> names_;  // folders first, each with a slash
};

}  // namespace virial::app
