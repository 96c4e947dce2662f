#include <fmt/format.h>

#include "app/view/quantities.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"

namespace virial::app {

void draw_inspector(UiState& ui, Widgets& widgets) {
  const std::optional<BodyReading>& body = ui.view.instant().tracked;
  if (!body || ui.selected != body->body) return;
  const Units& units = ui.status.info->units;
  begin_card("Inspector", {ImGui::GetIO().DisplaySize.x - em(0.75F), em(4)}, {1, 0}, em(15));
  coloured_text(kAccent, body->name.empty() ? fmt::format("Body {}", body->id) : body->name);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.4F), em(0.15F)});
  read_out("Type", name_of(body->type));
  read_out("Mass", readable_unit(body->mass, kOfMass, units).format(body->mass));
  const ShownUnit length = readable_unit(norm(body->motion.position), kOfLength, units);
  for (int axis = 0; axis < 3; ++axis)
    read_out(std::array{"x", "y", "z"}.at(axis), length.format(body->motion.position[axis]));
  ImGui::PopStyleVar();
  read_out("Speed", format_amount(shown_speed(norm(body->motion.velocity), units), speed_unit(units)));

  const bool followed = ui.director.following() == Director::Follow::body;
  const float width = width_in_row(2);
  if (widgets.button("Follow", "Keep it in the middle", width, followed)) {
    ui.director.follow(followed ? Director::Follow::nothing : Director::Follow::body);
  }
  ImGui::SameLine();
  if (widgets.button("Let go", "Escape", width)) ui.select(std::nullopt);
  ImGui::End();
}

}  // namespace virial::app
