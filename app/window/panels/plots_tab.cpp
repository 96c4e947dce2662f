#include <fmt/format.h>

#include <algorithm>

#include "app/view/quantities.hpp"
#include "app/window/panels/panels.hpp"

namespace virial::app {
namespace {

class PanelPen final : public Pen {
 public:
  void line(glm::vec2 from, glm::vec2 to, float width, glm::vec4 colour) override {
    ImGui::GetWindowDrawList()->AddLine({from.x, from.y}, {to.x, to.y}, packed(colour), std::max(width, 1.0F));
  }
  void text(glm::vec2 left, float height, glm::vec4 colour, const std::string& words) override {
    ImGui::GetWindowDrawList()->AddText(ImGui::GetFont(), height, {left.x, left.y - height / 2}, packed(colour),
                                        words.c_str());
  }
  float width(float height, const std::string& words) override {
    return ImGui::CalcTextSize(words.c_str()).x * height / em(1);
  }

 private:
  static ImU32 packed(glm::vec4 colour) { return ImGui::GetColorU32({colour.r, colour.g, colour.b, colour.a}); }
};

void draw_plot(UiState& ui, Widgets& widgets, const Plot& plot) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::GetContentRegionAvail().x, em(plot.curves.size() > 1 ? 11 : 9));
  ImGui::Dummy(size);
  tooltip(plot.help);
  PanelPen pen;
  paint(plot, pen,
        {glm::vec2(corner.x, corner.y) - em(0.5F), glm::vec2(corner.x + size.x, corner.y + size.y) + em(0.5F)},
        em(0.9F));
  const char* name = name_of(plot.kind);
  const float width = width_in_row(3);
  bool& shown = ui.look.plots.at(static_cast<std::size_t>(plot.kind));
  if (widgets.button(fmt::format("Show##{}", name), "Over the picture, and in films", width, shown)) shown = !shown;
  ImGui::SameLine();
  const bool is_large = shown && ui.look.plot_size == 1;
  if (widgets.button(fmt::format("Enlarge##{}", name), "This one alone, as large as fits", width, is_large)) {
    ui.look.plots = {};
    shown = true;
    ui.look.plot_size = is_large ? Look().plot_size : 1;
  }
  ImGui::SameLine();
  if (widgets.button(fmt::format("CSV##{}", name), "Save its numbers", width)) ui.save_plot(plot);
  ImGui::Separator();
}

void draw_halo_buttons(UiState& ui, Widgets& widgets, const WebSurvey& web) {
  const Units& units = ui.status.info->units;
  const float width = width_in_row(4);
  for (std::size_t i = 0; i < std::min<std::size_t>(web.haloes.size(), 4); ++i) {
    if (i > 0) ImGui::SameLine();
    if (!widgets.button(fmt::format("Halo {}", i + 1),
                        fmt::format("Follow this halo, of mass {}", format_amount(web.haloes[i].mass, units.mass, 3)),
                        width))
      continue;
    ui.select(web.haloes[i].central_body);
    ui.director.follow(Director::Follow::body);
    ui.look.endless = true;
  }
}

}  // namespace

void draw_plots_tab(UiState& ui, Widgets& widgets) {
  if (!ui.status.plots) return aside("Measuring...");
  if (ui.status.web) draw_halo_buttons(ui, widgets, *ui.status.web);
  for (const Plot& plot : *ui.status.plots) draw_plot(ui, widgets, plot);
  widgets.bounded("Plot size", "of the picture", ui.look.plot_size, {0.2, 1}, "Of those that are shown over it");
}

}  // namespace virial::app
