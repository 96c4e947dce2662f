#include <fmt/format.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"

namespace virial::app {

namespace {

/// Returns whether to delete it.
bool draw_caption(Widgets& widgets, Caption& shown, std::size_t number) {
  shown.text = widgets.field(fmt::format("Caption {}", number), shown.text, -FLT_MIN)
                   .value_or(shown.text)
                   .substr(0, Caption::kLongest);
  const double length = shown.to - shown.from;
  if (const auto from = widgets.number_field(fmt::format("From {}", number), shown.from, em(3.3F), {})) {
    shown.from = std::clamp(*from, 0.0, 1e5);
    if (shown.to <= shown.from) shown.to = shown.from + std::min(length, 1e5);
  }
  tooltip("When it comes, in seconds of film");
  ImGui::SameLine();
  if (const auto to = widgets.number_field(fmt::format("To {}", number), shown.to, em(3.3F), {}))
    shown.to = std::clamp(*to, shown.from + 0.1, 1e6);
  tooltip("When it goes");
  ImGui::SameLine();
  if (widgets.checkbox(fmt::format("Card##{}", number).c_str(), shown.card, "Large, over a darkened picture"))
    shown.place = shown.card ? Place::middle : Place::bottom;
  ImGui::SameLine();
  return widgets.button(fmt::format("Delete##caption {}", number), "", -FLT_MIN);
}

void draw_captions(UiState& ui, Widgets& widgets) {
  const double now = std::floor(10 * ui.view.instant().seconds) / 10;
  caption("Captions", fmt::format("the film is at {:.1f} s", now));
  // It begins early enough to have faded in, so that it shows as it is typed.
  if (widgets.button("Add caption", "From now, for four seconds", -FLT_MIN))
    ui.captions.push_back({"Your words", std::max(0.0, now - 0.5), now + 4});
  for (std::size_t i = 0; i < ui.captions.size(); ++i) {
    if (draw_caption(widgets, ui.captions[i], i + 1))
      ui.captions.erase(ui.captions.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace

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
  draw_captions(ui, widgets);
}

}  // namespace virial::app
