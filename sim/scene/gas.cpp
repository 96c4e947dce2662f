#include "sim/scene/gas.hpp"

#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/errors.hpp"
#include "sim/core/random.hpp"

namespace virial {
namespace {

std::optional<double> energy_of(const Warmth& warmth, const Units& units) {
  if (!warmth.kelvin) return warmth.energy;
  if (!units.energy_per_kelvin())
    throw Error("a temperature needs known units of length and time; give an internal_energy");
  return *warmth.kelvin * units.energy_per_kelvin().value_or(0);
}

}  // namespace

Bodies make_cloud(double mass, double radius, double slope, const Sampling& sampling) {
  const std::size_t count = sampling.count;
  // Off the lattice's axes, so that few points are equally far, and its shells do not show.
  Random random(sampling.seed);
  const Vec3 shift{random.uniform(0.1, 0.4), random.uniform(0.1, 0.4), random.uniform(0.1, 0.4)};
  const double reach = std::cbrt(0.75 * static_cast<double>(count) / std::numbers::pi) + 2;
  const int side = static_cast<int>(reach) + 1;
  std::vector<Vec3> points;
  for (int x = -side; x <= side; ++x) {
    for (int y = -side; y <= side; ++y) {
      for (int z = -side; z <= side; ++z) {
        if (const Vec3 point = Vec3{1.0 * x, 1.0 * y, 1.0 * z} + shift; norm(point) < reach) points.push_back(point);
      }
    }
  }
  tbb::parallel_sort(points, [](const Vec3& a, const Vec3& b) {
    return std::tuple(dot(a, a), a.x, a.y, a.z) < std::tuple(dot(b, b), b.x, b.y, b.z);
  });
  Bodies bodies;
  bodies.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double distance = norm(points[i]);
    bodies.type[i] = BodyType::gas;
    bodies.mass[i] = mass / static_cast<double>(count);
    bodies.position[i] = radius * std::pow(distance / (reach - 2), 3 / (3 - slope)) / distance * points[i];
  }
  return bodies;
}

Warmth warmth_of(const Component& part, const Description& scene) {
  if (part.warmth != Warmth()) return part.warmth;
  return scene.warmth == Warmth() && part.has_gas_disc() ? Warmth{.kelvin = StarFormation().temperature} : scene.warmth;
}

double gas_support(const Component& part, const Description& scene, const Units& units, double gamma) {
  return part.has_gas_disc() ? (gamma - 1) * energy_of(warmth_of(part, scene), units).value_or(0) : 0;
}

void complete_gas(Bodies& bodies, const Warmth& warmth, const Units& units) {
  const std::optional<double> energy = energy_of(warmth, units);
  const bool is_typed = std::ranges::count(bodies.type, BodyType::gas) > 0;
  if (energy && is_typed) bodies.gas.resize(bodies.size());
  for (std::size_t i = 0; i < bodies.gas.size(); ++i) {
    GasState& gas = bodies.gas[i];
    if (!is_typed && gas.energy != GasState().energy) bodies.type[i] = BodyType::gas;
    if (bodies.type[i] != BodyType::gas || bodies.mass[i] == 0) {
      gas = bodies.type[i] == BodyType::star && is_finite(gas.birth) ? GasState{.birth = gas.birth} : GasState();
    } else if (!(gas.energy >= 0 && is_finite(gas.energy))) {
      gas = {energy.value_or(GasState().energy)};
    }
    gas.energy += 0.0;  // kernels go by the sign's bit
  }
}

}  // namespace virial
