#pragma once

#include <array>

#include "sim/physics/physics.inl"

namespace virial {

/// How gravity is split between the mesh and the tree; see sim/physics/cut.inl. Lengths are in cells of the mesh.
struct ForceSplit {
  /// With the shortest cutoff that there is from `least` on.
  static ForceSplit with_cutoff(double least);

  /// For kernels, in whose units the cutoff has this `length`.
  [[nodiscard]] kernels::Cut cut(double length) const;
  /// Minus the mesh's part of the potential of a unit mass.
  [[nodiscard]] double long_range(double distance2) const;
  /// The Plummer softening with the same force at short distances.
  [[nodiscard]] double smoothing() const;

  double cutoff;
  std::array<double, 6> factors;  ///< of the powers of t
};

}  // namespace virial
