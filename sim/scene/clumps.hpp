#pragma once

#include <span>
#include <vector>

#include "sim/core/vec3.hpp"

namespace virial {

struct Clump {
  Vec3 centre;
  double median_radius = 0;

  [[nodiscard]] bool holds(const Vec3& place) const { return norm(place - centre) <= 8 * median_radius; }
};

/// Groups of 16 points or more that stand apart from their surroundings and have a median radius under `largest`, from
/// the densest. It looks at every pair.
std::vector<Clump> find_clumps(std::span<const Vec3> points, double largest);

}  // namespace virial
