#include "sim/scene/gas.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/errors.hpp"
#include "sim/core/periodic.hpp"
#include "sim/core/random.hpp"
#include "sim/core/shares.hpp"
#include "sim/devices.hpp"
#include "sim/integrate/simulation.hpp"

namespace virial {
namespace {

std::optional<double> energy_of(const Warmth& warmth, const Thermometer& thermometer) {
  if (!warmth.kelvin) return warmth.energy;
  if (thermometer.per_kelvin == 0)
    throw Error("a temperature needs known units of length and time; give an internal_energy");
  return thermometer.energy_at(*warmth.kelvin);
}

/// Gadget's entropy is the pressure over the physical density to the power gamma.
void energies_from_entropies(BodyFile& file, double gamma) {
  std::vector<std::size_t> members;
  for (std::size_t i = 0; i < file.bodies.size(); ++i) {
    if (file.bodies.gas[i].energy >= 0 && is_finite(file.bodies.gas[i].energy) && file.bodies.mass[i] > 0)
      members.push_back(i);
  }
  if (members.empty()) return;
  Bodies gas = select(file.bodies, members);
  Physics physics{.gravity = {.constant = 0, .method = {.gas = GasModel::adiabatic}}, .integrator = Integrator::block};
  if (file.scale_factor > 0 && file.box > 0) {
    physics.gravity.method.boundary = Boundary::periodic;
    wrap_into_box(gas, physics.gravity.box = file.box);
  }
  const std::vector<GasState> found = Simulation(gas, physics, find_device("cpu")).bodies().gas;
  for (std::size_t k = 0; k < members.size(); ++k) {
    const double density = found[k].density / std::pow(file.units.cosmic.length, 3);
    file.bodies.gas[members[k]].energy *= std::pow(density, gamma - 1) / (gamma - 1);
  }
}

/// Without units, a temperature can only be used if it is really an energy, as its size then shows.
void energies_from_temperatures(BodyFile& file, const Thermometer& thermometer, double gravity) {
  Bodies& bodies = file.bodies;
  if (thermometer.per_kelvin > 0) {
    for (GasState& gas : bodies.gas) gas.energy = gas.energy > 0 ? thermometer.energy_at(gas.energy) : gas.energy;
    return;
  }
  double heat = 0;
  double mass = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    heat += bodies.mass[i] * std::max(bodies.gas[i].energy, 0.0);
    mass += bodies.type[i] == BodyType::gas ? bodies.mass[i] : 0;
  }
  if (heat < 10 * mass * gravity * global_mass(bodies) / global_extent_of(bodies).radius(0.5)) return;
  std::ranges::fill(bodies.gas, GasState());
  file.notes.emplace_back("its gas's temperatures are in kelvin, and cannot be used until a scene gives [units]");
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
  return scene.warmth == Warmth() && part.has_gas_disc() ? Warmth{.kelvin = setting::kColdTemperature.usual}
                                                         : scene.warmth;
}

double gas_support(const Component& part, const Description& scene, const Thermometer& thermometer) {
  return part.has_gas_disc() ? (thermometer.gamma - 1) * energy_of(warmth_of(part, scene), thermometer).value_or(0) : 0;
}

double warm_as_universe(Bodies& bodies, double scale_factor, Thermometer thermometer) {
  const double stretch = 1 / scale_factor;
  const bool is_ionised = stretch < 7;
  const double kelvins = is_ionised ? 1e4 : 2.7255 * stretch * std::min(1.0, stretch / 150);
  if (thermometer.weight == 0) thermometer.weight = is_ionised ? Thermometer::kIonised : Thermometer::kAtomic;
  complete_gas(bodies, {.kelvin = kelvins}, thermometer);
  return kelvins;
}

void settle_heat(BodyFile& file, const Component& part, const Description& scene, const Units& units) {
  Bodies& bodies = file.bodies;
  if (bodies.is_domain() || global_count_of(bodies, BodyType::gas) == 0) return;
  const Thermometer thermometer{(file.heat == Heat::temperature ? units : file.units).physical().kelvin,
                                scene.physics[setting::kGamma].value_or(file.gamma.value_or(setting::kGamma.usual)),
                                scene.physics[setting::kMolecularWeight].value_or(0)};
  const bool has_warmth = warmth_of(part, scene) != Warmth();
  const bool has_heat = std::ranges::any_of(bodies.gas, [](const GasState& gas) { return gas.energy > 0; });
  // Among hot bodies a zero means cold, unless something is there to stand in for it.
  for (GasState& gas : bodies.gas) {
    if (gas.energy == 0 && file.heat != Heat::energy && (has_warmth || !has_heat)) gas = {};
  }
  if (has_heat && file.heat == Heat::entropy) energies_from_entropies(file, thermometer.gamma);
  if (has_heat && file.heat == Heat::temperature)
    energies_from_temperatures(file, thermometer, scene.physics[setting::kGravity].value_or(file.gravity));
  if (!has_heat && !has_warmth && !file.saved && file.scale_factor > 0 && thermometer.per_kelvin > 0 &&
      scene.physics[setting::kGas] != GasModel::off)
    file.notes.push_back(
        fmt::format("its gas has no temperature, and gets the {:.3g} K of the universe at that time "
                    "(--set gas.temperature=KELVINS gives another)",
                    warm_as_universe(bodies, file.scale_factor, thermometer)));
}

void complete_gas(Bodies& bodies, const Warmth& warmth, const Thermometer& thermometer) {
  const std::optional<double> energy = energy_of(warmth, thermometer);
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
