#include <fmt/format.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/scene/apportion.hpp"
#include "sim/scene/models.hpp"
#include "sim/scene/shells.hpp"
#include "sim/settings/refusals.hpp"

namespace virial {
namespace {

using std::numbers::pi;

constexpr std::array kMaterials{Material::iron, Material::granite, Material::ice};
constexpr std::array kLayerNames{"core", "mantle", "ice"};
constexpr std::size_t kLeastInLayer = 20;

/// A material's states at one temperature, from no pressure on. It counts in the run's units.
class Isotherm {
 public:
  Isotherm(Material material, double kelvins, const PhysicalUnits& units) {
    const double per_joule = 1 / joules_a_kilogram(units);
    for (int step = 0; states_.empty() || states_.back().pressure > 0; ++step) {
      const auto [density, energy, pressure] = state_of(material, 5e4 * std::exp(-1e-3 * step), kelvins);
      states_.push_back({units.density * density, per_joule * energy, units.density * per_joule * pressure});
    }
  }

  [[nodiscard]] MaterialState at(double pressure) const {
    const auto below = std::ranges::lower_bound(states_.begin() + 1, states_.end() - 1, pressure, std::greater(),
                                                &MaterialState::pressure);
    const MaterialState& above = *std::prev(below);
    const double share = std::clamp((pressure - below->pressure) / (above.pressure - below->pressure), 0.0, 1.0);
    return {std::lerp(below->density, above.density, share), std::lerp(below->energy, above.energy, share), pressure};
  }
  [[nodiscard]] double greatest_pressure() const { return states_[0].pressure; }

 private:
  std::vector<MaterialState> states_;
};

/// The one-dimensional solution. A spin's mean push is part of it.
class Interior {
 public:
  Interior(double mass, const RockyPlanet& planet, const Sampling& sampling)
      : masses{mass * planet.core, planet.core + planet.ice < 1 - 1e-12 ? mass * (1 - planet.core - planet.ice) : 0,
               mass * planet.ice},
        spin(planet.day > 0 ? 2 * pi / planet.day : 0),
        gravity_(sampling.gravity) {
    check(mass, planet, sampling.units);
    for (std::size_t i = 0; i < kMaterials.size(); ++i)
      isotherms_.emplace_back(kMaterials.at(i), masses.at(i) > 0 ? planet.kelvins : 0, sampling.units);
    double low = 0;
    double high = isotherms_[0].greatest_pressure();
    for (int round = 0; round < 60; ++round) (integrate((low + high) / 2) > 0 ? high : low) = (low + high) / 2;
    // Beyond this, the equator would bulge by more than a fifth, and the figure's first order would not do.
    constexpr double kMostSpin = 0.2;
    if (const double fastest = std::sqrt(kMostSpin * gravity_ * mass / std::pow(radius, 3)); spin > fastest)
      throw Error(
          fmt::format("day: a rocky planet of this mass cannot keep its shape with so short a day; give over {:.2g}",
                      1.05 * 2 * pi / fastest));
  }

  /// Of the level surface with each mean radius, by Clairaut's equation as Radau wrote it. It is in the place of the
  /// energy.
  [[nodiscard]] Layer flattenings() const {
    Layer shape{{.energy = 1}};
    double slope = 0;
    for (const Layer& layer : layers) {
      for (std::size_t i = 1; i < layer.size(); ++i) {
        const Stratum& at = layer[i];
        const double step = 1 - layer[i - 1].radius / at.radius;
        const double contrast = at.density * 4 * pi / 3 * std::pow(at.radius, 3) / at.mass;
        slope = (slope + 6 * step * (1 - contrast)) / (1 + step * (6 * contrast + slope - 1));
        shape.push_back({at.radius, at.mass, 0, shape.back().energy * (1 + step * slope)});
      }
    }
    const double outermost = 2.5 * spin * spin * std::pow(radius, 3) / (gravity_ * shape.back().mass) / (slope + 2);
    const double scale = outermost / shape.back().energy;
    for (Stratum& stratum : shape) stratum.energy *= scale;
    return shape;
  }

  std::array<double, 3> masses;
  std::array<Layer, 3> layers;
  double spin;
  double radius = 0;

 private:
  void check(double mass, const RockyPlanet& planet, const PhysicalUnits& units) const {
    if (units.density == 0) throw Error("units: a rocky planet needs known units of length, time and mass");
    const double kilograms = mass / units.solar_mass * 1.98841e30;
    if (kilograms < 1e20)
      throw Error(fmt::format(
          "mass: a rocky planet of {:.2g} kg is too light for gravity to hold it together; give 1e20 kg or more",
          kilograms));
    if (kilograms > 1.2e26)
      throw Error(fmt::format(
          "mass: a rocky planet of {:.2g} kg is beyond its materials' equations; give 20 Earth masses at most",
          kilograms));
    for (std::size_t i = 0; i < masses.size(); ++i) {
      if (const double hottest = hottest_surface(kMaterials.at(i)); masses.at(i) > 0 && planet.kelvins > hottest)
        throw Error(fmt::format("temperature: a rocky planet's {} would boil away at {:g} K; give {:.0f} at most",
                                kLayerNames.at(i), planet.kelvins, std::floor(hottest)));
    }
  }

