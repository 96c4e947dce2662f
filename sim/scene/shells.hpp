// Fills a sphere in hydrostatic balance with bodies of SPH, in shells of even spacing (Kegerreis et al. 2019).
#pragma once

#include "sim/core/bodies.hpp"

namespace virial {

/// A thin slice of the sphere, with the values at its outer edge.
struct Stratum {
  double radius = 0;
  double mass = 0;  ///< all within
  double density = 0;
  double energy = 0;
};

/// Of one material, from its bottom to its top.
using Layer = std::vector<Stratum>;

/// Where `key` has this value, which must rise through the layer.
Stratum stratum_at(const Layer& layer, double Stratum::*key, double value);

/// Adds `count` bodies of gas with nearly equal masses, and their energies and densities. A shell sits at the mass
/// `anchor` if the layer has room for that.
void fill_layer(Bodies& bodies, const Layer& layer, std::size_t count, double anchor, std::uint64_t seed);

/// Where a radius that is quoted for a body usually lies, as a share of its mass. With a shell there, that radius is
/// right even if shells are thick.
inline constexpr double kAnchorShare = 0.8;

}  // namespace virial
