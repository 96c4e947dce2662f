#include <fmt/format.h>

#include <algorithm>

#include "app/window/objects.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"
#include "sim/scene/key_help.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

using Kind = KeyEntry::Kind;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::string unit_of(const KeyEntry& entry, std::string_view word, const Units& units) {
  if (is_among(word, {"inclination", "node", "periapsis", "mean_anomaly", "spread", "longitude", "arc", "angle",
                      "azimuth", "tilt", "fov"}))
    return "°";
  if (is_among(word, {"seconds", "from", "to", "fade", "hold", "start"})) return "s";
  if (entry.dimension == kOfSpeed && units.size_of(kOfSpeed)) return fmt::format("{}/{}", units.length, units.time);
  return word == "temperature"          ? "K"
         : entry.dimension == kOfLength ? units.length
         : entry.dimension == kOfTime   ? units.time
         : entry.dimension == kOfMass   ? units.mass
                                        : "";
}

std::string readable(std::string word) {
  std::ranges::replace(word, '_', ' ');
  word[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
  return word;
}

void explain(const KeyEntry& entry) {
  if (!ImGui::IsItemHovered()) return;
  tooltip(help_for_key(entry.key) + (entry.dimension != Dimension() ? "\nA unit may follow, like km or yr." : ""));
}

}  // namespace

const Description& KeyEditor::scene(UiState& ui) {
  if (ui.status.changing || (read_from_ == ui.status.info && read_spec_ == ui.spec && read_staging_ == ui.staging))
    return scene_;
  read_from_ = ui.status.info;
  read_spec_ = ui.spec;
  read_staging_ = ui.staging;
  ui.attempt([&] {
    scene_ = ui.scene();
    Description listed = scene_;
    listed.look = {};  // it has tabs of its own, and may hold a million ids
    listed.cues.clear();
    keys_ = keys_of(listed);
  });
  return scene_;
}

void KeyEditor::change(UiState& ui, const KeyEntry& entry, const Override& change) {
  ui.attempt([&] {
    Description changed = edited(ui.scene(), change);
    if (entry.key.starts_with("component.") && entry.key.ends_with(".name")) {
      const std::string renamed = entry.value.value_or("");
      for (Component& part : changed.components)
        std::ranges::replace(part.around, renamed, changed.components.at(std::stoul(entry.key.substr(10)) - 1).name);
    }
    ui.error.clear();
    ui.set_scene(std::move(changed));
  });
}

void KeyEditor::draw_entry(UiState& ui, Widgets& widgets, const KeyEntry& entry, const std::string& name) {
  const std::string word = name.substr(name.rfind('.') + 1);
  const std::string id = "Key " + entry.key;
  const float left = ImGui::GetCursorPosX();
  const float width = ImGui::GetContentRegionAvail().x;
  ImGui::SetCursorPosX(left + em(0.5F) * static_cast<float>(std::ranges::count(name, '.')));
  if (entry.kind == Kind::table || entry.kind == Kind::flag) {
    bool is_on = entry.value && entry.value != "false";
    const bool has_changed = ImGui::Checkbox(fmt::format("{}##{}", readable(word), id).c_str(), &is_on);
    widgets.remember(id);
    explain(entry);
    if (has_changed)
      change(ui, entry,
             entry.kind == Kind::flag ? Override{entry.key, is_on ? "true" : "false"}
                                      : Override{entry.key, first_contents(word, ui), !is_on});
    return;
  }
  const std::string unit = unit_of(entry, word, ui.status.info->units);
  const std::string label = unit.empty() ? readable(word) : fmt::format("{} ({})", readable(word), unit);
  ImGui::AlignTextToFramePadding();
  ImGui::TextDisabled("%s", label.c_str());
  explain(entry);
  ImGui::SameLine();
  if (word != "text") ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), left + 0.55F * width));
  if (entry.kind != Kind::choice) {
    if (const auto typed = widgets.field(id, entry.value.value_or(""), -FLT_MIN))
      change(ui, entry, entry.typed(*typed));
    return explain(entry);
  }
  if (!widgets.begin_list(id.c_str(), entry.value.value_or(""), "")) return;
  if (widgets.list_entry("(unset)", "(unset)", !entry.value)) change(ui, entry, entry.typed(""));
  for (const char* choice : entry.choices) {
    if (widgets.list_entry(choice, choice, entry.value == choice)) change(ui, entry, entry.typed(choice));
  }
  ImGui::EndCombo();
}

void KeyEditor::draw(UiState& ui, Widgets& widgets, const std::string& prefix,
                     std::span<const std::string_view> except) {
  scene(ui);
  const bool has_orbit = std::ranges::any_of(
      keys_, [&](const KeyEntry& entry) { return entry.key == prefix + "elements" && entry.value; });
  bool has_more = false;
  for (const KeyEntry& entry : keys_) {
    if (!entry.key.starts_with(prefix)) continue;
    const std::string name = entry.key.substr(prefix.size());
    if (std::ranges::any_of(except, [&](std::string_view start) { return name.starts_with(start); })) continue;
    const bool is_usual =
        entry.value
            ? !(has_orbit && is_among(name, {"position", "velocity"}) && entry.value == "0, 0, 0") && name != "model"
            : is_among(name, {"name", "title", "mass", "size", "elements", "around", "orbit", "comparison"});
    has_more = has_more || !is_usual;
    if (is_usual || shows_all_ || (name == "model" && prefix.starts_with("field")))
      draw_entry(ui, widgets, entry, name);
  }
  if (has_more &&
      widgets.button("All keys##" + prefix.substr(0, 3), "Those that are seldom needed too", -FLT_MIN, shows_all_))
    shows_all_ = !shows_all_;
}

}  // namespace virial::app
