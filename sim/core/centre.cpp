#include "sim/core/centre.hpp"

#include <algorithm>

#include "sim/core/extent.hpp"

namespace virial {

Centre find_centre(const Bodies& bodies) {
  if (bodies.size() <= kFewBodies) return {global_centre_of_mass(bodies), global_centre_of_mass_velocity(bodies)};
  const auto weight_of = weights_of(bodies);
  const std::size_t enough = std::max(kFewBodies, bodies.size() / 10);
  Centre centre{Extent(bodies.position).centre(), global_centre_of_mass_velocity(bodies)};
  std::vector<std::pair<double, std::size_t>> near(bodies.size());
  for (std::size_t i = 0; i < near.size(); ++i) near[i].second = i;
  std::size_t count = bodies.size();
  for (int settling = 0; settling < 8; settling += count == enough ? 1 : 0) {
    count = std::max(enough, count * 4 / 5);
    for (auto& [distance2, i] : near)
      distance2 = dot(bodies.position[i] - centre.position, bodies.position[i] - centre.position);
    std::ranges::nth_element(near, near.begin() + static_cast<std::ptrdiff_t>(count));
    Centre sum;
    double total = 0;
    for (const auto& [distance2, i] : std::span(near).first(count)) {
      const double weight = weight_of(i) * (1 - distance2 / near[count].first);
      sum = {sum.position + weight * (bodies.position[i] - centre.position),
             sum.velocity + weight * bodies.velocity[i]};
      total += weight;
    }
    if (!(total > 0)) break;
    centre = {centre.position + sum.position / total, sum.velocity / total};
  }
  return centre;
}

}  // namespace virial
