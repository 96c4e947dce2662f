// The parts of the interface. Each has a file of its own.
#pragma once

#include <filesystem>

#include "app/window/panels/widgets.hpp"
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

/// Along the bottom, from `left` on. Returns the height that it covers.
float draw_timeline_bar(UiState& ui, Widgets& widgets, float left);
void draw_inspector(UiState& ui, Widgets& widgets);
/// Errors, saved paths and the recording light, which show even when the panels are hidden.
void draw_messages(UiState& ui, Widgets& widgets);

/// A window in the middle, with a title and a way to close it. End it with ImGui::End(). One whose contents vary says
/// how high they may get, so that its top stays put.
void begin_sheet(UiState& ui, Widgets& widgets, const char* title, float width, float height = 0);
void draw_shortcut_sheet(UiState& ui, Widgets& widgets);

class Gallery {
 public:
  void draw(UiState& ui, Widgets& widgets);

 private:
  void draw_groups(UiState& ui, Widgets& widgets);

  std::map<std::string, render::Texture> thumbnails_;
  std::string group_;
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
