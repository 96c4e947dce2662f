#include "app/window/panels/panels.hpp"

namespace virial::app {
namespace {

void draw_types(UiState& ui, Widgets& widgets) {
  for (std::size_t type = 0; type < kTypeLabels.size(); ++type) {
    const bool may_form = static_cast<BodyType>(type) == BodyType::star && forms_stars(ui.status.physics.gravity);
    if (!may_form && !ui.status.appearance->has(static_cast<BodyType>(type))) continue;
    ImGui::TableNextColumn();
    bool shown = !ui.look.hidden.at(type);
    widgets.checkbox(kTypeLabels.at(type), shown, "Hidden bodies still pull; the Parts tab switches that");
    ui.look.hidden.at(type) = !shown;
  }
}

void draw_overlays(UiState& ui, Widgets& widgets) {
  const auto overlay = [&](const char* label, bool& shown, bool* remembered = nullptr) {
    ImGui::TableNextColumn();
    if (widgets.checkbox(label, shown) && remembered != nullptr) *remembered = shown;
  };
  overlay("Clock", ui.look.clock, &ui.settings.clock);
  overlay("Scale bar", ui.look.scale_bar, &ui.settings.scale_bar);
  overlay("Axes", ui.look.axes, &ui.settings.axes);
  overlay("Title", ui.look.title);
  overlay("Anaglyph", ui.look.anaglyph);
  overlay("Telescope", ui.look.telescope);
  if (ui.status.appearance->is_rock) overlay("Cut away", ui.look.cut_away);
  if (ui.status.appearance->scales.milky_way) overlay("Milky Way", ui.look.milky_way);
  if (ui.status.appearance->markers.empty()) return;
  overlay("Names", ui.look.names);
  overlay("Orbits", ui.look.orbits);
}

}  // namespace

void draw_look_tab(UiState& ui, Widgets& widgets) {
  Look& look = ui.look;
  if (ImGui::BeginTable("look 1", 2)) {
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();  // or the columns' labels would differ in height
    look.colour = widgets.choice("Colour", look.colour, "What colours stand for (C)").value_or(look.colour);
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    look.tone =
        widgets.choice("Tone", look.tone, "Asinh shows faint tails; filmic has more contrast").value_or(look.tone);
    draw_types(ui, widgets);
    ImGui::EndTable();
  }

  if (!ui.status.appearance->all_marked()) {
    widgets.bounded("Exposure", "stops", look.exposure, {-10, 10}, "Each stop doubles the light");
    widgets.checkbox("Automatic exposure", look.auto_exposure, "Follows the brightness of what is in view");
    widgets.bounded("Bloom", "", look.bloom, {0, 1}, "How far light bleeds round bright places");
    widgets.bounded("Dust", "", look.dust, {0, 4},
                    "How much the gas, or else the young disc, darkens what lies behind it");
  }
  if (ui.status.physics.gravity.is_periodic()) {
    widgets.bounded("Slab", "of the box", look.slab, {0.01, 1, true}, "How thick a slice is shown");
    widgets.checkbox("Endless", look.endless, "The box goes along with the camera, so that you can fly on for ever");
  }
  if (!ui.status.appearance->markers.empty())
    widgets.bounded("Trails", "seconds", look.trails, {0, Look::kLongestTrail}, "How long a trail lasts");
  if (ImGui::BeginTable("look 2", 2)) {
    draw_overlays(ui, widgets);
    ImGui::EndTable();
  }

  constexpr std::array kSkies{"auto", "none", "stars"};
  if (const auto sky =
          widgets.one_of("Sky", kSkies, std::ranges::find(kSkies, look.sky) - kSkies.begin(),
                         "Auto has stars behind planets", std::filesystem::path(look.sky).filename().string()))
    look.sky = kSkies.at(*sky);
  Settings& settings = ui.settings;
  settings.quality =
      widgets.choice("Resolution", settings.quality, "While the picture moves; auto lowers it without a GPU")
          .value_or(settings.quality);
  caption("Panel size");
  const float width = width_in_row(4);
  for (const auto& [label, scale] : {std::pair("Small", 0.85), {"Usual", 1.0}, {"Large", 1.25}, {"Hall", 1.6}}) {
    if (scale > 0.85) ImGui::SameLine();
    if (widgets.button(label, "", width, settings.panel_scale == scale)) settings.panel_scale = scale;
  }
}

}  // namespace virial::app
