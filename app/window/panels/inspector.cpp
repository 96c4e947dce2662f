#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "app/view/quantities.hpp"
#include "app/window/body_handles.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"

namespace virial::app {
namespace {

std::optional<Vec3> edit_vector(Widgets& widgets, const char* prefix, Vec3 value, double factor,
                                const Widgets::Span& span) {
  const float width = width_in_row(3);
  bool changed = false;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis > 0) ImGui::SameLine();
    const std::optional<double> typed =
        widgets.number_field(fmt::format("{}{}", prefix, "xyz"[axis]), factor * value[axis], width, span);
    if (typed) value[axis] = *typed / factor;
    changed = changed || typed;
  }
  return changed ? std::optional(value) : std::nullopt;
}

void draw_state(UiState& ui, Widgets& widgets, const BodyReading& body) {
  const Units& units = ui.status.info->units;
  BodyEdit edit{body.handle};
  caption("Mass", units.mass);
  edit.mass = widgets.number_field("Body mass", body.mass, -FLT_MIN, {.units = &units, .dimension = kOfMass});
  caption("Position", units.length);
  edit.position = edit_vector(widgets, "", body.motion.position, 1, {.units = &units, .dimension = kOfLength});
  caption("Velocity", speed_unit(units));
  edit.velocity = edit_vector(widgets, "v", body.motion.velocity, shown_speed(1, units), {});
  if (edit.mass && !(*edit.mass >= 0 && *edit.mass <= 1e100)) {
    ui.error = "A mass must be from 0 to 1e100";
  } else if (edit != BodyEdit{body.handle}) {
    ui.simulation.edit(edit);
  }
}

void draw_elements(const UiState& ui, const BodyReading& body) {
  const Units& units = ui.status.info->units;
  const Primary primary = primary_of(ui, body);
  const Vec3 velocity = body.motion.velocity - primary.motion.velocity;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.4F), em(0.15F)});
  if (primary.gm > 0) read_out("Round", primary.name);
  read_out("Speed", format_amount(shown_speed(norm(velocity), units), speed_unit(units)));
  if (primary.gm > 0) {
    const Elements orbit = all_elements_from(body.motion.position - primary.motion.position, velocity, primary.gm, 0);
    const double axis = orbit.semi_major_axis;
    const double period = 2 * std::numbers::pi * axis * std::sqrt(std::abs(axis) / primary.gm);
    const double pericentre = orbit.pericentre.value_or(0);
    read_out("Pericentre", readable_unit(pericentre, kOfLength, units).format(pericentre));
    read_out("Semi-axis", readable_unit(axis, kOfLength, units).format(axis));
    read_out("Eccentricity", fmt::format("{:.4f}", orbit.eccentricity));
    read_out("Period", axis > 0 ? readable_unit(period, kOfTime, units).format(period) : "unbound");
    for (const auto& [label, angle] : {std::pair("Inclination", orbit.inclination),
                                       {"Node", orbit.node},
                                       {"Periapsis", orbit.periapsis},
                                       {"Anomaly", orbit.mean_anomaly}})
      read_out(label, fmt::format("{:.2f}°", std::round(100 * angle) / 100 + 0.0));  // never -0.00
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
}

void draw_globe(const UiState& ui, const BodyReading& body, const Globe& globe) {
  const Units& units = ui.status.info->units;
  const Figure& figure = globe.figure;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.4F), em(0.15F)});
  if (globe.radius > 0) read_out("Radius", readable_unit(globe.radius, kOfLength, units).format(globe.radius, 6));
  if (figure.flattening > 0) read_out("Flattening", fmt::format("1/{:.4g}", 1 / figure.flattening));
  if (figure.day > 0) read_out("Day", readable_unit(figure.day, kOfTime, units).format(figure.day));
  if (const Primary primary = primary_of(ui, body); figure.day > 0 && primary.gm > 0) {
    const Vec3 spin =
        cross(body.motion.position - primary.motion.position, body.motion.velocity - primary.motion.velocity);
    read_out("Axial tilt",
             fmt::format("{:.1f}°", std::atan2(norm(cross(spin, figure.pole)), dot(spin, figure.pole)) / kDegree));
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
}

std::string kind_of(const BodyReading& body) {
  std::string kind = body.globe && body.globe->is_lit()              ? name_of(body.globe->kind)
                     : body.mass == 0 && body.type == BodyType::star ? "small body"
                                                                     : name_of(body.type);
  std::ranges::replace(kind, '_', ' ');
  return kind;
}

}  // namespace

void draw_inspector(UiState& ui, Widgets& widgets) {
  const std::optional<BodyReading>& body = ui.view.instant().tracked;
  if (!body || ui.selected != body->body) return;
  const ImGuiIO& io = ImGui::GetIO();
  const glm::vec2 scale(io.DisplayFramebufferScale.x, io.DisplayFramebufferScale.y);
  const glm::vec2 screen(io.DisplaySize.x, io.DisplaySize.y);
  // It changes sides when its body comes near.
  const float width = std::clamp((screen.x - em(24)) / 2, em(13), em(18));
  const float right = screen.x - em(0.75F);
  const std::optional<glm::vec3> seen = ui.lens(glm::max(glm::ivec2(screen * scale), 1)).project(body->motion.position);
  if (seen && !ImGui::IsAnyItemActive() && !ImGui::IsWindowHovered(ImGuiHoveredFlags_AnyWindow)) {
    const float x = seen->x / scale.x;
    const float left = ui.card_is_left ? em(20.5F) : right - width;
    if (x > left - em(2) && x < left + width + em(2)) ui.card_is_left = x > (em(20.5F) + right) / 2;
  }
  begin_card("Inspector", {ui.card_is_left ? em(20.5F) + width : right, em(4)}, {1, 0}, width, 0,
             (1 - ui.covered.y) * screen.y - em(4.5F));
  coloured_text(kAccent, fmt::format("{}   ({})", body->name.empty() ? fmt::format("Body {}", body->id) : body->name,
                                     kind_of(*body)));
  draw_state(ui, widgets, *body);
  draw_elements(ui, *body);
  if (body->globe) draw_globe(ui, *body, *body->globe);

  const bool followed = ui.director.following() == Director::Follow::body;
  const float third = width_in_row(3);
  if (widgets.button("Follow", "Keep it in the middle", third, followed)) {
    ui.director.follow(followed ? Director::Follow::nothing : Director::Follow::body);
  }
  ImGui::SameLine();
  if (widgets.button("Delete", "Take it out of the run", third))
    ui.simulation.edit({.body = body->handle, .remove = true});
  ImGui::SameLine();
  if (widgets.button("Let go", "Escape", third)) ui.select(std::nullopt);
  ImGui::End();
}

}  // namespace virial::app
