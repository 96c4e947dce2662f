#pragma once

#include <imgui.h>

#include <initializer_list>

namespace virial::app {

inline const ImVec4 kAccent{0.45F, 0.68F, 1.0F, 1};
inline const ImVec4 kWarning{1.0F, 0.56F, 0.42F, 1};

inline void apply_theme() {
  ImGui::StyleColorsDark();
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowPadding = {14, 12};
  style.FramePadding = {8, 4};
  style.ItemSpacing = {6, 6};
  style.WindowRounding = 10;
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 5;
  style.WindowBorderSize = 1;
  style.ScrollbarSize = 10;
  style.CellPadding = {3, 2};
  const auto paint = [&](std::initializer_list<ImGuiCol> parts, ImVec4 colour) {
    for (const ImGuiCol part : parts) style.Colors[part] = colour;
  };
  paint({ImGuiCol_Text}, {0.9F, 0.92F, 0.96F, 1});
  paint({ImGuiCol_TextDisabled}, {0.56F, 0.61F, 0.7F, 1});
  paint({ImGuiCol_WindowBg}, {0.05F, 0.06F, 0.09F, 0.88F});
  paint({ImGuiCol_PopupBg}, {0.07F, 0.085F, 0.125F, 0.98F});
  paint({ImGuiCol_Border, ImGuiCol_Separator}, {0.5F, 0.6F, 0.8F, 0.16F});
  paint({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header}, {0.4F, 0.5F, 0.75F, 0.17F});
  paint({ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered}, {0.4F, 0.55F, 0.85F, 0.32F});
  paint({ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive}, {0.4F, 0.6F, 0.95F, 0.42F});
  paint({ImGuiCol_ScrollbarBg}, {0, 0, 0, 0});
  paint({ImGuiCol_SliderGrab}, {0.3F, 0.5F, 0.85F, 0.75F});  // words are read across it
  paint({ImGuiCol_SliderGrabActive, ImGuiCol_CheckMark, ImGuiCol_PlotHistogram}, kAccent);
}

}  // namespace virial::app
