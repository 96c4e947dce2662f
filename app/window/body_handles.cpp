#include "app/window/body_handles.hpp"

#include <imgui.h>

#include "app/view/quantities.hpp"

namespace virial::app {
namespace {

const BodyReading* selected_body(const UiState& ui) {
  const std::optional<BodyReading>& tracked = ui.view.instant().tracked;
  return tracked && ui.selected == tracked->body && !ui.interface_hidden ? &*tracked : nullptr;
}

/// The arrow is as long as the way that the body goes in this time. A circular orbit's is a third of the view's radius.
double arrow_time(const UiState& ui, const BodyReading& body) {
  const Primary primary = primary_of(ui, body);
  const double speed = primary.gm > 0 ? std::sqrt(primary.gm / norm(body.motion.position - primary.motion.position))
                                      : ui.status.appearance->scales.speed / 2;
  return ui.director.pose().radius / (3 * speed);
}

Vec3 tip_of(const UiState& ui, const BodyReading& body, const Motion& motion) {
  return motion.position + arrow_time(ui, body) * (motion.velocity - primary_of(ui, body).motion.velocity);
}

}  // namespace

Primary primary_of(const UiState& ui, const BodyReading& body) {
  const Instant& instant = ui.view.instant();
  const Appearance& appearance = *ui.view.appearance();
  const std::optional<Barycentre> found = find_primary(appearance, instant.markers, body.mass, body.motion.position);
  if (!found) return {{instant.frame.origin, instant.frame.velocity}};
  const std::string name = appearance.markers[found->heaviest].handle();
  return {{found->position, found->velocity},
          instant.gravity * (found->mass + body.mass),
          found->members > 1 ? fmt::format("{} and {} more", name, found->members - 1) : name};
}

Motion BodyHandles::dragged(const UiState& ui, const Lens& lens, const BodyReading& body) const {
  Motion motion = body.motion;
  if (!drag_) return motion;
  const float depth =
      lens.project(drag_->turns_arrow ? tip_of(ui, body, motion) : motion.position).value_or(glm::vec3(1)).z;
  const Vec3 shift = lens.unproject(drag_->to, depth) - lens.unproject(drag_->from, depth);
  drag_->turns_arrow ? motion.velocity += shift / arrow_time(ui, body) : motion.position += shift;
  return motion;
}

bool BodyHandles::handle(UiState& ui, const Lens& lens, glm::vec2 pointer, float em) {
  const BodyReading* body = selected_body(ui);
  if (drag_) {
    if (ImGui::IsMousePosValid()) drag_->to = pointer;
    if (body != nullptr && ImGui::IsMouseDown(ImGuiMouseButton_Left)) return true;
    if (body != nullptr && glm::distance(drag_->from, drag_->to) > 3) {
      const Motion motion = dragged(ui, lens, *body);
      ui.simulation.edit(drag_->turns_arrow ? BodyEdit{.body = body->handle, .velocity = motion.velocity}
                                            : BodyEdit{.body = body->handle, .position = motion.position});
    }
    if (!drag_->was_paused) ui.simulation.set_paused(false);
    drag_.reset();
    return true;
  }
  if (body == nullptr || ui.armed || ImGui::GetIO().WantCaptureMouse || !ImGui::IsMouseClicked(ImGuiMouseButton_Left))
    return false;
  const auto is_near = [&](const Vec3& point, float reach) {
    const std::optional<glm::vec3> seen = lens.project(point);
    return seen && glm::distance(glm::vec2(*seen), pointer) < reach;
  };
  const bool on_tip = is_near(tip_of(ui, *body, body->motion), 0.8F * em);
  if (!on_tip && !is_near(body->motion.position, 1.4F * em)) return false;
  drag_ = {on_tip, ui.status.paused, pointer, pointer};
  ui.simulation.set_paused(true);
  return true;
}

void BodyHandles::draw(UiState& ui, const Lens& lens, float em) const {
  const BodyReading* body = selected_body(ui);
  if (body == nullptr) return;
  render::Canvas& canvas = ui.composer.canvas();
  const Motion motion = dragged(ui, lens, *body);
  const Primary primary = primary_of(ui, *body);
  const Vec3 velocity = motion.velocity - primary.motion.velocity;
  draw_curve(canvas, lens, conic_through(motion.position - primary.motion.position, velocity, primary.gm),
             primary.motion.position, {glm::vec3(kMarkColour), 0.6});
  const std::optional<glm::vec3> seen = lens.project(motion.position);
  const std::optional<glm::vec3> tip = lens.project(tip_of(ui, *body, motion));
  if (seen) canvas.ring(*seen, 1.3F * em, em / 10, kMarkColour);
  if (!seen || !tip) return;
  canvas.arrow(*seen, *tip, em / 8, kMarkColour);
  canvas.ring(*tip, 0.6F * em, em / 14, {glm::vec3(kMarkColour), 0.6});
  if (!drag_ || !drag_->turns_arrow) return;
  const Units& units = ui.status.info->units;
  canvas.text(glm::vec2(*tip) + glm::vec2(em, 0), {0, 0.5}, em, kMarkColour,
              format_amount(shown_speed(norm(velocity), units), speed_unit(units), 3));
}

}  // namespace virial::app
