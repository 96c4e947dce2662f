#include "sim/integrate/host_diagnostics.hpp"

namespace virial {

Diagnostics sum_on_host(const Bodies& bodies, const Gravity& gravity) {
  std::vector<std::size_t> sources;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.mass[i] > 0) sources.push_back(i);
  }
  Diagnostics sum;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    double potential = 0;
    for (const std::size_t source : sources) {
      const double distance = std::hypot(norm(bodies.position[source] - bodies.position[i]), gravity.softening);
      if (source != i && distance > 0) potential -= gravity.constant * bodies.mass[source] / distance;
    }
    sum = sum + Diagnostics::of_body(bodies.mass[i], bodies.position[i], bodies.velocity[i], potential);
    if (sources.size() != 1) continue;
    const Vec3 velocity = bodies.velocity[i] - bodies.velocity[sources[0]];
    sum.tracer_kinetic_energy += 0.5 * dot(velocity, velocity);
    sum.tracer_potential_energy += potential;
  }
  return sum;
}

}  // namespace virial
