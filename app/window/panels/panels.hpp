// The parts of the interface. Each has a file of its own.
#pragma once

#include <filesystem>

#include "app/window/desk.hpp"
#include "app/window/panels/widgets.hpp"

namespace virial::app {

/// The scene, the transport buttons, step size, count and device, which are always in view.
class MainControls {
 public:
  void draw(Desk& desk, Widgets& widgets);

 private:
  void draw_body_count(Desk& desk, Widgets& widgets);

  double dragged_count_ = 0;
};

class ThrowTab {
 public:
  void draw(Desk& desk, Widgets& widgets);

 private:
  std::optional<Encounter> dragged_;
};

void draw_physics_tab(Desk& desk, Widgets& widgets);
void draw_look_tab(Desk& desk, Widgets& widgets);
void draw_camera_tab(Desk& desk, Widgets& widgets);
void draw_plots_tab(Desk& desk, Widgets& widgets);
void draw_film_tab(Desk& desk, Widgets& widgets);

/// Along the bottom, from `left` on. Returns the height that it covers.
float draw_timeline_bar(Desk& desk, Widgets& widgets, float left);
void draw_inspector(Desk& desk, Widgets& widgets);
/// Errors, saved paths and the recording light, which show even when the panels are hidden.
void draw_messages(Desk& desk, Widgets& widgets);

/// A window in the middle, with a title and a way to close it. End it with ImGui::End().
void begin_sheet(Desk& desk, Widgets& widgets, const char* title, float width);
void draw_shortcut_sheet(Desk& desk, Widgets& widgets);

class Gallery {
 public:
  void draw(Desk& desk, Widgets& widgets);

 private:
  std::map<std::string, render::Texture> thumbnails_;
};

class FilePicker {
 public:
  void draw(Desk& desk, Widgets& widgets);
  /// The next draw() reads the folder afresh.
  void close() { folder_.clear(); }

 private:
  void enter(Desk& desk, const std::filesystem::path& path);

  std::filesystem::path folder_;
  std::vector<std::string> names_;  // folders first, each with a slash
};

}  // namespace virial::app
