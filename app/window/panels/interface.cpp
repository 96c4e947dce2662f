#include "app/window/panels/interface.hpp"

#include <fmt/format.h>

#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"

namespace virial::app {
namespace {

void draw_footer(const RunStatus& status) {
  const std::string pace =
      status.paused ? "paused"
                    : fmt::format("{:.{}f} steps/s", status.steps_per_second, status.steps_per_second < 10 ? 1 : 0);
  const std::string energy =
      status.energy_error && !status.is_series ? fmt::format("energy {:+.0e}", *status.energy_error) : "";
  ImGui::TextDisabled("%s", fmt::format("{}    {:.0f} fps    {}", pace, ImGui::GetIO().Framerate, energy).c_str());
  tooltip("Steps and frames in a second, and the relative change of the total energy");
}

}  // namespace

struct Interface::Parts {
  struct Tab {
    const char* name;
    const char* tip;
    std::function<void(UiState&, Widgets&)> draw;
  };

  Widgets widgets;
  MainControls main_controls;
  ThrowTab throw_tab;
  Gallery gallery;
  FilePicker picker;
  LessonSliders lesson;
  SceneTab scene_tab;
  TimelineBar timeline;
  RenderSheet render_sheet;
  SaveSheet save_sheet;
  std::array<Tab, 8> tabs{{
      {"Build", "Make, change and save a scene", [this](UiState& ui, Widgets& used) { scene_tab.draw(ui, used); }},
      {"Physics", "Softening, solver and integrator", draw_physics_tab},
      {"Look", "Colours, exposure and overlays", draw_look_tab},
      {"Parts", "The gravity, colour and brightness of each component", draw_parts_tab},
      {"Camera", "Views, following and camera paths", draw_camera_tab},
      {"Meddle", "Throw things in, or change the encounter",
       [this](UiState& ui, Widgets& used) { throw_tab.draw(ui, used); }},
      {"Plots", "Energy, virial ratio, radii and rotation", draw_plots_tab},
      {"Film", "Films, screenshots, takes and a second screen", draw_film_tab},
  }};
  const Tab* open_tab = nullptr;
  float tab_height = 0;

  void draw_tabs(UiState& ui) {
    if (std::exchange(ui.wants_builder, false)) open_tab = tabs.data();
    const float width = width_in_row(4);
    for (std::size_t i = 0; i < tabs.size(); ++i) {
      const Tab* tab = &tabs.at(i);

      if (i % 4 != 0) ImGui::SameLine();
      if (widgets.button(tab->name, tab->tip, width, tab == open_tab)) open_tab = tab == open_tab ? nullptr : tab;
    }
    if (open_tab == nullptr) return lesson.draw(ui, widgets);
    // Only the tab scrolls, so that the main controls stay in view.
    const float room = ImGui::GetIO().DisplaySize.y - ImGui::GetCursorPosY() - em(4.2F);
    ImGui::BeginChild(open_tab->name, {0, std::clamp(tab_height, em(3), std::max(em(3), room))});
    open_tab->draw(ui, widgets);
    tab_height = ImGui::GetCursorPosY();
    ImGui::EndChild();
  }

  void draw_side_panel(UiState& ui) {
    begin_card("Controls", {em(0.75F), em(0.75F)}, {0, 0}, em(19), ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::AlignTextToFramePadding();
    ImGui::TextColored(kAccent, "V I R I A L");
    ImGui::SameLine(em(7));
    ImGui::TextDisabled("%s", ui.status.changing || ui.status.sought ? "working..." : "");
    ImGui::SameLine(em(19 - 4.4F));
    if (widgets.button("Keys", "The shortcut sheet (F1)", -FLT_MIN)) ui.sheet = Sheet::shortcuts;
    main_controls.draw(ui, widgets);
    ImGui::Separator();
    draw_tabs(ui);
    ImGui::Separator();
    draw_footer(ui.status);
    ImGui::End();
  }
};

Interface::Interface() : parts_(std::make_unique<Parts>()) {}
Interface::~Interface() = default;

void Interface::draw(UiState& ui) {
  Widgets& widgets = parts_->widgets;
  widgets.begin_frame();
  ui.covered = {};
  if (!ui.interface_hidden) {
    ImGui::BeginDisabled(ui.is_opening());
    parts_->draw_side_panel(ui);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ui.covered = glm::vec2(em(19.75F), parts_->timeline.draw(ui, widgets, em(20.5F))) /
                 glm::max(glm::vec2(screen.x, screen.y), 1.0F);
    draw_inspector(ui, widgets);
    ImGui::EndDisabled();
  }
  if (ui.sheet == Sheet::gallery) parts_->gallery.draw(ui, widgets);
  if (ui.sheet == Sheet::shortcuts) draw_shortcut_sheet(ui, widgets);
  if (ui.sheet == Sheet::render) parts_->render_sheet.draw(ui, widgets);
  if (ui.sheet == Sheet::question) draw_question_sheet(ui, widgets);
  if (ui.sheet == Sheet::save_as) parts_->save_sheet.draw(ui, widgets);
  ui.sheet == Sheet::picker || ui.sheet == Sheet::component_picker ? parts_->picker.draw(ui, widgets)
                                                                   : parts_->picker.close();
  if (!widgets.typing_error.empty()) ui.error = std::exchange(widgets.typing_error, {});
  draw_messages(ui, widgets);
}

bool Interface::is_typing() { return ImGui::GetIO().WantTextInput; }

const std::map<std::string, glm::vec2>& Interface::controls() const { return parts_->widgets.places(); }

}  // namespace virial::app
