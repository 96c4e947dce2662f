#include <numbers>

#include "common/errors.hpp"
#include "sim/scene/models.hpp"
#include "sim/scene/shells.hpp"
#include "sim/settings/refusals.hpp"

namespace virial {

Bodies make_polytrope(double mass, double radius, double index, const Sampling& sampling) {
  if (sampling.ranks.are_several()) refuse(Refused::gas_on_ranks);
  // Lane and Emden's equation. Until it is scaled, a stratum's energy is their theta.
  constexpr double kStep = 1e-3;
  Layer star{{0, 0, 1, 1}};
  while (star.back().energy > 0) {
    const Stratum last = star.back();
    const double middle = last.radius + kStep / 2;
    const double theta = last.energy - kStep / 2 * last.mass / (middle * middle);
    const double gain = kStep * middle * middle * std::pow(std::max(theta, 1e-9), index);
    const double next = last.energy - kStep * (last.mass + gain / 2) / (middle * middle);
    star.push_back({last.radius + kStep, last.mass + gain, std::pow(std::max(next, 0.0), index), std::max(next, 0.0)});
  }
  const Stratum edge = star.back();
  const double length = radius / edge.radius;
  for (Stratum& stratum : star) {
    stratum = {length * stratum.radius, mass / edge.mass * stratum.mass,
               mass / edge.mass / (4 * std::numbers::pi * std::pow(length, 3)) * stratum.density,
               sampling.gravity * mass / edge.mass / length / (index + 1) / (sampling.gamma - 1) * stratum.energy};
  }
  Bodies bodies;
  fill_layer(bodies, star, sampling.count, kAnchorShare * mass, sampling.seed);
  move_to_rest_frame(bodies);
  forget_densities(bodies);
  return bodies;
}

}  // namespace virial
