#include <algorithm>

#include "app/window/imgui_layer.hpp"
#include "app/window/objects.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"

namespace virial::app {

namespace {

void draw_welcome(UiState& ui, Widgets& widgets) {
  ImGui::TextColored(kAccent, "Welcome to Virial");
  ImGui::TextUnformatted("Drag to orbit, turn the wheel to zoom, and press Space to pause.");
  if (widgets.button("See the gallery", "G", 0, true)) ui.sheet = Sheet::gallery;
  ImGui::SameLine();
  if (widgets.button("Build a scene", "")) ui.open_new(new_scene(Object::star, ui.status.shown_bodies->device));
  ImGui::SameLine();
  ui.shows_welcome = !widgets.button("Just watch", "") && ui.shows_welcome && ui.sheet == Sheet::none;
}

void offer_recovery(UiState& ui, Widgets& widgets) {
  ImGui::TextUnformatted("A scene was left unsaved when Virial last ended.");
  const std::filesystem::path copy = ui.abandoned.back();
  if (widgets.button("Recover it", "", 0, true)) ui.recover(copy);
  ImGui::SameLine();
  if (widgets.button("Delete it", ""))
    ui.attempt([&] {
      std::filesystem::remove(copy);
      ui.abandoned.pop_back();
    });
  ImGui::SameLine();
  if (widgets.button("Later", "It is offered again at the next launch")) ui.abandoned.clear();
}

const char* instruction(const UiState& ui) {
  if (ui.outlining) return "Drag round the bodies to tag";
  return !ui.armed                     ? nullptr
         : ui.armed == Missile::planet ? "Click where the planet goes"
                                       : "Drag in the picture to throw";
}

}  // namespace

void draw_messages(UiState& ui, Widgets& widgets) {
  constexpr double kNoticeSeconds = 7;
  if (ui.since_notice.seconds() > kNoticeSeconds) ui.notice.clear();
  const std::string& error = ui.error.empty() ? ui.status.error : ui.error;
  const bool film_under_way = ui.recorder.recording() && !ui.settings.record_panel;
  const bool finishing = ui.recorder.busy() && !ui.recorder.recording();
  const bool renders = ui.render_job && ui.sheet != Sheet::render;
  const bool recovers = !ui.abandoned.empty() && !ui.interface_hidden;
  const bool welcomes = ui.shows_welcome && !ui.interface_hidden && !recovers;
  if (error.empty() && ui.notice.empty() && !film_under_way && !finishing && instruction(ui) == nullptr && !renders &&
      !recovers && !welcomes)
    return;

  const float screen = ImGui::GetIO().DisplaySize.x;
  begin_card("Messages", {(1 + ui.covered.x) * screen / 2, em(0.75F)}, {0.5, 0}, 0,
             ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PushTextWrapPos(std::clamp((1 - ui.covered.x) * screen - em(3), em(10), em(34)));
  if (film_under_way) ImGui::TextColored(kWarning, "Recording %.1f s   (R stops)", ui.recorder.seconds());
  if (finishing) ImGui::TextUnformatted("Saving...");
  if (instruction(ui) != nullptr) ImGui::Text("%s. Escape cancels.", instruction(ui));
  if (renders) ImGui::Text("Rendering: %.0f%%   (Ctrl R shows it)", 100 * ui.render_job->progress().done);
  if (recovers) offer_recovery(ui, widgets);
  if (welcomes) draw_welcome(ui, widgets);
  ImGuiLayer::need_letters(ui.notice + error);
  if (!ui.notice.empty()) ImGui::TextUnformatted(ui.notice.c_str());
  if (!error.empty()) {
    ImGui::TextColored(kWarning, "%s", error.c_str());
    if (widgets.button("Dismiss", "")) {
      ui.error.clear();
      ui.simulation.dismiss_error();
    }
  }
  ImGui::PopTextWrapPos();
  ImGui::End();
}

}  // namespace virial::app
