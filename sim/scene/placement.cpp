#include "sim/scene/placement.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/parallel.hpp"

namespace virial {

void place(Bodies& bodies, const Placement& placement) {
  if (placement == Placement()) return;
  const Axes rotate(placement.inclination, placement.node);
  parallel_for(bodies.size(), kLightWork, [&](std::size_t i) {
    bodies.position[i] = placement.position + rotate(bodies.position[i]);
    bodies.velocity[i] = placement.velocity + rotate(bodies.velocity[i]);
  });
  for (auto& [body, globe] : bodies.globes) globe.figure.pole = rotate(globe.figure.pole);
}

void put_on_orbit(const Orbit& orbit, double gravity, std::array<double, 2> masses, Placement& first,
                  Placement& second) {
  const double total = masses[0] + masses[1];
  const double e = orbit.eccentricity;
  const double semi_latus_rectum = orbit.pericentre * (1 + e);
  const double cosine = e > 0 ? std::clamp((semi_latus_rectum / orbit.separation - 1) / e, -1.0, 1.0) : -1;
  const double sine = -std::sqrt(1 - cosine * cosine);
  const Vec3 offset = semi_latus_rectum / (1 + e * cosine) * Vec3{-sine, cosine, 0};
  const Vec3 velocity = std::sqrt(gravity * total / semi_latus_rectum) * Vec3{-e - cosine, -sine, 0};
  first.position += -masses[1] / total * offset;
  first.velocity += -masses[1] / total * velocity;
  second.position += masses[0] / total * offset;
  second.velocity += masses[0] / total * velocity;
}

}  // namespace virial
