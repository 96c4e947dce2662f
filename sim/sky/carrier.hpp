#pragma once

#include "sim/integrate/planets/corrections.inl"
#include "sim/sky/solar_system.hpp"

namespace virial {

/// Takes small bodies from one date to another, among the planets. Each step is a drift along the conic about the Sun,
/// between kicks with Simpson's weights (SBAB2 of Laskar and Robutel 2001). Each body has its own steps.
class Carrier {
 public:
  /// It serves dates between these. Where they leave the ephemeris, a body keeps to its conic.
  Carrier(double first, double last);

  /// The position and velocity are about the Sun. Returns false if the body strikes it, or needs too many steps.
  bool carry(Vec3& position, Vec3& velocity, double from, double to) const;

  [[nodiscard]] const Ephemeris& ephemeris() const { return ephemeris_; }

 private:
  struct Perturbation {
    kernels::Vector acceleration;
    double rate2 = 0;  ///< the square of the inverse of the longest step
  };

  /// The others as seen from the Sun.
  struct Planets {
    std::array<kernels::Phase, kEphemerisNames.size()> phases;
    kernels::Vector recoil;  ///< minus the Sun's acceleration
  };

  [[nodiscard]] Planets planets_at(double days) const;
  [[nodiscard]] Perturbation perturbation(const kernels::Phase& body, const Planets& planets) const;
  [[nodiscard]] Perturbation perturbation(const kernels::Phase& body, double days) const;
  bool take_steps(kernels::Phase& body, double days, double end) const;

  Ephemeris ephemeris_;
  double first_node_;  // days from J2000
  std::vector<Planets> nodes_;
  double per_light_speed_ = 1 / solar_units().physical().light_speed;
  std::array<kernels::Oblateness, kEphemerisNames.size()> oblateness_{};
};

}  // namespace virial
