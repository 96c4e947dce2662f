#pragma once

#include <complex>
#include <vector>

#include "sim/core/bodies.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// Periodic gravity in float64 (Ewald 1921), to about 1e-6 of a pair's acceleration at half the box. It shares nothing
/// with the solver. Only the nearest image is softened.
class EwaldSum {
 public:
  /// Both must outlive it.
  EwaldSum(const Bodies& bodies, const Gravity& gravity);

  [[nodiscard]] Vec3 acceleration_of(const Bodies& targets, std::size_t body) const;

 private:
  const Bodies& bodies_;
  const Gravity& gravity_;
  std::vector<std::complex<double>> waves_;  // of the mass
};

}  // namespace virial
