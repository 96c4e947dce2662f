#include <algorithm>
#include <numbers>

#include "sim/analysis/structure.hpp"
#include "sim/analysis/web.hpp"

namespace virial {
namespace {

/// From the square of the greatest circular speed over that at the edge (Prada et al. 2012).
double concentration_for(double ratio) {
  constexpr double kPeak = 2.1626;  // scale radii
  const auto speed2 = [](double x) { return (std::log1p(x) - x / (1 + x)) / x; };
  double low = kPeak;
  double high = 1e4;
  while (high > 1.0001 * low) {
    const double middle = std::sqrt(low * high);
    (speed2(kPeak) / speed2(middle) < ratio ? low : high) = middle;
  }
  return low;
}

}  // namespace

Overdensity find_overdensity(const Bodies& bodies, double critical_density) {
  constexpr std::size_t kLeastForProfile = 100;
  constexpr std::size_t kLeastForSpeed = 10;
  const Vec3 centre = find_centre(bodies).position;
  std::vector<std::pair<double, double>> shells(bodies.size());
  for (std::size_t i = 0; i < shells.size(); ++i) shells[i] = {norm(bodies.position[i] - centre), bodies.mass[i]};
  std::ranges::sort(shells);
  Overdensity sphere{.concentration = NAN};
  double mass = 0;
  double fastest2 = 0;
  for (std::size_t i = 0; i < shells.size(); ++i) {
    mass += shells[i].second;
    const double radius = std::cbrt(mass / (4 * std::numbers::pi / 3 * 200 * critical_density));
    if (i >= kLeastForSpeed) fastest2 = std::max(fastest2, mass / shells[i].first);
    if (shells[i].first > radius) continue;
    sphere = {mass, radius, i + 1 >= kLeastForProfile ? fastest2 / (mass / radius) : NAN};
  }
  if (!std::isnan(sphere.concentration)) sphere.concentration = concentration_for(sphere.concentration);
  return sphere;
}

}  // namespace virial
