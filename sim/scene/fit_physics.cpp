#include "sim/scene/fit_physics.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/numbers.hpp"
#include "sim/core/shares.hpp"
#include "sim/forces/fields/field_values.hpp"
#include "sim/integrate/planets/wisdom_holman.hpp"

namespace virial {
namespace {

bool is_far_outside(const Vec3& place, const Extent& extent) {
  return norm(place - extent.centre()) > 5 * extent.radius(0.5);
}

/// Light bodies that keep together far from the dominant mass are a cluster.
bool is_planetary(const Bodies& bodies) {
  if (small_body_limit(bodies) == 0) return false;
  return count_massive(bodies) <= kFewBodies || !is_far_outside(gather_heaviest(bodies).position[0], extent_of(bodies));
}

Bodies planets_and_some_more(const Bodies& bodies) {
  const double small = small_body_limit(bodies);
  const std::size_t stride = 1 + bodies.whole_size() / 100'000;
  return gather_where(bodies, [&](std::size_t i) { return bodies.mass[i] > small || bodies.place_of(i) % stride == 0; })
      .bodies;
}

/// The crossing time of a smooth system. A dominant mass far outside it only holds it on an orbit.
double crossing_time(const Bodies& bodies, const Extent& extent, const Gravity& gravity) {
  const double radius = extent.radius(0.5);
  const Bodies heaviest = gather_heaviest(bodies);
  const double distance = norm(heaviest.position[0] - extent.centre());
  double mass = total_mass(bodies);
  double time = HUGE_VAL;
  if (heaviest.mass[0] > mass / 2 && is_far_outside(heaviest.position[0], extent)) {
    time = distance / std::sqrt(gravity.constant * mass / distance);
    mass -= heaviest.mass[0];
  }
  time = std::min(time, radius / std::sqrt(gravity.constant * mass / radius));
  if (count_where(bodies, [&](std::size_t i) { return bodies.velocity[i] != heaviest.velocity[0]; }) == 0) return time;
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

}  // namespace

double small_body_limit(const Bodies& bodies) {
  const double sun = bodies.ranks().most(bodies.size() > 0 ? bodies.mass[heaviest_of(bodies)] : 0);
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
  return bodies.ranks().reduce(large) <= kFewBodies && bodies.ranks().reduce(small) < 1e-6 * sun &&
                 sun > 0.9 * total_mass(bodies)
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
    for (std::size_t j = 0; j < i; ++j) {
      const double distance = norm(bodies.position[i] - bodies.position[j]);
      if (distance == 0) continue;
      const double orbital_speed = std::sqrt(gravity * (bodies.mass[i] + bodies.mass[j]) / distance);
      shortest = std::min(shortest, distance / std::max(orbital_speed, norm(bodies.velocity[i] - bodies.velocity[j])));
    }
  }
  return shortest;
}

Physics fit_physics(const Bodies& bodies, double gravity, std::optional<double> softening,
                    const std::vector<FixedField>& fields) {
  Physics physics{.gravity = {.constant = gravity, .softening = softening.value_or(0), .fields = fields}};
  double dt = 0;
  if (bodies.whole_size() <= kFewBodies) {
    physics.gravity.method.precision = Precision::float64;
    dt = shortest_pair_time(gather_evenly(bodies, kFewBodies).bodies, gravity) / 100;
  } else if (fields.empty() && gravity > 0 && is_planetary(bodies)) {
    const bool mapped = count_massive(bodies) <= kMostPlanets;
    physics.gravity.method.precision = Precision::float64;
    physics.integrator = mapped ? Integrator::wisdom_holman : Integrator::yoshida4;
    dt = (bodies.is_share() ? orbital_time(planets_and_some_more(bodies), gravity) : orbital_time(bodies, gravity)) /
         (mapped ? 4 : 40);
  } else {
    const Extent extent = extent_of(bodies);
    physics.gravity.softening =
        softening.value_or(round_down(0.2 * extent.radius(0.5) / std::cbrt(static_cast<double>(bodies.whole_size()))));
    dt = crossing_time(bodies, extent, physics.gravity) / 100;
  }
  if (!fields.empty()) dt = std::min(dt, field_time(bodies, physics.gravity) / 100);
  if (std::isnormal(dt)) physics.dt = round_down(dt);
  return physics;
}

}  // namespace virial
