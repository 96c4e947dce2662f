#include "app/window/panels/panels.hpp"

namespace virial::app {

void draw_film_tab(UiState& ui, Widgets& widgets) {
  Settings& settings = ui.settings;
  const bool recording = ui.recorder.recording();
  float width = width_in_row(2);
  if (widgets.button("Screenshot", "A PNG of the window's size (P)", width)) ui.wants_screenshot = true;
  ImGui::SameLine();
  if (widgets.button(recording ? "Stop" : "Record", "Every frame, evenly spaced in time, however long it takes (R)",
                     width, recording)) {
    ui.wants_recording = !recording;
  }
  widgets.checkbox("Include the panels", settings.record_panel);
  settings.film_kind = widgets.choice("Format", settings.film_kind, "All but PNG frames need the ffmpeg program")
                           .value_or(settings.film_kind);

  caption("Save");
  width = width_in_row(3);
  if (widgets.button("Scene file", "The present settings, view and camera path, from the start (Ctrl S)", width))
    ui.save_scene();
  ImGui::SameLine();
  if (widgets.button("Take", "This run with all that you did in it. 'virial record' replays it at any count and size",
                     width))
    ui.save_take();
  ImGui::SameLine();
  if (widgets.button("Snapshot", "The bodies as they are now, as HDF5", width)) ui.save_snapshot();

  caption("Folder");
  const std::string folder = settings.output_folder.empty() ? "." : settings.output_folder;
  if (const std::optional<std::string> typed = widgets.field("Folder", folder, -FLT_MIN)) {
    std::error_code failure;
    if (typed->empty() || std::filesystem::is_directory(*typed, failure)) {
      settings.output_folder = *typed;
    } else {
      ui.error = "There is no folder " + *typed;
    }
  }
  tooltip("Where files go. Earlier ones are never replaced");
}

}  // namespace virial::app
