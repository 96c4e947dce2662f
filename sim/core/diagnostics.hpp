#pragma once

#include <algorithm>

#include "sim/core/vec3.hpp"

namespace virial {

/// Sums over bodies, in the source's units and about its origin.
struct Diagnostics {
  double kinetic_energy = 0;
  double potential_energy = 0;
  Vec3 momentum;
  Vec3 angular_momentum;
  /// Where all gravity comes from one body or from fixed fields: of the others as unit masses, in its rest frame.
  double tracer_kinetic_energy = 0;
  double tracer_potential_energy = 0;
  double thermal_energy = 0;
  double new_star_mass = 0;        ///< of all that gas has made
  double star_formation_rate = 0;  ///< that the gas's present densities call for
  /// In an expanding box, where the energies are the peculiar ones. By Layzer and Irvine's equation, the energy times
  /// the scale factor and what expansion has taken add up to a constant.
  double scale_factor = 0;
  double expansion_loss = 0;

  static constexpr Diagnostics of_body(double mass, const Vec3& position, const Vec3& velocity, double potential) {
    return {0.5 * mass * dot(velocity, velocity), 0.5 * mass * potential, mass * velocity,
            mass * cross(position, velocity)};
  }

  [[nodiscard]] constexpr double energy() const { return kinetic_energy + potential_energy + thermal_energy; }

  /// The energies whose change tells of the integration's error. A lone mass keeps its own whatever the step.
  [[nodiscard]] constexpr Diagnostics telling() const {
    return tracer_potential_energy != 0 ? Diagnostics{tracer_kinetic_energy, tracer_potential_energy} : *this;
  }

  friend constexpr Diagnostics operator+(const Diagnostics& a, const Diagnostics& b) {
    return {a.kinetic_energy + b.kinetic_energy,
            a.potential_energy + b.potential_energy,
            a.momentum + b.momentum,
            a.angular_momentum + b.angular_momentum,
            a.tracer_kinetic_energy + b.tracer_kinetic_energy,
            a.tracer_potential_energy + b.tracer_potential_energy,
            a.thermal_energy + b.thermal_energy,
            a.new_star_mass + b.new_star_mass,
            a.star_formation_rate + b.star_formation_rate};
  }
};

/// The change of energy relative to its start, or to the kinetic energy where the start is zero. In an expanding box it
/// is relative to the greater of the present energies.
inline double energy_error(Diagnostics start, Diagnostics now) {
  if (now.scale_factor > 0) {
    const auto kept = [](const Diagnostics& sums) { return sums.scale_factor * sums.energy() + sums.expansion_loss; };
    const double scale = now.scale_factor * std::max(std::abs(now.potential_energy), now.kinetic_energy);
    return scale > 0 ? (kept(now) - kept(start)) / scale : 0;
  }
  start = start.telling();
  now = now.telling();
  const double scale = start.energy() != 0 ? std::abs(start.energy()) : start.kinetic_energy;
  return scale > 0 ? (now.energy() - start.energy()) / scale : 0;
}

}  // namespace virial
