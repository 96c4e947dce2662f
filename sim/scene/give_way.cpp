#include "sim/scene/give_way.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "sim/core/shares.hpp"
#include "sim/integrate/suitability.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/scene/census.hpp"
#include "sim/scene/fit_physics.hpp"
#include "sim/scene/small_scales.hpp"

namespace virial {
namespace {

/// Whether they are so many tracers that the device had best move them.
bool can_map(const Simulation& simulation, const Bodies& newcomers) {
  const Gravity& gravity = simulation.physics().gravity;
  return newcomers.size() - global_count_massive(newcomers) > kMostHostBodies && simulation.device().has_float64 &&
         global_count_massive(simulation.sources()) > 0 && gravity.constant > 0 && !gravity.has_fields() &&
         !gravity.method.own_softening;
}

/// Gas, or a crowd, joins unsoftened bodies. Any softening that it needs must not spoil their orbits. Returns whether
/// there are then unsoftened orbits to follow.
bool soften_newcomers(Bodies& newcomers, const Component& part, Bodies present, Gravity& gravity) {
  // Block steps could not follow the binaries of a whole cluster.
  const bool keeps_orbits = !gravity.has_gas() || global_count_massive(present) <= kFewBodies || is_planetary(present);
  const double axis = keeps_orbits ? least_semi_major_axis(present, gravity.constant) : HUGE_VAL;
  const Provenance from{part.makes_samples() || gravity.has_gas(), part.stars.are_drawn(), gravity.physical_units};
  append(present, newcomers, 1);
  if (!from.has_samples && fit_physics(present, gravity.unit(), {}, {}, from).gravity.softening == 0) return true;
  const double own =
      fit_physics(newcomers, gravity.unit(), {}, {}, {.has_samples = true, .units = from.units}).gravity.softening;
  gravity.softening = !is_finite(axis) ? own : gravity.has_gas() ? std::min(own, softening_for_orbit(axis)) : 0;
  if (gravity.softening == own) return false;
  gravity.method.own_softening = true;
  newcomers.softening.resize(newcomers.size(), kNoSoftening);
  complete_softenings(newcomers, own);
  return gravity.softening == 0;
}

/// Gas gets its pressure, and a crowd a method for so many.
Physics physics_for_kind(Bodies& newcomers, const Component& part, Simulation& simulation, const Progress& progress) {
  const PhysicsChoices& chosen = *progress.chosen;
  Physics physics = simulation.physics();
  ForceMethod& method = physics.gravity.method;
  const Integrator integrator = chosen[setting::kIntegrator].value_or(Integrator::block);
  const bool takes_gas = integrator == Integrator::block || integrator == Integrator::leapfrog;
  const bool brings_gas = global_count_of(newcomers, BodyType::gas) > 0 && !newcomers.gas.empty() &&
                          !chosen[setting::kGas] && takes_gas && !physics.gravity.has_gas() &&
                          global_count_of(*simulation.constants(), BodyType::gas) == 0;
  const bool brings_rock = Materials(newcomers).has_any();
  if (brings_rock && method.gas == GasModel::adiabatic) {
    method.gas = GasModel::tillotson;  // which leaves an ideal gas as it is
    method.accuracy = chosen[setting::kAccuracy].value_or(Accuracy::high);
  } else if (brings_rock && physics.gravity.has_gas() && !physics.gravity.has_rock()) {
    throw Error(fmt::format("rock cannot join {} gas", name_of(method.gas)));
  }
  const bool is_crowd = physics.steps_on_host() && !chosen[setting::kIntegrator] &&
                        global_count_massive(simulation.sources()) + global_count_massive(newcomers) >
                            most_massive_for(physics.integrator);
  if (brings_gas) {
    const GasModel usual = part.has_gas_disc() ? GasModel::isothermal : GasModel::adiabatic;
    method.gas = brings_rock ? GasModel::tillotson : usual;
    if (chosen[setting::kRelativity] != true && progress.info->catalogue.is_solar) physics.relativity = false;
  }
  if (brings_gas || is_crowd) {
    const bool has_orbits =
        physics.gravity.softening == 0 && soften_newcomers(newcomers, part, simulation.bodies(), physics.gravity);
    const bool is_hybrid = !brings_gas && (has_orbits || physics.relativity);
    physics.integrator = is_hybrid ? Integrator::hybrid : integrator;
    method.precision = chosen[setting::kPrecision].value_or(Precision::float32);
    method.accuracy =
        chosen[setting::kAccuracy].value_or(is_hybrid || brings_rock ? Accuracy::high : Accuracy::standard);
  } else if (physics.integrator == Integrator::adaptive && !chosen[setting::kIntegrator] &&
             can_map(simulation, newcomers)) {
    physics.integrator = Integrator::wisdom_holman;
    method.accuracy = chosen[setting::kAccuracy].value_or(Accuracy::high);
  }
  return physics;
}

void follow_heavy(const Bodies& coming, const Simulation& simulation, const PhysicsChoices& chosen, Physics& physics) {
  if (coming.size() > 0 && is_too_heavy(coming.mass[heaviest_of(coming)], *simulation.constants(), physics))
    use_block_steps(physics, chosen);
}

}  // namespace

Physics physics_after(const Event& event, const Simulation& simulation, const Progress& progress) {
  const Gravity& before = simulation.physics().gravity;
  Physics physics = progress.info->description.physics_after(event, simulation.physics());
  Gravity& gravity = physics.gravity;
  // A new softening is for the bodies that have none of their own, and for all if there are no such.
  const Bodies& bodies = *simulation.constants();
  if (gravity.softening != before.softening && !event.physics[setting::kOwnSoftening] && bodies.has_softenings() &&
      !simulation.ranks().all_reduce_or(std::ranges::count(bodies.softening, before.softening) > 0))
    gravity.method.own_softening = false;

  const PhysicsChoices chosen = event.physics.over(*progress.chosen);
  const bool has_new_fields = gravity.fields != before.fields && gravity.has_fields();
  if (has_new_fields && !chosen[setting::kSoftening]) soften_point_fields(gravity);
  if ((has_new_fields || gravity.constant > before.constant) && !chosen[setting::kDt]) use_block_steps(physics, chosen);
  return physics;
}

Physics physics_with(Bodies& newcomers, const Component& part, Simulation& simulation, const Progress& progress) {
  const PhysicsChoices& chosen = *progress.chosen;
  Physics physics = physics_for_kind(newcomers, part, simulation, progress);
  Gravity& gravity = physics.gravity;
  follow_heavy(newcomers, simulation, chosen, physics);
  if (chosen[setting::kOwnSoftening] == false || gravity.has_rock() || gravity.is_periodic() ||
      newcomers.has_softenings() || global_count_massive(newcomers) <= kFewBodies)
    return physics;
  const double radius = global_extent_of(newcomers).radius(0.5);
  if (radius >= largest_small_radius(progress.info->description, chosen, gravity.softening)) return physics;
  newcomers.softening.assign(newcomers.size(), softening_for(radius, static_cast<double>(newcomers.size())));
  gravity.method.own_softening = true;
  use_block_steps(physics, chosen);
  return physics;
}

Physics physics_for(const Bodies& edited, const Simulation& simulation, const Progress& progress) {
  Physics physics = simulation.physics();
  follow_heavy(edited, simulation, *progress.chosen, physics);
  return physics;
}

}  // namespace virial
