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

/// Gas gets its pressure, and a crowd a softening.
Physics physics_for_kind(const Bodies& newcomers, GasModel gas, const Simulation& simulation, const SceneInfo& info) {
  const PhysicsChoices chosen = info.description.chosen();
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
  if ((is_crowd || brings_gas) && chosen[setting::kRelativity] != true && info.catalogue.is_solar)
    physics.relativity = false;
  if (is_crowd && physics.relativity) {
    physics.integrator = Integrator::hybrid;
    method.precision = chosen[setting::kPrecision].value_or(Precision::float32);
  } else if (brings_gas || is_crowd) {
    if (brings_gas) method.gas = brings_rock ? GasModel::tillotson : gas;
    if (physics.gravity.softening == 0)
      physics.gravity.softening = fit_physics(newcomers, physics.gravity.unit(), {}, {},
                                              {.has_samples = true, .units = physics.gravity.physical_units})
                                      .gravity.softening;
    method.precision = chosen[setting::kPrecision].value_or(Precision::float32);
    method.accuracy = chosen[setting::kAccuracy].value_or(brings_rock ? Accuracy::high : Accuracy::standard);
    physics.integrator = integrator;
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

Physics physics_after(const Event& event, const Simulation& simulation, const SceneInfo& info) {
  const Gravity& before = simulation.physics().gravity;
  Physics physics = info.description.physics_after(event, simulation.physics());
  Gravity& gravity = physics.gravity;
  // A new softening is for the bodies that have none of their own, and for all if there are no such.
  const Bodies& bodies = *simulation.constants();
  if (gravity.softening != before.softening && !event.physics[setting::kOwnSoftening] && bodies.has_softenings() &&
      !simulation.ranks().all_reduce_or(std::ranges::count(bodies.softening, before.softening) > 0))
    gravity.method.own_softening = false;

  const PhysicsChoices chosen = event.physics.over(info.description.chosen());
  const bool has_new_fields = gravity.fields != before.fields && gravity.has_fields();
  if (has_new_fields && !chosen[setting::kSoftening]) soften_point_fields(gravity);
  if ((has_new_fields || gravity.constant > before.constant) && !chosen[setting::kDt]) use_block_steps(physics, chosen);
  return physics;
}

Physics physics_with(Bodies& newcomers, GasModel gas, const Simulation& simulation, const SceneInfo& info) {
  const PhysicsChoices chosen = info.description.chosen();
  Physics physics = physics_for_kind(newcomers, gas, simulation, info);
  Gravity& gravity = physics.gravity;
  follow_heavy(newcomers, simulation, chosen, physics);
  if (chosen[setting::kSoftening] || chosen[setting::kOwnSoftening] == false || gravity.has_rock() ||
      gravity.is_periodic() || newcomers.has_softenings() || global_count_massive(newcomers) <= kFewBodies)
    return physics;
  const double radius = global_extent_of(newcomers).radius(0.5);
  if (radius >= largest_small_radius(gravity)) return physics;
  newcomers.softening.assign(newcomers.size(), softening_for(radius, static_cast<double>(newcomers.size())));
  gravity.method.own_softening = true;
  use_block_steps(physics, chosen);
  return physics;
}

Physics physics_for(const Bodies& edited, const Simulation& simulation, const SceneInfo& info) {
  Physics physics = simulation.physics();
  follow_heavy(edited, simulation, info.description.chosen(), physics);
  return physics;
}

}  // namespace virial
