// Measures of a cluster of single stars.
#pragma once

#include "sim/core/bodies.hpp"

namespace virial {

struct ClusterState {
  /// Casertano and Hut's (1985), from each star's sixth neighbour and weighted by the square of that density.
  double core_radius = 0;
  /// Pairs that are bound by more than kT, which is two thirds of a star's mean kinetic energy in equilibrium.
  std::size_t hard_binaries = 0;
  /// Stars beyond five half-mass radii, and faster than the escape speed there.
  std::size_t escapers = 0;
};

ClusterState measure_cluster(const Bodies& bodies, double gravity);

}  // namespace virial
