#include "sim/scene/fit_physics.hpp"

#include "sim/modules/rock/materials.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/numbers.hpp"
#include "sim/core/shares.hpp"
#include "sim/integrate/extrapolation.hpp"
#include "sim/integrate/hybrid/hybrid_steps.hpp"
#include "sim/integrate/hybrid/sun.hpp"
#include "sim/integrate/planets/wisdom_holman.hpp"
#include "sim/modules/fields/field_values.hpp"
#include "sim/scene/census.hpp"

namespace virial {
namespace {

Bodies planets_and_some_more(const Bodies& bodies) {
  const double small = global_count_massive(bodies) <= kMostPlanets ? 0 : global_mass(bodies) / kMostPlanets;
  const std::size_t stride = 1 + bodies.whole_size() / 100'000;
  return gather_where(bodies, [&](std::size_t i) { return bodies.mass[i] > small || bodies.place_of(i) % stride == 0; })
      .bodies;
}

/// In which two bodies orbit a radian or pass by, as they move now.
double pair_time(const Bodies& bodies, std::size_t i, std::size_t j, double gravity) {
  const double distance = norm(bodies.position[i] - bodies.position[j]);
  const double mass = bodies.mass[i] + bodies.mass[j];
  if (distance == 0 || mass == 0) return HUGE_VAL;
  return distance / std::max(std::sqrt(gravity * mass / distance), norm(bodies.velocity[i] - bodies.velocity[j]));
}

/// The shortest for a bound pair with one of the heaviest, over its whole orbit. Infinite if none is bound.
double shortest_orbit_time(const Bodies& bodies, double gravity, bool with_tracers) {
  double shortest = HUGE_VAL;
  for (const std::size_t i : heaviest_first(bodies, kFewBodies)) {
    for (std::size_t j = 0; j < bodies.size() && bodies.mass[i] > 0; ++j) {
      if (j == i || (bodies.mass[j] == 0 && !with_tracers)) continue;
      const double gm = gravity * (bodies.mass[i] + bodies.mass[j]);
      const double axis = semi_major_axis(bodies, i, j, gravity);
      if (is_finite(axis))
        shortest = std::min(shortest, std::max(pair_time(bodies, i, j, gravity), axis * std::sqrt(axis / gm)));
    }
  }
  return shortest;
}

/// The crossing time of a smooth system. A dominant mass far outside it only holds it on an orbit.
double crossing_time(const Bodies& bodies, const Extent& extent, const Gravity& gravity) {
  const double radius = extent.radius(0.5);
  const Bodies heaviest = gather_heaviest(bodies);
  const double distance = norm(heaviest.position[0] - extent.centre());
  double mass = global_mass(bodies);
  double time = HUGE_VAL;
  if (heaviest.mass[0] > mass / 2 && is_far_outside(heaviest.position[0], extent)) {
    time = distance / std::sqrt(gravity.constant * mass / distance);
    mass -= heaviest.mass[0];
  }
  time = std::min(time, radius / std::sqrt(gravity.constant * mass / radius));
  if (global_count_where(bodies, [&](std::size_t i) { return bodies.velocity[i] != heaviest.velocity[0]; }) == 0)
    return time;
  const Extent speeds(gather_evenly(bodies, Extent::kMostSamples).bodies.velocity);
  return std::min(time, std::min(radius, 100 * gravity.softening) / speeds.radius(0.5));
}

/// In which all but a tenth of the bodies fall, or fly, no further than their distance from a field's centre.
double field_time(const Bodies& all, const Gravity& gravity) {
  const std::size_t stride = 1 + all.whole_size() / 1000;
  const Bodies bodies = gather_where(all, [&](std::size_t i) { return all.place_of(i) % stride == 0; }).bodies;
  std::vector<double> times;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double pull = norm(fixed_fields_at(gravity, bodies.position[i], bodies.time).acceleration);
    double distance = HUGE_VAL;
    for (const FixedField& field : gravity.fields)
      distance = std::min(distance, std::max(norm(bodies.position[i] - field.position), field.size / 10));
    if (distance > 0) times.push_back(distance / std::max(std::sqrt(pull * distance), norm(bodies.velocity[i])));
  }
  std::ranges::sort(times);
  return times.empty() ? HUGE_VAL : times[times.size() / 10];
}

Integrator integrator_for_real(const Bodies& bodies, const PhysicsChoices& chosen, double gravity) {
  const std::size_t massive = global_count_massive(bodies);
  const bool can_map = massive > 0 && gravity > 0 &&
                       (chosen[setting::kRelativity] != true || massive <= kMostExactPlanets) &&
                       !chosen[setting::kFields] && chosen[setting::kOwnSoftening] != true;
  if (chosen[setting::kSolver] == Solver::fmm || chosen[setting::kPrecision] == Precision::float32)
    return Integrator::leapfrog;
  if (can_map && massive <= kMostPlanets && (massive > kMostExactPlanets || bodies.whole_size() > kMostHostBodies))
    return Integrator::wisdom_holman;
  return massive <= kMostAdaptiveBodies ? Integrator::adaptive : Integrator::yoshida4;
}

double step_for_real(const Bodies& all, const Physics& physics) {
  const Bodies bodies = planets_and_some_more(all);
  const double gravity = physics.gravity.constant;
  if (global_count_massive(bodies) == 0) return HUGE_VAL;
  const bool is_adaptive = physics.integrator == Integrator::adaptive;
  const double orbit = shortest_orbit_time(bodies, gravity, bodies.size() <= kFewBodies || !physics.steps_on_host());
  if (all.whole_size() <= kFewBodies)
    return (is_adaptive && is_finite(orbit) ? orbit : shortest_pair_time(bodies, gravity)) / 100;
  // A tracer's substeps can follow only so many turns of a moon in a step.
  const double moons =
      physics.integrator == Integrator::wisdom_holman ? 20 * shortest_orbit_time(bodies, gravity, true) : HUGE_VAL;
  return std::min({orbit, moons, orbital_time(bodies, gravity)}) / (physics.steps_on_host() ? 4 : 40);
}

/// Stars, planets and asteroids, as against samples of a smooth system.
bool are_real(const Bodies& bodies, const PhysicsChoices& chosen, double gravity) {
  const std::size_t massive = global_count_massive(bodies);
  if (massive <= (chosen[setting::kFields] ? kMostAdaptiveBodies : kFewBodies)) return true;
  if (chosen[setting::kFields] || gravity == 0 || !is_planetary(bodies)) return false;
  return massive <= (chosen[setting::kOwnSoftening] == true ? kMostAdaptiveBodies : kMostPlanets) ||
         small_body_limit(bodies) > 0;
}

/// Whether there are close encounters among more bodies than the integrators on the host suit.
bool needs_hybrid(const Bodies& bodies, double gravity, std::optional<double> softening, const PhysicsChoices& chosen,
                  const Provenance& from) {
  if (chosen[setting::kIntegrator]) return chosen[setting::kIntegrator] == Integrator::hybrid;
  if (bodies.is_domain() || chosen[setting::kBoundary] == Boundary::periodic ||
      chosen[setting::kGas].value_or(GasModel::off) != GasModel::off)
    return false;
  if (chosen[setting::kRestitution] > 0 && chosen[setting::kMerging] != true) return true;
  const std::size_t massive = global_count_massive(bodies);
  const bool are_orbiting = !from.has_samples && are_real(bodies, chosen, gravity);
  if (massive <= (are_orbiting ? kMostAdaptiveBodies : kFewBodies)) return false;
  if (chosen[setting::kRelativity] == true) return true;
  if (chosen[setting::kSoftening].value_or(softening.value_or(0)) > 0 || chosen[setting::kOwnSoftening] == true)
    return false;
  const bool have_radii = 2 * bodies.globes.size() > massive;
  if (are_orbiting) return massive > kMostPlanets || have_radii || !has_one_sun(bodies);
  if (chosen[setting::kSoftening] == 0 || from.has_stars) return true;
  if (from.has_samples) return false;
  const bool is_light_disc =
      is_planetary(bodies) && global_mass(gather_heavy(bodies, 1000)) > 0.999 * global_mass(bodies);
  const bool is_lopsided = massive <= kMostPlanets && fraction_in_few_stars(bodies) > 0.25;
  return have_radii || is_light_disc || is_lopsided || are_single_stars(bodies, from.units.solar_mass) ||
         has_binaries(bodies, gravity);
}

/// A few of its substeps, and short beside the orbits.
double step_for_hybrid(const Bodies& bodies, const Physics& physics) {
  const double gravity = physics.gravity.constant;
  const double radius = global_extent_of(bodies).radius(0.5);
  const double orbit = find_sun(bodies, physics.gravity)
                           ? 0.4 * orbital_time(planets_and_some_more(bodies), gravity)
                           : 0.2 * radius / std::sqrt(gravity * global_mass(bodies) / radius);
  return std::min(std::isnormal(orbit) ? orbit : HUGE_VAL, 16 * hybrid_substep(bodies, physics));
}

/// A disc too massive to be real gets no more than its bodies' Hill radius, so that its planets keep their orbits.
double softening_for_samples(const Bodies& bodies, const Extent& extent, bool is_disc) {
  const auto count = static_cast<double>(bodies.whole_size());
  const double share = is_disc ? 1 - global_mass(gather_heavy(bodies, 1000)) / global_mass(bodies) : 1;
  return softening_for(extent.radius(0.5), count / std::max(share, 1e-9));
}

/// Whether a smooth system needs more than one step size.
bool has_many_scales(const Bodies& bodies, double gravity, const PhysicsChoices& chosen, bool are_samples) {
  // The fitted step suits the bodies as they start, and not their collapse or their pericentres in a field.
  const bool will_hasten =
      !chosen[setting::kDt] && (chosen[setting::kFields] || virial_ratio_of(bodies) < 0.3 * gravity);
  return will_hasten || (chosen[setting::kFields] && !are_samples) || chosen[setting::kOwnSoftening] == true;
}

/// Returns the step. Bodies without a softening of their own, among others with one, are samples.
double fit_hybrid(const Bodies& bodies, const PhysicsChoices& chosen, Physics& physics) {
  physics.integrator = Integrator::hybrid;
  physics.gravity.method.accuracy = Accuracy::high;
  if (bodies.whole_size() <= kFewBodies) physics.gravity.method.precision = Precision::float64;
  if (chosen[setting::kOwnSoftening] == true && physics.gravity.softening == 0)
    physics.gravity.softening = softening_for_samples(bodies, global_extent_of(bodies), false);
  return bodies.is_domain() || chosen[setting::kDt] ? 0 : step_for_hybrid(bodies, physics);
}

/// Whether real bodies can collide. Radii that overlap from the start are meant only for the picture, and those of a
/// catalogue's thousands of asteroids are too many to watch.
bool can_collide(const Bodies& bodies, const Physics& physics) {
  constexpr std::size_t kMostTried = 256;
  if (bodies.is_domain() || physics.gravity.softening > 0 || physics.gravity.is_periodic() || physics.gravity.has_gas())
    return false;
  std::vector<std::size_t> solids;
  for (const auto& [body, globe] : bodies.globes) {
    if (globe.radius > 0) solids.push_back(body);
  }
  if (solids.size() < 2 || (solids.size() > kMostTried && physics.integrator != Integrator::hybrid)) return false;
  solids.resize(std::min(solids.size(), kMostTried));
  for (std::size_t other = 0; other < bodies.size(); other += 1 + other / 10'000) {
    const double radius = bodies.radius_of(other);
    const auto overlaps = [&](std::size_t body) {
      return body != other && norm(bodies.position[body] - bodies.position[other]) < bodies.radius_of(body) + radius;
    };
    if (std::ranges::any_of(solids, overlaps)) return false;
  }
  return true;
}

}  // namespace

