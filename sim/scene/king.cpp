#include <cmath>
#include <numbers>

#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/scene/models.hpp"
#include "sim/scene/table.hpp"

namespace virial {
namespace {

/// Up to a constant factor, where the potential is `depth` times the square of the velocity scale.
double density(double depth) {
  if (depth <= 0) return 0;
  return std::exp(depth) * std::erf(std::sqrt(depth)) - std::sqrt(4 * depth / std::numbers::pi) * (1 + 2 * depth / 3);
}

/// Out to the tidal radius, where G, the velocity scale and King's radius are 1.
struct KingProfile {
  explicit KingProfile(double central_depth) : radius{0}, mass{0}, depth{central_depth} {
    const double scale = 9 / density(central_depth);
    while (depth.back() > 0) {  // the midpoint rule
      const double r = radius.back();
      const double step = 2e-3 * (0.1 + r);
      const double middle = r + step / 2;
      const double middle_depth = depth.back() - (r > 0 ? step / 2 * mass.back() / (r * r) : 0);
      const double shell = scale * density(middle_depth) * middle * middle * step;
      depth.push_back(depth.back() - step * (mass.back() + shell / 2) / (middle * middle));
      mass.push_back(mass.back() + shell);
      radius.push_back(r + step);
    }
  }

  std::vector<double> radius;
  std::vector<double> mass;
  std::vector<double> depth;
};

/// From v^2 (exp(depth - v^2 / 2) - 1), which stays below both bounds.
double draw_speed(double depth, Random& random) {
  if (depth <= 0) return 0;
  const double bound = std::min(2 * std::exp(depth - 1), 2 * depth * std::expm1(depth));
  while (true) {
    const double speed = std::sqrt(2 * depth) * random.uniform();
    if (bound * random.uniform() <= speed * speed * std::expm1(depth - speed * speed / 2)) return speed;
  }
}

}  // namespace

Bodies make_king(double mass, double half_mass_radius, double central_depth, const Sampling& sampling) {
  const KingProfile profile(central_depth);
  const double length = half_mass_radius / interpolate(profile.mass, profile.radius, profile.mass.back() / 2);
  const double speed = std::sqrt(sampling.gravity * mass / (profile.mass.back() * length));
  Bodies bodies = sampling.start();
  parallel_for(bodies.size(), kLightWork, [&](std::size_t i) {
    Random random(sampling.seed, bodies.place_of(i));
    const double radius = interpolate(profile.mass, profile.radius, profile.mass.back() * random.uniform());
    const double own_speed = speed * draw_speed(interpolate(profile.radius, profile.depth, radius), random);
    bodies.mass[i] = mass / static_cast<double>(sampling.count);
    bodies.position[i] = length * radius * random.direction();
    bodies.velocity[i] = own_speed * random.direction();
  });
  move_to_rest_frame(bodies);
  return bodies;
}

}  // namespace virial
