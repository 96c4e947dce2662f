

#include <algorithm>

#include "app/window/panels/panels.hpp"

namespace virial::app {

namespace {

void draw_film(UiState& ui, Widgets& widgets) {
  const float width = width_in_row(2);
  if (widgets.button("Edit the film", "Its camera, pace, look, captions and events (T)", width, ui.shows_tracks))
    ui.shows_tracks = !ui.shows_tracks;
  ImGui::SameLine();
  if (widgets.button("Render it", "At any size and count (Ctrl R)", width)) ui.sheet = Sheet::render;
  Film& film = ui.staging.film;
  const Pace pace = ui.pace();
  const double start = pace.film_seconds(film.start);
  const double length = std::round(100 * (pace.film_seconds(ui.film_end()) - start)) / 100;
  if (const auto chosen = widgets.number("Length", length, {1, 300, true}, "Of the film", "Length (s)"))
    film = {.seconds = std::clamp(pace.scene_seconds(start + std::clamp(*chosen, 0.1, 1e5)), film.start + 1e-3, 1e6),
            .speed = film.speed,
            .start = film.start};
  ui.second_screen =
      widgets.choice("Second screen", ui.second_screen, "The picture without panels, for a projector or a dome")
          .value_or(ui.second_screen);
  caption("The window as it is");
}

}  // namespace

void draw_film_tab(UiState& ui, Widgets& widgets) {
  draw_film(ui, widgets);
  Settings& settings = ui.settings;
  const bool recording = ui.recorder.recording();
  const float width = width_in_row(2);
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
