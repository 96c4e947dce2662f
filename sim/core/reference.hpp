// The plain float64 loop that solvers are measured against, for accuracy and for speed.
#pragma once

#include <span>

#include "sim/core/bodies.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

inline bool uses_own_softenings(const Bodies& bodies, const Gravity& gravity) {
  return gravity.method.own_softening && bodies.has_softenings();
}

/// The square of the softening between two bodies (Saitoh and Makino 2012).
inline double softening2_between(const Gravity& gravity, const Bodies& some, std::size_t a, const Bodies& others,
                                 std::size_t b) {
  if (!uses_own_softenings(some, gravity)) return gravity.softening * gravity.softening;
  return (some.softening[a] * some.softening[a] + others.softening[b] * others.softening[b]) / 2;
}
inline double softening2_between(const Bodies& bodies, const Gravity& gravity, std::size_t a, std::size_t b) {
  return softening2_between(gravity, bodies, a, bodies, b);
}

/// Percentiles of |a - exact| / |exact|.
struct ForceErrors {
  double median = 0;
  double p99 = 0;
};

/// Compares up to `samples` bodies, spread evenly over the list, with direct sums.
ForceErrors measure_errors(const Bodies& bodies, const Gravity& gravity, std::span<const Vec3> accelerations,
                           std::size_t samples);

/// Interactions a second of a scalar loop on one thread, in the given precision.
double measure_scalar_rate(const Bodies& bodies, const Gravity& gravity);

}  // namespace virial