  /// Outward by the midpoint rule. Returns the pressure that is left at the surface.
  double integrate(double pressure) {
    constexpr int kStrata = 400;
    double volume = 0;
    double mass = 0;
    const auto radius_of = [](double within) { return std::cbrt(within * 3 / (4 * pi)); };
    for (std::size_t k = 0; k < layers.size(); ++k) {
      const Isotherm& isotherm = isotherms_[k];
      Layer& layer = layers.at(k) = {};
      const double bottom = std::cbrt(mass);
      const double top = std::cbrt(mass + masses.at(k));
      for (int i = 0; i <= kStrata && masses.at(k) > 0; ++i) {
        const double slice = i == 0 ? 0 : std::pow(std::lerp(bottom, top, 1.0 * i / kStrata), 3) - mass;
        if (slice > 0) {
          const double middle = radius_of(volume + slice / 2 / isotherm.at(pressure).density);
          const double weight = gravity_ * (mass + slice / 2) / (middle * middle) - 2.0 / 3 * spin * spin * middle;
          const double drop = slice * weight / (4 * pi * middle * middle);
          volume += slice / isotherm.at(pressure - drop / 2).density;
          pressure -= drop;
          mass += slice;
        }
        layer.push_back({radius_of(volume), mass, isotherm.at(pressure).density, isotherm.at(pressure).energy});
      }
    }
    radius = radius_of(volume);
    return pressure;
  }

  double gravity_;
  std::vector<Isotherm> isotherms_;
};

/// Highlands and lowlands for the picture, as a sum of random waves.
void draw_terrain(Bodies& bodies, double radius, std::uint64_t seed) {
  std::array<std::pair<Vec3, double>, 64> waves;
  Random random(seed, 1);
  for (std::size_t i = 0; i < waves.size(); ++i)
    waves.at(i) = {3 * std::pow(1.06, i) / radius * random.direction(), random.angle()};
  bodies.lineage.resize(bodies.size());
  parallel_for(bodies.size(), kLightWork / 64, [&](std::size_t i) {
    double height = 0;
    double size = 0.2;
    for (const auto& [wave, phase] : waves) height += (size *= 0.98) * std::sin(dot(wave, bodies.position[i]) + phase);
    bodies.lineage[i].age = static_cast<std::uint8_t>(128 + 127 * std::tanh(height));
  });
}

void turn(Bodies& bodies, const Interior& interior) {
  const Layer shape = interior.flattenings();
  parallel_for(bodies.size(), kLightWork / 8, [&](std::size_t i) {
    Vec3& place = bodies.position[i];
    const double bulge = std::exp(stratum_at(shape, &Stratum::radius, norm(place)).energy / 3);
    place = {bulge * place.x, bulge * place.y, place.z / (bulge * bulge)};
    bodies.velocity[i] = cross({0, 0, interior.spin}, place);
  });
}

}  // namespace

double rocky_planet_radius(double mass, const RockyPlanet& planet, const Sampling& sampling) {
  return Interior(mass, planet, sampling).radius;
}

Bodies make_rocky_planet(double mass, const RockyPlanet& planet, const Sampling& sampling) {
  if (sampling.ranks.are_several()) refuse(Refused::gas_on_ranks);
  const Interior interior(mass, planet, sampling);
  const std::vector<std::size_t> counts = apportion(sampling.count, interior.masses);
  Bodies bodies;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (interior.masses.at(k) == 0) continue;
    if (counts[k] < kLeastInLayer)
      throw Error(fmt::format(
          "bodies: a rocky planet's {} would get {} of its {} bodies, and needs {}; give more bodies, or change {}",
          kLayerNames.at(k), counts[k], sampling.count, kLeastInLayer, k == 2 ? "ice" : "core"));
    const std::size_t first = bodies.size();
    fill_layer(bodies, interior.layers.at(k), counts[k], kAnchorShare * mass, sampling.seed);
    const auto fill = [&](const ColumnDescription& about, const auto& value_of) {
      HostColumn& column = require_column(bodies.columns, about, bodies.size());
      for (std::size_t i = first; i < bodies.size(); ++i) column.set_number(i, 0, value_of(i));
    };
    fill(material_column(), [&](std::size_t) { return static_cast<int>(kMaterials.at(k)); });
    fill(rock_density_column(), [&](std::size_t i) { return bodies.gas[i].density; });
    fill(rock_temperature_column(), [&](std::size_t) { return planet.kelvins; });
  }
  draw_terrain(bodies, interior.radius, sampling.seed);
  if (interior.spin > 0) turn(bodies, interior);
  move_to_rest_frame(bodies);
  return bodies;
}

}  // namespace virial
