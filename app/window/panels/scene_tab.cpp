#include <fmt/format.h>

#include <algorithm>

#include "app/window/objects.hpp"
#include "app/window/panels/panels.hpp"

namespace virial::app {
namespace {

std::vector<FixedField> fields_of(const Description& scene) {
  return scene.physics[setting::kFields].value_or(std::vector<FixedField>());
}

void draw_files(UiState& ui, Widgets& widgets) {
  const float width = width_in_row(3);
  if (widgets.button("New", "Start a scene of your own", width)) ImGui::OpenPopup("New scene");
  if (ImGui::BeginPopup("New scene")) {
    for (const auto& [label, first] : {std::pair("A star, for planets", Object::star),
                                       {"A star cluster", Object::cluster},
                                       {"A galaxy", Object::galaxy},
                                       {"A rocky planet, for impacts", Object::rocky_planet}}) {
      if (widgets.list_entry(label, label, false)) ui.open_new(new_scene(first, ui.status.shown_bodies->device));
    }
    ImGui::EndPopup();
  }
  ImGui::SameLine();
  if (widgets.button("Save", "Ctrl S", width, ui.has_unsaved_work())) ui.save_scene();
  ImGui::SameLine();
  if (widgets.button("Save as", "Under another name", width)) ui.sheet = Sheet::save_as;
}

}  // namespace

void SceneTab::draw_additions(UiState& ui, Widgets& widgets) {
  if (!ImGui::BeginPopup("Add an object")) return;
  for (std::size_t i = 0; i < names_of(Object{}).size(); ++i) {
    const auto kind = static_cast<Object>(i);
    if (!widgets.list_entry(fmt::format("Add {}", name_of(kind)), name_of(kind), false)) continue;
    ui.attempt([&] {
      Description scene = ui.scene();
      add_object(scene, kind, ui, chosen_);
      chosen_ = scene.components.size() - 1 + (kind == Object::field ? fields_of(scene).size() : 0);
      ui.set_scene(scene);
    });
  }
  if (widgets.list_entry("Add File", "File...", false)) ui.sheet = Sheet::component_picker;
  ImGui::EndPopup();
}

void SceneTab::draw_objects(UiState& ui, Widgets& widgets) {
  const Description& scene = editor_.scene(ui);
  std::vector<std::string> names;
  for (const Component& part : scene.components)
    names.push_back(part.name.empty() ? fmt::format("{} {}", name_of(part.model), names.size() + 1) : part.name);
  for (const FixedField& field : fields_of(scene))
    names.push_back(fmt::format("{} field {}", name_of(field.model), names.size() - scene.components.size() + 1));
  names.emplace_back("The whole scene");
  if (!ui.status.changing) chosen_ = std::min(chosen_, names.size() - 1);

  const float width = width_in_row(2);
  if (widgets.button("Add", "A star, a planet, a galaxy, a file and more", width)) ImGui::OpenPopup("Add an object");
  draw_additions(ui, widgets);
  ImGui::SameLine();
  if (widgets.button("Remove", "With all that goes round it", width, false,
                     chosen_ + 1 < names.size() && !ui.status.changing)) {
    ui.attempt([&] {
      Description changed = ui.scene();
      if (chosen_ < changed.components.size()) {
        remove_component(changed, chosen_);
      } else {
        std::vector<FixedField> fields = fields_of(changed);
        fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(chosen_ - changed.components.size()));
        changed.physics.set(setting::kFields, fields);
      }
      ui.set_scene(changed);
    });
  }
  ImGui::BeginChild("Objects", {0, ImGui::GetTextLineHeightWithSpacing() *
                                       static_cast<float>(std::min<std::size_t>(names.size(), 7))});
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool is_satellite = i < scene.components.size() && !scene.components[i].around.empty();
    if (widgets.list_entry(fmt::format("Object {}", i + 1), (is_satellite ? "    " : "") + names[i], i == chosen_))
      chosen_ = i;
  }
  ImGui::EndChild();
  ImGui::Separator();
}

void SceneTab::draw(UiState& ui, Widgets& widgets) {
  // These have controls elsewhere.
  constexpr std::array<std::string_view, 11> kElsewhere{"version",  "component", "field",  "look", "event", "caption",
                                                        "keyframe", "pace",      "camera", "film", "slider"};
  draw_files(ui, widgets);
  if (ui.status.is_series) return aside("A series is only played. Open one of its snapshots to build on it.");
  draw_objects(ui, widgets);
  const Description& scene = editor_.scene(ui);
  const std::size_t components = scene.components.size();
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const bool has_own_card = screen.x > em(60) && !ui.selected && !ui.shows_tracks;
  if (has_own_card)
    begin_card("Object", {screen.x - em(0.75F), em(4)}, {1, 0}, em(19), ImGuiWindowFlags_NoFocusOnAppearing,
               screen.y - em(8));
  if (chosen_ < components) {
    editor_.draw(ui, widgets, fmt::format("component.{}.", chosen_ + 1));
  } else if (chosen_ < components + fields_of(scene).size()) {
    editor_.draw(ui, widgets, fmt::format("field.{}.", chosen_ - components + 1));
  } else {
    editor_.draw(ui, widgets, "", kElsewhere);
  }
  if (has_own_card) ImGui::End();
}

}  // namespace virial::app
