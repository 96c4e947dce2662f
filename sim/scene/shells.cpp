#include "sim/scene/shells.hpp"

#include <algorithm>
#include <numbers>

#include "sim/core/axes.hpp"
#include "sim/core/random.hpp"
#include "sim/scene/apportion.hpp"

namespace virial {
namespace {

using std::numbers::pi;

/// The layer with its radii counted in the bodies' spacings from its bottom.
Layer in_spacings(const Layer& layer, double body_mass) {
  Layer counted = layer;
  counted[0].radius = 0;
  for (std::size_t i = 1; i < layer.size(); ++i)
    counted[i].radius =
        counted[i - 1].radius + (layer[i].radius - layer[i - 1].radius) * std::cbrt(layer[i].density / body_mass);
  return counted;
}

/// The masses within the shells' edges.
std::vector<double> edges_of(const Layer& layer, std::size_t count, double anchor) {
  const Layer counted = in_spacings(layer, (layer.back().mass - layer[0].mass) / static_cast<double>(count));
  const double depth = counted.back().radius;
  const double middle = stratum_at(counted, &Stratum::mass, anchor).radius;
  const bool is_anchored = middle > 1.2 && depth - middle > 1.2;
  std::vector<double> edges{layer[0].mass};
  const auto divide = [&](double from, double to) {
    const int shells = std::max(1, static_cast<int>(std::lround(to - from)));
    for (int i = 1; i <= shells; ++i)
      edges.push_back(stratum_at(counted, &Stratum::radius, std::lerp(from, to, 1.0 * i / shells)).mass);
  };
  if (is_anchored) {
    const double half = (depth - middle) / (2 * std::floor(depth - middle) + 1);
    divide(0, middle - half);
    for (double edge = middle + half; edge < depth + half; edge += 2 * half)
      edges.push_back(stratum_at(counted, &Stratum::radius, edge).mass);
  } else {
    divide(0, depth);
  }
  edges.back() = layer.back().mass;
  return edges;
}

}  // namespace

Stratum stratum_at(const Layer& layer, double Stratum::*key, double value) {
  const auto above = std::ranges::lower_bound(layer.begin() + 1, layer.end() - 1, value, {}, key);
  const Stratum& below = *std::prev(above);
  const double share = std::clamp((value - below.*key) / ((*above).*key - below.*key), 0.0, 1.0);
  const auto between = [&](double Stratum::*what) { return std::lerp(below.*what, (*above).*what, share); };
  return {between(&Stratum::radius), between(&Stratum::mass), between(&Stratum::density), between(&Stratum::energy)};
}

void fill_layer(Bodies& bodies, const Layer& layer, std::size_t count, double anchor, std::uint64_t seed) {
  const std::vector<double> edges = edges_of(layer, count, anchor);
  std::vector<double> masses(edges.size() - 1);
  for (std::size_t shell = 0; shell < masses.size(); ++shell) masses[shell] = edges[shell + 1] - edges[shell];
  const std::vector<std::size_t> counts = apportion(count, masses);
  std::size_t body = bodies.size();
  bodies.resize(body + count);
  bodies.gas.resize(bodies.size());
  Random random(seed, body);
  for (std::size_t shell = 0; shell < masses.size(); ++shell) {
    const Stratum at = stratum_at(layer, &Stratum::mass, edges[shell] + masses[shell] / 2);
    const auto members = static_cast<double>(counts[shell]);
    const double tilt = std::acos(random.uniform(-1, 1)) * 180 / pi;
    const Axes turned(tilt, random.uniform(0, 360));
    const double start = random.angle();
    for (std::size_t k = 0; k < counts[shell]; ++k, ++body) {
      // Fibonacci's spiral.
      const double z = 1 - (2 * static_cast<double>(k) + 1) / members;
      const double angle = start + 2 * pi * std::numbers::phi * static_cast<double>(k);
      const double ring = std::sqrt(1 - z * z);
      bodies.type[body] = BodyType::gas;
      bodies.mass[body] = masses[shell] / members;
      bodies.position[body] = at.radius * turned({ring * std::cos(angle), ring * std::sin(angle), z});
      bodies.gas[body] = {.energy = at.energy, .density = at.density};
    }
  }
}

}  // namespace virial
