#pragma once

#include "sim/core/vec3.hpp"

namespace virial {

/// Sums over bodies, in the source's units and about its origin.
struct Diagnostics {
  double kinetic_energy = 0;
  double potential_energy = 0;
  Vec3 momentum;
  Vec3 angular_momentum;

  static constexpr Diagnostics of_body(double mass, const Vec3& position, const Vec3& velocity, double potential) {
    return {0.5 * mass * dot(velocity, velocity), 0.5 * mass * potential, mass * velocity,
            mass * cross(position, velocity)};
  }

  [[nodiscard]] constexpr double energy() const { return kinetic_energy + potential_energy; }

  friend constexpr Diagnostics operator+(const Diagnostics& a, const Diagnostics& b) {
    return {a.kinetic_energy + b.kinetic_energy, a.potential_energy + b.potential_energy, a.momentum + b.momentum,
            a.angular_momentum + b.angular_momentum};
  }
};

/// The change of energy relative to its start, or to the kinetic energy where the start is zero.
inline double energy_error(const Diagnostics& start, const Diagnostics& now) {
  const double scale = start.energy() != 0 ? std::abs(start.energy()) : start.kinetic_energy;
  return scale > 0 ? (now.energy() - start.energy()) / scale : 0;
}

}  // namespace virial
