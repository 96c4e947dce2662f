#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"

namespace virial::app {

void draw_messages(UiState& ui, Widgets& widgets) {
  constexpr double kNoticeSeconds = 7;
  if (ui.since_notice.seconds() > kNoticeSeconds) ui.notice.clear();
  const std::string& error = ui.error.empty() ? ui.status.error : ui.error;
  const bool film_under_way = ui.recorder.recording() && !ui.settings.record_panel;
  const bool finishing = ui.recorder.busy() && !ui.recorder.recording();
  if (error.empty() && ui.notice.empty() && !film_under_way && !finishing && !ui.armed) return;

  const float screen = ImGui::GetIO().DisplaySize.x;
  begin_card("Messages", {(1 + ui.covered.x) * screen / 2, em(0.75F)}, {0.5, 0}, 0,
             ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PushTextWrapPos(std::clamp((1 - ui.covered.x) * screen - em(3), em(10), em(34)));
  if (film_under_way) ImGui::TextColored(kWarning, "Recording %.1f s   (R stops)", ui.recorder.seconds());
  if (finishing) ImGui::TextUnformatted("Saving...");
  if (ui.armed)
    ImGui::Text("%s. Escape cancels.",
                ui.armed == Missile::planet ? "Click where the planet goes" : "Drag in the picture to throw");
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
