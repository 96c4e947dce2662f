#include "sim/core/extent.hpp"

#include <algorithm>
#include <numeric>

namespace virial {

Extent::Extent(std::span<const Vec3> points) {
  if (points.empty()) return;
  const std::size_t count = std::min(points.size(), kMostSamples);
  std::vector<Vec3> sample(count);
  for (std::size_t i = 0; i < count; ++i) sample[i] = points[i * points.size() / count];

  for (int axis = 0; axis < 3; ++axis) {
    const auto ranked = [&](std::size_t rank) {
      std::ranges::nth_element(sample, sample.begin() + static_cast<std::ptrdiff_t>(rank), {},
                               [axis](const Vec3& point) { return point[axis]; });
      return sample[rank][axis];
    };
    centre_[axis] = std::midpoint(ranked(count / 4), ranked(count - 1 - count / 4));
  }
  for (const Vec3& point : sample) {
    if (point != centre_) sorted_distances_.push_back(norm(point - centre_));
  }
  std::ranges::sort(sorted_distances_);
}

double Extent::radius(double share) const {
  if (sorted_distances_.empty()) return 1;
  const auto rank = static_cast<std::size_t>(share * static_cast<double>(sorted_distances_.size()));
  return sorted_distances_[std::min(rank, sorted_distances_.size() - 1)];
}

}  // namespace virial
