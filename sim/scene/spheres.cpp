#include <cmath>

#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/scene/models.hpp"

namespace virial {
namespace {

/// A speed as a share q of the escape speed, from q^2 (1 - q^2)^3.5, which stays below 0.1.
double draw_speed_share(Random& random) {
  while (true) {
    const double q = random.uniform();
    const double rest = 1 - q * q;
    if (0.1 * random.uniform() < q * q * rest * rest * rest * std::sqrt(rest)) return q;
  }
}

}  // namespace

Bodies make_plummer(double mass, double scale_radius, const Sampling& sampling) {
  Bodies bodies = sampling.start();
  parallel_for(bodies.size(), kLightWork, [&](std::size_t i) {
    Random random(sampling.seed, bodies.place_of(i));
    const double root = std::cbrt(0.999 * random.uniform());
    const double radius = scale_radius * root / std::sqrt(1 - root * root);
    const double escape_speed = std::sqrt(2 * sampling.gravity * mass / std::hypot(radius, scale_radius));
    const double speed = escape_speed * draw_speed_share(random);
    bodies.mass[i] = mass / static_cast<double>(sampling.count);
    bodies.position[i] = radius * random.direction();
    bodies.velocity[i] = speed * random.direction();
  });
  move_to_rest_frame(bodies);
  return bodies;
}

Bodies make_uniform_sphere(double mass, double radius, const Sampling& sampling) {
  const double dispersion = std::sqrt(sampling.gravity * mass / (5 * radius));  // from W = -3 G M^2 / 5 R
  Bodies bodies = sampling.start();
  parallel_for(bodies.size(), kLightWork, [&](std::size_t i) {
    Random random(sampling.seed, bodies.place_of(i));
    const double distance = radius * std::cbrt(random.uniform());
    bodies.mass[i] = mass / static_cast<double>(sampling.count);
    bodies.position[i] = distance * random.direction();
    bodies.velocity[i] = dispersion * Vec3{random.normal(), random.normal(), random.normal()};
  });
  move_to_rest_frame(bodies);
  return bodies;
}

}  // namespace virial
