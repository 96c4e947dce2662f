#include "sim/scene/description.hpp"

#include <algorithm>

namespace virial {
namespace {

/// Calls `visit(choice, setting)` with each member of PhysicsChoices and a way to its place in a Physics.
template <class Visit>
void for_each_choice(const Visit& visit) {
  visit(
      &PhysicsChoices::dt, [](auto& physics) -> auto& { return physics.dt; });
  visit(
      &PhysicsChoices::integrator, [](auto& physics) -> auto& { return physics.integrator; });
  visit(
      &PhysicsChoices::gravity, [](auto& physics) -> auto& { return physics.gravity.constant; });
  visit(
      &PhysicsChoices::softening, [](auto& physics) -> auto& { return physics.gravity.softening; });
  visit(
      &PhysicsChoices::solver, [](auto& physics) -> auto& { return physics.gravity.method.solver; });
  visit(
      &PhysicsChoices::precision, [](auto& physics) -> auto& { return physics.gravity.method.precision; });
  visit(
      &PhysicsChoices::accuracy, [](auto& physics) -> auto& { return physics.gravity.method.accuracy; });
  visit(
      &PhysicsChoices::fields, [](auto& physics) -> auto& { return physics.gravity.fields; });
  visit(
      &PhysicsChoices::own_softening, [](auto& physics) -> auto& { return physics.gravity.method.own_softening; });
  visit(
      &PhysicsChoices::merging, [](auto& physics) -> auto& { return physics.merging; });
  visit(
      &PhysicsChoices::gas, [](auto& physics) -> auto& { return physics.gravity.method.gas; });
  visit(
      &PhysicsChoices::gamma, [](auto& physics) -> auto& { return physics.gravity.gamma; });
  visit(
      &PhysicsChoices::molecular_weight, [](auto& physics) -> auto& { return physics.gravity.molecular_weight; });
  visit(
      &PhysicsChoices::efficiency, [](auto& physics) -> auto& { return physics.gravity.stars.efficiency; });
  visit(
      &PhysicsChoices::threshold, [](auto& physics) -> auto& { return physics.gravity.stars.threshold; });
  visit(
      &PhysicsChoices::feedback, [](auto& physics) -> auto& { return physics.gravity.stars.feedback; });
  visit(
      &PhysicsChoices::cold_temperature, [](auto& physics) -> auto& { return physics.gravity.stars.temperature; });
  visit(
      &PhysicsChoices::boundary, [](auto& physics) -> auto& { return physics.gravity.method.boundary; });
  visit(
      &PhysicsChoices::box, [](auto& physics) -> auto& { return physics.gravity.box; });
  visit(
      &PhysicsChoices::weightless, [](auto& physics) -> auto& { return physics.gravity.weightless; });
}

}  // namespace

Physics PhysicsChoices::over(Physics physics) const {
  for_each_choice([&](auto choice, auto setting) { setting(physics) = (this->*choice).value_or(setting(physics)); });
  if (physics.gravity.has_gas() && gas && !integrator) physics.integrator = Integrator::block;
  return physics;
}

PhysicsChoices PhysicsChoices::over(const PhysicsChoices& others) const {
  PhysicsChoices both;
  for_each_choice([&](auto choice, auto) { both.*choice = this->*choice ? this->*choice : others.*choice; });
  return both;
}

PhysicsChoices PhysicsChoices::without(const PhysicsChoices& others) const {
  PhysicsChoices rest;
  for_each_choice([&](auto choice, auto) { rest.*choice = others.*choice ? std::nullopt : this->*choice; });
  return rest;
}

PhysicsChoices PhysicsChoices::between(const Physics& before, const Physics& after) {
  PhysicsChoices changes;
  for_each_choice([&](auto choice, auto setting) {
    if (setting(before) != setting(after)) changes.*choice = setting(after);
  });
  return changes;
}

PhysicsChoices PhysicsAmounts::in(const Units& units) const {
  PhysicsChoices choices;
  if (dt) choices.dt = units.convert(*dt, kOfTime);
  if (softening) choices.softening = units.convert(*softening, kOfLength);
  if (box) choices.box = units.convert(*box, kOfLength);
  validate(choices.over(Physics()));
  return choices;
}

void Description::choose(const PhysicsChoices& choices) {
  physics = choices.over(physics);
  if (choices.softening) softening_bodies.reset();
}

double Description::length() const {
  constexpr double kUsualSeconds = 20;
  double seconds = std::max(kUsualSeconds, path.empty() ? 0 : path.back().seconds);
  for (const Caption& caption : captions) seconds = std::max(seconds, caption.to);
  return film.seconds.value_or(seconds);
}

bool Description::has_model() const {
  return std::ranges::any_of(components,
                             [](auto& part) { return part.model != Model::body && part.model != Model::file; });
}

}  // namespace virial
