#include "sim/scene/clumps.hpp"

#include <algorithm>
#include <numeric>

#include "sim/core/parallel.hpp"

namespace virial {
namespace {

constexpr std::size_t kFewestInClump = 16;

std::vector<double> distances_from(const Vec3& centre, std::span<const Vec3> points) {
  std::vector<double> distances(points.size());
  std::ranges::transform(points, distances.begin(), [&](const Vec3& point) { return norm(point - centre); });
  return distances;
}

/// The points that have half a clump within this distance, from the densest.
std::vector<std::size_t> densest_of(std::span<const Vec3> points, double distance) {
  std::vector<double> radii(points.size());
  parallel_for(points.size(), 64, [&](std::size_t i) {
    std::vector<double> distances = distances_from(points[i], points);
    std::ranges::nth_element(distances, distances.begin() + kFewestInClump / 2);
    radii[i] = distances[kFewestInClump / 2];
  });
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t i) { return radii[i] == 0 || radii[i] >= distance; });
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return radii[i]; });
  return order;
}

/// It ends where twice the distance adds at most a quarter to its count.
Clump clump_about(const Vec3& centre, std::span<const Vec3> points) {
  std::vector<double> distances = distances_from(centre, points);
  std::ranges::sort(distances);
  for (std::size_t inner = kFewestInClump;; ++inner) {
    const auto outer =
        static_cast<std::size_t>(std::ranges::upper_bound(distances, 2 * distances[inner - 1]) - distances.begin());
    if (4 * outer <= 5 * inner) return {centre, distances[outer / 2]};
  }
}

}  // namespace

std::vector<Clump> find_clumps(std::span<const Vec3> points, double largest) {
  std::vector<Clump> clumps;
  if (points.size() < kFewestInClump) return clumps;
  for (const std::size_t i : densest_of(points, largest)) {
    if (std::ranges::any_of(clumps, [&](const Clump& known) { return known.holds(points[i]); })) continue;
    if (const Clump clump = clump_about(points[i], points); clump.median_radius < largest) clumps.push_back(clump);
  }
  return clumps;
}

}  // namespace virial
