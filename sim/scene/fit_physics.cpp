#include "sim/scene/fit_physics.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/extent.hpp"
#include "sim/core/numbers.hpp"

namespace virial {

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

Physics fit_physics(const Bodies& bodies, double gravity, std::optional<double> softening) {
  Physics physics{.gravity = {gravity, softening.value_or(0)}};
  double time_scale = 0;
  if (bodies.size() <= kFewBodies) {
    physics.gravity.method.precision = Precision::float64;
    time_scale = shortest_pair_time(bodies, gravity);
  } else {
    const double radius = Extent(bodies.position).radius(0.5);
    physics.gravity.softening =
        softening.value_or(round_down(0.2 * radius / std::cbrt(static_cast<double>(bodies.size()))));
    time_scale = radius / std::sqrt(gravity * total_mass(bodies) / radius);
    const bool all_at_rest = std::ranges::count(bodies.velocity, bodies.velocity[0]) == std::ssize(bodies.velocity);
    if (!all_at_rest) {
      time_scale =
          std::min(time_scale, std::min(radius, 100 * physics.gravity.softening) / Extent(bodies.velocity).radius(0.5));
    }
  }
  if (std::isnormal(time_scale / 100)) physics.dt = round_down(time_scale / 100);
  return physics;
}

}  // namespace virial
