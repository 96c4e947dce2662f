#include <fmt/format.h>

#include <algorithm>

#include "app/view/quantities.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"

namespace virial::app {
namespace {

/// Checkpoints are evenly spaced along it, and a run that goes on is at its right end.
void draw_track(UiState& ui, Widgets& widgets) {
  const RunStatus& status = ui.status;
  const std::vector<TimelineMark>& marks = *status.marks;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float width = std::max(em(2), ImGui::GetContentRegionAvail().x);
  ImGui::InvisibleButton("Timeline", {width, ImGui::GetFrameHeight()});
  widgets.remember("Timeline");
  const float left = corner.x + em(0.4F);
  const float length = width - em(0.8F);
  const float y = corner.y + ImGui::GetFrameHeight() / 2;
  const auto gaps = static_cast<float>(std::max<std::size_t>(marks.size(), 2) - 1);

  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddLine({left, y}, {left + length, y}, ImGui::GetColorU32(ImGuiCol_FrameBgHovered), em(0.2F));
  float handle = left + length;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const float x = left + length * static_cast<float>(i) / gaps;
    if (marks[i].id == status.rewound_to) handle = x;
    if (!marks[i].before.empty())
      list.AddLine({x, y - em(0.45F)}, {x, y + em(0.45F)}, ImGui::GetColorU32(kWarning), em(0.12F));
  }
  list.AddLine({left, y}, {handle, y}, ImGui::GetColorU32(ImGuiCol_FrameBgActive), em(0.2F));
  list.AddCircleFilled({handle, y}, em(0.4F), ImGui::GetColorU32(kAccent));

  if (marks.empty())
    return tooltip("These bodies do not fit the timeline's memory; timeline_megabytes in the settings raises it");
  const float share = std::clamp((ImGui::GetIO().MousePos.x - left) / length, 0.0F, 1.0F);
  const TimelineMark& pointed = marks[std::min<std::size_t>(std::lround(share * gaps), marks.size() - 1)];
  tooltip(fmt::format("Back to {}{}",
                      status.physics.gravity.expands()
                          ? format_epoch(pointed.time, status.physics.gravity.cosmos, status.info->units)
                          : format_time(pointed.time, std::abs(status.physics.dt), status.info->units),
                      pointed.before.empty() ? "" : ", before the " + pointed.before));
  const bool dragged = ImGui::IsItemActivated() || (ImGui::IsItemActive() && ImGui::GetIO().MouseDelta.x != 0);
  if (dragged && pointed.id != status.rewound_to) ui.simulation.rewind(pointed.id);
}

}  // namespace

float draw_timeline_bar(UiState& ui, Widgets& widgets, float left) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float width = screen.x - left - em(0.75F);
  if (width < em(12)) return 0;
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.45F), em(0.35F)});
  begin_card("Timeline bar", {left, screen.y - em(0.75F)}, {0, 1}, width,
             ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoScrollbar);
  ImGui::PopStyleVar();
  const TimelineMark* mark = ui.undoable();
  const bool of_picture = ui.history.comes_first(ui.latest_action());
  const std::string tip = fmt::format("Back to before the {} (Ctrl Z)", of_picture ? "last change of look or caption"
                                                                        : mark != nullptr ? mark->before
                                                                                          : "last change");
  if (widgets.button("Undo", tip, 0, false, of_picture || mark != nullptr)) ui.undo();
  ImGui::SameLine();
  draw_track(ui, widgets);
  const float height = ImGui::GetWindowHeight();
  ImGui::End();
  return height + em(0.5F);
}

}  // namespace virial::app
