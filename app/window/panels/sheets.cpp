#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "app/window/shortcuts.hpp"
#include "app/window/theme.hpp"

namespace virial::app {

void begin_sheet(UiState& ui, Widgets& widgets, const char* title, float width, float height) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowBgAlpha(1);
  const float place = std::max(em(0.75F), (screen.y - height) / 2);
  begin_card(title, {screen.x / 2, place}, {0.5, height > 0 ? 0 : 0.5F},
             std::min(width, std::max(em(10), screen.x - em(1.5F))), 0,
             height > 0 ? screen.y - place - em(0.75F) : FLT_MAX);
  ImGui::AlignTextToFramePadding();
  ImGui::TextColored(kAccent, "%s", title);
  ImGui::SameLine(ImGui::GetWindowWidth() - em(4.9F));
  if (widgets.button("Close", "Escape", -FLT_MIN)) ui.sheet = Sheet::none;
}

void draw_shortcut_sheet(UiState& ui, Widgets& widgets) {
  begin_sheet(ui, widgets, "Keys and mouse", em(40));
  if (ImGui::BeginTable("sheets 1", 2, ImGuiTableFlags_SizingStretchSame)) {
    ImGui::TableNextColumn();
    const std::span<const Shortcut> all = shortcuts();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i == (all.size() + 1) / 2) ImGui::TableNextColumn();
      read_out(all[i].keys, all[i].effect);
    }
    ImGui::EndTable();
  }
  ImGui::End();
}

}  // namespace virial::app
