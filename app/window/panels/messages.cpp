#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"

namespace virial::app {

void draw_messages(Desk& desk, Widgets& widgets) {
  constexpr double kNoticeSeconds = 7;
  if (desk.since_notice.seconds() > kNoticeSeconds) desk.notice.clear();
  const std::string& error = desk.error.empty() ? desk.status.error : desk.error;
  const bool film_under_way = desk.studio.recording() && !desk.settings.record_panel;
  const bool finishing = desk.studio.busy() && !desk.studio.recording();
  if (error.empty() && desk.notice.empty() && !film_under_way && !finishing && !desk.armed) return;

  const float screen = ImGui::GetIO().DisplaySize.x;
  begin_card("Messages", {(1 + desk.covered.x) * screen / 2, em(0.75F)}, {0.5, 0}, 0,
             ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PushTextWrapPos(std::clamp((1 - desk.covered.x) * screen - em(3), em(10), em(34)));
  if (film_under_way) ImGui::TextColored(kWarning, "Recording %.1f s   (R stops)", desk.studio.seconds());
  if (finishing) ImGui::TextUnformatted("Saving...");
  if (desk.armed) ImGui::TextUnformatted("Drag in the picture to throw. Escape cancels.");
  if (!desk.notice.empty()) ImGui::TextUnformatted(desk.notice.c_str());
  if (!error.empty()) {
    ImGui::TextColored(kWarning, "%s", error.c_str());
    if (widgets.button("Dismiss", "")) {
      desk.error.clear();
      desk.simulation.dismiss_error();
    }
  }
  ImGui::PopTextWrapPos();
  ImGui::End();
}

}  // namespace virial::app
