#include <fmt/format.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"

namespace virial::app {
namespace {

std::string title_of(const Part& part, const Description& scene, bool numbered) {
  const auto origin = static_cast<std::size_t>(part.origin.value_or(0));
  const char* kind = kTypeLabels.at(static_cast<std::size_t>(part.type.value_or(BodyType::star)));
  if (origin < scene.components.size() && !scene.components[origin].name.empty())
    return fmt::format("{}: {}", scene.components[origin].name, kind);
  return numbered ? fmt::format("{} {}", kind, origin + 1) : kind;
}

bool covers(const Part& wide, const Part& part) {
  return wide.holds(part.origin.value_or(0), part.type.value_or(BodyType()));
}

void draw_gravity(UiState& ui, Widgets& widgets, const Part& part) {
  const std::vector<Part> weightless =
      ui.spec.physics[setting::kWeightless].value_or(ui.status.physics.gravity.weightless);
  const auto is_off = [&](const Part& some) {
    return std::ranges::any_of(weightless, [&](const Part& wide) { return covers(wide, some); });
  };
  bool attracts = !is_off(part);
  ImGui::BeginDisabled(part.type == BodyType::gas && ui.status.physics.gravity.has_gas());
  const bool changed = widgets.checkbox(fmt::format("Gravity##{}", part.text()).c_str(), attracts,
                                        "Without this it still feels gravity, but exerts none");
  ImGui::EndDisabled();
  if (!changed) return;
  std::vector<Part> chosen;
  for (const Part& some : ui.status.appearance->parts) {
    if (some == part ? !attracts : is_off(some)) chosen.push_back(some);
  }
  ui.spec.physics.set(setting::kWeightless, chosen);
  ui.submit();
}

void draw_paint(Widgets& widgets, const std::string& label, std::optional<Paint>& colour) {
  if (!widgets.begin_list(label.c_str(), colour ? name_of(*colour) : "natural",
                          "Under the colourings population and origin"))
    return;
  if (widgets.list_entry("natural", "natural", !colour)) colour.reset();
  for (std::size_t i = 0; i < names_of(Paint{}).size(); ++i) {
    const auto paint = static_cast<Paint>(i);
    if (widgets.list_entry(name_of(paint), name_of(paint), colour == paint)) colour = paint;
  }
  ImGui::EndCombo();
}

void draw_part(UiState& ui, Widgets& widgets, const Part& part) {
  const std::string key = part.text();
  const BodyType type = part.type.value_or(BodyType());
  const PartLook before = look_of(ui.look.parts, part.origin.value_or(0), type);
  PartLook now = before;
  draw_gravity(ui, widgets, part);
  ImGui::SameLine();
  bool shown = !now.hide && ui.look.shows(type);
  if (widgets.checkbox(fmt::format("Shows##{}", key).c_str(), shown)) {
    now.hide = !shown;
    if (shown) ui.look.hidden.at(static_cast<std::size_t>(type)) = false;
  }
  ImGui::SameLine();
  draw_paint(widgets, "Colour of " + key, now.colour);
  now.brightness = std::clamp(
      widgets
          .number(("Brightness of " + key).c_str(), now.brightness, {-6, 6}, "Against the rest", "Brightness (stops)")
          .value_or(now.brightness),
      -10.0, 10.0);
  if (now == before) return;
  std::vector<PartLook> looks;
  for (const Part& some : ui.status.appearance->parts) {
    const PartLook look =
        some == part ? now : look_of(ui.look.parts, some.origin.value_or(0), some.type.value_or(BodyType()));
    if (look != PartLook{some}) looks.push_back(look);
  }
  std::ranges::copy_if(ui.look.parts, std::back_inserter(looks),
                       [](const PartLook& look) { return look.tagged.has_value(); });
  ui.look.parts = std::move(looks);
}

void draw_tags(UiState& ui, Widgets& widgets) {
  const float width = width_in_row(2);
  for (const auto& [label, kind] : {std::pair("Tag by box", Outline::box), {"Tag by lasso", Outline::lasso}}) {
    if (kind != Outline::box) ImGui::SameLine();
    if (widgets.button(label, "Then drag round bodies. They keep their colour as you go back in time", width,
                       ui.outlining == kind))
      ui.outlining = ui.outlining == kind ? std::nullopt : std::optional(kind);
  }
  int number = 0;
  for (PartLook& part : ui.look.parts) {
    if (!part.tagged) continue;
    aside(fmt::format("Tag {}: {} bodies", ++number, part.tagged->ids->size()));
    const bool goes = widgets.button(fmt::format("Untag##{}", number), "");
    ImGui::SameLine();
    draw_paint(widgets, fmt::format("Colour of tag {}", number), part.colour);
    if (!goes) continue;
    const auto is_it = [ids = part.tagged->ids](const PartLook& other) {
      return other.tagged && *other.tagged->ids == *ids;
    };
    for (Cue& cue : ui.staging.cues) std::erase_if(cue.look.parts, is_it);
    std::erase_if(ui.staging.look.parts, is_it);
    std::erase_if(ui.look.parts, is_it);
    return;
  }
}

}  // namespace

void draw_parts_tab(UiState& ui, Widgets& widgets) {
  draw_tags(ui, widgets);
  const std::vector<Part>& parts = ui.status.appearance->parts;
  for (const Part& part : parts) {
    aside(title_of(part, ui.status.info->description, parts.back().origin > 0));
    draw_part(ui, widgets, part);
  }
}

}  // namespace virial::app
