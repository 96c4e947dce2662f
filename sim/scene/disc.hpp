#pragma once

#include <utility>
#include <vector>

#include "sim/core/random.hpp"
#include "sim/scene/spheroid.hpp"

namespace virial {

/// Draws bodies of a disc, with velocities from the Jeans equations in the epicyclic approximation (Hernquist 1993).
class DiscSampler {
 public:
  /// `disc` is one of the galaxy's.
  DiscSampler(const Disc& disc, const Galaxy& galaxy, const SphericalPotential& well, double gravity, double softening);
  /// The galaxy's isothermal gas, without random motion. At each radius it is as high as its pressure can hold it.
  static DiscSampler of_gas(const Galaxy& galaxy, const SphericalPotential& well, const Sampling& sampling);

  /// A position and a velocity.
  [[nodiscard]] std::pair<Vec3, Vec3> draw(Random& random) const;

 private:
  explicit DiscSampler(const Disc& disc);

  std::vector<double> radius_;
  std::vector<double> enclosed_share_;
  std::vector<double> scale_height_;
  std::vector<double> rotation_;
  std::vector<double> radial_dispersion_;
  std::vector<double> azimuthal_dispersion_;
  std::vector<double> vertical_dispersion_;
};

}  // namespace virial
