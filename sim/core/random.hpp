#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "sim/core/vec3.hpp"

namespace virial {

/// SplitMix64 (Steele, Lea and Flood 2014). With one stream a body, results do not depend on the thread count,
/// and unlike <random>'s distributions they do not depend on the standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed + kIncrement) + stream)) {}

  std::uint64_t bits() { return mix(state_ += kIncrement); }

  /// In the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double angle() { return 2 * std::numbers::pi * uniform(); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(angle());
  }

  Vec3 direction() {
    const double z = uniform(-1, 1);
    const double azimuth = angle();
    const double radius = std::sqrt(1 - z * z);
    return {radius * std::cos(azimuth), radius * std::sin(azimuth), z};
  }

 private:
  static constexpr std::uint64_t kIncrement = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace virial
