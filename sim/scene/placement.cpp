#include "sim/scene/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/errors.hpp"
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

namespace {

/// Each gives the second's place and velocity about the first.
std::pair<Vec3, Vec3> on_conic(const Orbit& orbit, double gm) {
  const double e = orbit.eccentricity;
  const double semi_latus_rectum = orbit.pericentre * (1 + e);
  const double cosine = e > 0 ? std::clamp((semi_latus_rectum / orbit.separation - 1) / e, -1.0, 1.0) : -1;
  const double sine = -std::sqrt(1 - cosine * cosine);
  return {semi_latus_rectum / (1 + e * cosine) * Vec3{-sine, cosine, 0},
          std::sqrt(gm / semi_latus_rectum) * Vec3{-e - cosine, -sine, 0}};
}

/// It comes in along the x axis. An orbit that does not reach the separation starts where it turns.
std::pair<Vec3, Vec3> before_impact(const Impact& impact, double gm, double contact, double separation) {
  if (separation < contact)
    throw Error(fmt::format("separation: the two touch at {:.4g}, and cannot start nearer than that", contact));
  const double speed = impact.speed * std::sqrt(2 * gm / contact);
  const double spin = contact * speed * std::sin(impact.angle * std::numbers::pi / 180);
  const double binding = 2 * gm / contact - speed * speed;
  if (binding > 0)
    separation = std::min(separation, (gm + std::sqrt(std::max(0.0, gm * gm - binding * spin * spin))) / binding);
  const double across = spin / separation;
  return {{separation, 0, 0}, {-std::sqrt(std::max(0.0, 2 * gm / separation - binding - across * across)), across, 0}};
}

}  // namespace

void put_on_orbit(const Orbit& orbit, double gravity, std::array<double, 2> masses, double contact, Placement& first,
                  Placement& second) {
  const double total = masses[0] + masses[1];
  const auto [offset, velocity] = orbit.impact ? before_impact(*orbit.impact, gravity * total, contact,
                                                               orbit.separation > 0 ? orbit.separation : 2 * contact)
                                               : on_conic(orbit, gravity * total);
  first.position += -masses[1] / total * offset;
  first.velocity += -masses[1] / total * velocity;
  second.position += masses[0] / total * offset;
  second.velocity += masses[0] / total * velocity;
}

}  // namespace virial
