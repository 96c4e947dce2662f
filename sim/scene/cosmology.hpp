// A box of a universe, in Mpc/h, km/s and 1e10 solar masses/h.
#pragma once

#include <string>
#include <vector>

#include "sim/core/cosmos.hpp"
#include "sim/scene/models.hpp"

namespace virial {

/// Planck 2018's by default.
struct Cosmology {
  double box = 100;
  double matter = 0.3111;
  double lambda = 0.6889;
  double baryons = 0.049;
  double hubble = 0.6766;  ///< h
  double tilt = 0.9665;
  double sigma8 = 0.8102;
  double redshift = 49;  ///< at the start
  double warm_mass = 0;  ///< of a thermal relic, in keV; zero for cold dark matter
  std::string spectrum;  ///< a table, in place of Eisenstein and Hu's formula
  bool has_gas = false;  ///< half of the bodies, with the baryons' part of the mass

  [[nodiscard]] Cosmos cosmos() const { return {100, matter, lambda}; }

  bool operator==(const Cosmology&) const = default;
};

/// Of today's perturbations by linear theory, scaled to sigma8 before warm dark matter takes its part.
class LinearSpectrum {
 public:
  explicit LinearSpectrum(const Cosmology& cosmology);

  /// In (Mpc/h)^3, for k in h/Mpc.
  [[nodiscard]] double operator()(double k) const;

 private:
  std::vector<double> log_k_;
  std::vector<double> log_power_;
  double free_streaming_ = 0;
};

/// The side of the cube that is nearest to `count`.
int cube_side(std::size_t count);

/// A cubic lattice, displaced to second order. A seed gives each wave the same perturbation at any count. Gas has
/// a lattice of its own, between the dark matter's, and comes after that.
Bodies make_universe(const Cosmology& cosmology, const Sampling& sampling);

}  // namespace virial
