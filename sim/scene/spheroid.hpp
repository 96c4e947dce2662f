#pragma once

#include <utility>
#include <vector>

#include "sim/core/random.hpp"
#include "sim/modules/fields/field_values.hpp"
#include "sim/scene/models.hpp"

namespace virial {

/// The softened potential of a galaxy's mass and of the fixed fields, averaged over spheres, as a positive depth on a
/// logarithmic grid.
struct SphericalPotential {
  SphericalPotential(const Galaxy& galaxy, const Sampling& sampling);

  FieldSampler fixed;
  std::vector<double> radius;
  std::vector<double> depth;
  std::vector<double> spheroids_frequency2;  ///< (v / r)^2 of circular orbits, from the bulge and halo alone
};

/// Draws bodies of a spheroid from the isotropic distribution function that holds it up in a well.
class SpheroidSampler {
 public:
  SpheroidSampler(const Spheroid& spheroid, const SphericalPotential& well);

  /// A position and a velocity.
  [[nodiscard]] std::pair<Vec3, Vec3> draw(Random& random) const;

 private:
  const SphericalPotential& well_;
  std::vector<double> enclosed_share_;
  /// At each radius, the share of bodies that are slower than each of a list of speeds, held as cubes.
  std::vector<std::vector<double>> speed_shares_;
  std::vector<std::vector<double>> speed_cubes_;
};

}  // namespace virial
