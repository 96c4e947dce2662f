#pragma once

#include <algorithm>
#include <utility>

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
  /// What friction, bars, mergers and radiation have added to the energy, and to the tracers', since some earlier time.
  double work = 0;
  double tracer_work = 0;

  static constexpr Diagnostics of_body(double mass, const Vec3& position, const Vec3& velocity, double potential) {
    return {0.5 * mass * dot(velocity, velocity), 0.5 * mass * potential, mass * velocity,
            mass * cross(position, velocity)};
  }

  [[nodiscard]] constexpr double energy() const { return kinetic_energy + potential_energy + thermal_energy; }

  [[nodiscard]] constexpr bool has_tracer_energy() const { return tracer_potential_energy != 0; }
  [[nodiscard]] constexpr Diagnostics of_tracers() const {
    return {.kinetic_energy = tracer_kinetic_energy, .potential_energy = tracer_potential_energy, .work = tracer_work};
  }
  /// What an exact integration would keep.
  [[nodiscard]] constexpr double balance() const {
    return scale_factor > 0 ? scale_factor * energy() + expansion_loss : energy() - work;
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
            a.star_formation_rate + b.star_formation_rate,
            0,
            0,
            a.work + b.work,
            a.tracer_work + b.tracer_work};
  }
};

/// What has been added to a run's energy, as in Diagnostics.
struct Ledger {
  double expansion_loss = 0;
  double work = 0;
  double tracer_work = 0;
};

/// The energies whose change tells of the integration's error. A lone mass keeps its own whatever the step.
inline std::pair<Diagnostics, Diagnostics> telling(const Diagnostics& start, const Diagnostics& now) {
  if (start.has_tracer_energy() && now.has_tracer_energy()) return {start.of_tracers(), now.of_tracers()};
  return {start, now};
}

/// The change of energy that no work explains, relative to its start, or to the kinetic energy where the start is zero.
/// In an expanding box it is relative to the greater of the present energies.
inline double energy_error(const Diagnostics& first, const Diagnostics& last) {
  const auto [start, now] = telling(first, last);
  const double scale = now.scale_factor > 0
                           ? now.scale_factor * std::max(std::abs(now.potential_energy), now.kinetic_energy)
                       : start.energy() != 0 ? std::abs(start.energy())
                                             : start.kinetic_energy;
  return scale > 0 ? (now.balance() - start.balance()) / scale : 0;
}

}  // namespace virial