double softening_for(double radius, double count) { return round_down(0.2 * radius / std::cbrt(count)); }

double small_body_limit(const Bodies& bodies) {
  const double sun = bodies.ranks().all_reduce_max(bodies.size() > 0 ? bodies.mass[heaviest_of(bodies)] : 0);
  const double limit = 1e-9 * sun;
  double small = 0;
  std::size_t large = 0;
  for (std::size_t i = 0; i < bodies.size() && large <= kFewBodies; ++i) {
    if (bodies.mass[i] > limit) {
      ++large;
    } else {
      small += bodies.mass[i];
    }
  }
  return bodies.ranks().all_reduce(large) <= kFewBodies && bodies.ranks().all_reduce(small) < 1e-6 * sun &&
                 sun > 0.9 * global_mass(bodies)
             ? limit
             : 0;
}

double orbital_time(const Bodies& bodies, double gravity) {
  const std::size_t sun = heaviest_of(bodies);
  const double gm = gravity * bodies.mass[sun];
  double shortest = HUGE_VAL;
  std::vector<double> tracers;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 offset = bodies.position[i] - bodies.position[sun];
    const Vec3 velocity = bodies.velocity[i] - bodies.velocity[sun];
    if (norm(offset) == 0) continue;
    const Vec3 spin = cross(offset, velocity);
    const double eccentricity = norm(cross(velocity, spin) / gm - offset / norm(offset));
    const double pericentre = std::max(dot(spin, spin) / (gm * (1 + eccentricity)), 0.05 * norm(offset));
    const double time = pericentre * std::sqrt(pericentre / (gm * (1 + eccentricity)));
    if (bodies.mass[i] > 0) shortest = std::min(shortest, time);
    if (bodies.mass[i] == 0) tracers.push_back(time);
  }
  if (tracers.empty()) return shortest;
  const auto fast = tracers.begin() + std::ssize(tracers) / 100;
  std::ranges::nth_element(tracers, fast);
  return std::min(shortest, *fast);
}

