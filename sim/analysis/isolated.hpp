#pragma once

#include "sim/core/parameters.hpp"

namespace virial {

/// Some of a run's bodies as a system of their own, for the measures that know of no box. In a box they are whole round
/// their densest place, and the gravity is the one that suits comoving lengths and Gadget's velocities.
struct Isolated {
  Isolated(Bodies some, const Gravity& of_run);

  /// For what depends on the true velocities, and not on the peculiar ones.
  [[nodiscard]] Bodies with_hubble_flow() const;

  Bodies bodies;
  Gravity gravity;
  double flow = 0;  ///< Hubble's, for a unit of distance
};

}  // namespace virial
