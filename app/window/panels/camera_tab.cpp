#include <fmt/format.h>

#include <algorithm>

#include "app/view/camera_path.hpp"
#include "app/window/panels/panels.hpp"

namespace virial::app {
namespace {

using Follow = Director::Follow;

void draw_keyframes(Director& director, Widgets& widgets) {
  constexpr std::size_t kMostListed = 40;  // a saved take has thousands
  std::vector<Keyframe>& path = director.path;
  if (path.size() > kMostListed)
    return aside(fmt::format("{} keyframes over {:.0f} seconds", path.size(), path.back().seconds));
  for (std::size_t i = 0; i < path.size(); ++i) {
    Keyframe key = path[i];
    const std::optional<double> seconds =
        widgets.number_field(fmt::format("Keyframe {}", i + 1), key.seconds, em(4), {});
    tooltip("When the camera gets there, in seconds of film");
    ImGui::SameLine();
    const float width = width_in_row(3);
    if (widgets.button(fmt::format("Go##{}", i + 1), "Look from here", width))
      director.steer().glide_to(director.as_shown(key.pose));
    ImGui::SameLine();
    if (widgets.button(fmt::format("Set##{}", i + 1), "Replace it with the present view", width))
      path[i].pose = director.as_scripted(director.pose());
    ImGui::SameLine();
    if (!widgets.button(fmt::format("Delete##{}", i + 1), "", width) && !seconds) continue;
    path.erase(path.begin() + static_cast<std::ptrdiff_t>(i));
    if (seconds) set_keyframe(path, {std::clamp(*seconds, 0.0, 1e6), key.pose});
    return;
  }
}

void draw_path(UiState& ui, Widgets& widgets) {
  Director& director = ui.director;
  const double now = ui.view.instant().seconds;
  caption("Path", fmt::format("the film is at {:.1f} s", now));
  float width = width_in_row(3);
  if (widgets.button("Add view", "A keyframe of the present view, at this moment (K)", width))
    director.add_keyframe(std::round(10 * now) / 10);
  ImGui::SameLine();
  if (widgets.button("Make orbit", "Replace the path with one turn in 20 seconds", width))
    director.path = orbit_path(director.as_scripted(director.pose()), 20, 360);
  ImGui::SameLine();
  if (widgets.button("Clear", "Delete all keyframes", width, false, !director.path.empty())) {
    director.steer();
    director.path.clear();
  }
  if (director.path.empty()) return;
  width = width_in_row(2);
  if (widgets.button("Preview", "Fly the path once, whatever the run does", width, director.previewing()))
    director.preview();
  ImGui::SameLine();
  if (widgets.button("Rehearse", "Start again, with the camera on the path", width)) {
    director.first_view(ui.status);
    ui.simulation.reset();
    ui.simulation.set_paused(false);
  }
  draw_keyframes(director, widgets);
}

void choose_marker(const char* label, const char* tip, const Appearance& appearance, Widgets& widgets,
                   std::string& chosen) {
  ImGui::TableNextColumn();
  ImGui::AlignTextToFramePadding();
  caption(label);
  if (!widgets.begin_list(label, chosen.empty() ? "none" : chosen, tip)) return;
  if (widgets.list_entry("none", "none", chosen.empty())) chosen.clear();
  for (const Marker& marker : appearance.markers) {
    if (widgets.list_entry(marker.handle(), marker.handle(), chosen == marker.handle())) chosen = marker.handle();
  }
  ImGui::EndCombo();
}

void draw_frame(UiState& ui, Widgets& widgets) {
  if (ui.status.appearance->markers.empty() || !ImGui::BeginTable("frame", 2)) return;
  choose_marker("Centre on", "It stands still, and trails are drawn as seen from it", *ui.status.appearance, widgets,
                ui.look.centre_on);
  choose_marker("Turn with", "It keeps its direction from the centre, or else from the heaviest body",
                *ui.status.appearance, widgets, ui.look.turn_with);
  ImGui::EndTable();
  if (!ui.look.turn_with.empty()) widgets.checkbox("Lagrange points", ui.look.lagrange_points);
}

}  // namespace

void draw_camera_tab(UiState& ui, Widgets& widgets) {
  Director& director = ui.director;
  caption("View");
  float width = width_in_row(3);
  if (widgets.button("Frame all", "Fit nine in ten of the shown bodies (F)", width)) ui.frame_all();
  ImGui::SameLine();
  if (widgets.button("Face-on", "Look along the first galaxy's axis (1)", width)) ui.look_along_spin(false);
  ImGui::SameLine();
  if (widgets.button("Edge-on", "Look across it (2)", width)) ui.look_along_spin(true);

  caption("Follow");
  width = width_in_row(4);
  const auto follow = [&](const char* label, const char* tip, Follow what, bool possible) {
    if (widgets.button(label, tip, width, director.following() == what, possible)) director.follow(what);
  };
  follow("Nothing", "Stand still", Follow::nothing, true);
  ImGui::SameLine();
  follow("Centre", "The centre of mass, or what the scene follows", Follow::centre_of_mass, true);
  ImGui::SameLine();
  follow("Body", "The body that you have clicked", Follow::body, ui.selected.has_value());
  ImGui::SameLine();
  follow("Path", "The keyframes below (Home)", Follow::path, !director.path.empty());

  widgets.checkbox("Rotate slowly", director.auto_rotate, "O");
  ImGui::SameLine(em(8.8F));
  widgets.checkbox("Free flight", director.free_flight, "Drag to look around, and fly with W A S D Q E (V)");
  draw_frame(ui, widgets);
  draw_path(ui, widgets);
  Pose pose = director.pose();
  if (widgets.bounded("Field of view", "degrees", pose.fov, {5, 120},
                      "A wide one stands close, and deepens the perspective"))
    director.steer().jump_to(pose);
}

}  // namespace virial::app