double shortest_pair_time(const Bodies& bodies, double gravity) {
  double shortest = HUGE_VAL;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) shortest = std::min(shortest, pair_time(bodies, i, j, gravity));
  }
  return shortest;
}

Physics fit_physics(const Bodies& bodies, double gravity, std::optional<double> softening, const PhysicsChoices& chosen,
                    const Provenance& from) {
  const bool are_samples = from.has_samples;
  Physics physics{.gravity = {.constant = gravity, .softening = softening.value_or(0)}};
  if (chosen[setting::kFields]) physics.gravity.fields = *chosen[setting::kFields];
  const bool is_few = bodies.whole_size() <= kFewBodies;
  const bool needs_softening = chosen[setting::kGas].value_or(GasModel::off) != GasModel::off ||
                               (chosen[setting::kIntegrator] == Integrator::block && !is_few);
  double dt = 0;
  if (const double spacing = Materials(bodies).spacing(from.units); spacing > 0) {
    physics.gravity.softening = softening.value_or(round_to_two_digits(0.3 * spacing));
    physics.gravity.method.accuracy = Accuracy::high;  // the default's errors would tip a spinning planet
    dt = 0.06 * planets_dynamical_time(gravity, from.units);
  } else if (needs_hybrid(bodies, gravity, softening, chosen, from)) {
    dt = fit_hybrid(bodies, chosen, physics);
  } else if (!needs_softening && (is_few || (!are_samples && are_real(bodies, chosen, gravity)))) {
    const bool keeps_leapfrog =
        chosen[setting::kBoundary] == Boundary::periodic || (are_samples && chosen[setting::kSoftening] > 0);
    physics.integrator = chosen[setting::kIntegrator].value_or(
        keeps_leapfrog ? Integrator::leapfrog : integrator_for_real(bodies, chosen, gravity));
    if (is_few || physics.steps_on_host() || global_count_massive(bodies) > 0)
      physics.gravity.method.precision = Precision::float64;
    if (physics.integrator == Integrator::wisdom_holman && !chosen[setting::kIntegrator])
      physics.gravity.method.accuracy = Accuracy::high;
    dt = step_for_real(bodies, physics);
  } else {
    const Extent extent = global_extent_of(bodies);
    const bool is_disc = !are_samples && !needs_softening && is_planetary(bodies);
    physics.gravity.softening = softening.value_or(softening_for_samples(bodies, extent, is_disc));
    dt = crossing_time(bodies, extent, physics.gravity) / 100;
    if ((is_disc || has_many_scales(bodies, gravity, chosen, are_samples)) && chosen[setting::kSoftening] != 0)
      physics.integrator = Integrator::block;
  }
  if (chosen[setting::kFields]) dt = std::min(dt, field_time(bodies, physics.gravity) / 100);
  if (std::isnormal(dt)) physics.dt = round_down(dt);
  physics.merging = !(chosen[setting::kRestitution] > 0) && can_collide(bodies, chosen.over(physics));
  return physics;
}

}  // namespace virial
