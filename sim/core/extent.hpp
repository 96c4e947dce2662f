#pragma once

#include <span>
#include <vector>

#include "sim/core/vec3.hpp"

namespace virial {

/// Where most of a set of points lies. Percentiles of a bounded sample, so outliers do not count and large sets are
/// cheap.
class Extent {
 public:
  static constexpr std::size_t kMostSamples =
      16381;  // a prime, so that the sample does not fall in step with a lattice

  explicit Extent(std::span<const Vec3> points);

  /// Midway between the quartiles along each axis, which also falls between two like clumps.
  [[nodiscard]] const Vec3& centre() const { return centre_; }

  /// The distance from the centre within which this share of the points lies. Never zero.
  [[nodiscard]] double radius(double share) const;

 private:
  Vec3 centre_;
  std::vector<double> sorted_distances_;  // without zeros
};

}  // namespace virial
