

#include "app/view/camera_path.hpp"
#include "app/window/panels/panels.hpp"

namespace virial::app {
namespace {

using Follow = Director::Follow;

void draw_path(UiState& ui, Widgets& widgets) {
  Director& director = ui.director;
  const double now = ui.view.instant().seconds;
  caption("Path");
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
  if (widgets.button("Edit the keys", "On the film's tracks (T)", width, ui.shows_tracks))
    ui.shows_tracks = !ui.shows_tracks;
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
  follow("Path", "The film's keyframes (Home)", Follow::path, !director.path.empty());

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
