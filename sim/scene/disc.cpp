#include "sim/scene/disc.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "common/os/maths.hpp"
#include "sim/core/parallel.hpp"
#include "sim/scene/table.hpp"

namespace virial {
namespace {

constexpr std::size_t kRings = 160;

/// Heights of layers that hold equal shares of the disc.
std::vector<double> layer_heights(const Disc& disc, int layers) {
  std::vector<double> heights(layers);
  for (int layer = 0; layer < layers; ++layer)
    heights[layer] = disc.scale_height * std::atanh((2.0 * layer + 1) / layers - 1);
  return heights;
}

/// A field on a disc, averaged over that disc's thickness.
struct DiscField {
  std::vector<double> frequency2 = std::vector<double>(kRings);       ///< (v / R)^2 of circular orbits
  std::vector<double> vertical_virial = std::vector<double>(kRings);  ///< <z dPhi/dz>
};

// By Hankel transform (Binney and Tremaine 2008, section 2.6). Softening adds in quadrature to the height between
// layers.
void add_gravity_of(const Disc& disc, const Disc& target, const std::vector<double>& radius, double gravity,
                    double softening, DiscField& field) {
  constexpr int kWaves = 3000;

  std::vector<std::pair<double, double>> gaps;  // a target layer's height, and how far it lies above a source layer
  for (const double height : layer_heights(target, 24)) {
    for (const double source : layer_heights(disc, 24)) gaps.emplace_back(height, height - source);
  }

  const double wave_step = 0.02 / disc.scale_radius;
  std::vector<double> radial(kWaves);
  std::vector<double> vertical(kWaves);
  const auto wave_number = [&](std::size_t wave) { return (static_cast<double>(wave) + 0.5) * wave_step; };
  parallel_for(kWaves, 64, [&](std::size_t wave) {
    const double k = wave_number(wave);
    const double taper = std::exp(-std::pow(2.0 * static_cast<double>(wave) / kWaves, 2));  // a sharp end would ring
    const double amplitude = taper * gravity * disc.mass * std::pow(1 + std::pow(k * disc.scale_radius, 2), -1.5) * k *
                             wave_step / static_cast<double>(gaps.size());
    for (const auto& [height, gap] : gaps) {
      const double distance = std::sqrt(gap * gap + softening * softening);
      const double term = amplitude * std::exp(-k * distance);
      radial[wave] += term;
      if (distance > 0) vertical[wave] += term * height * gap / distance;
    }
  });

  parallel_for(kRings, 4, [&](std::size_t ring) {
    for (std::size_t wave = 0; wave < kWaves; ++wave) {
      const double phase = wave_number(wave) * radius[ring];
      field.frequency2[ring] += radial[wave] * os::bessel_j1(phase) / radius[ring];
      field.vertical_virial[ring] += vertical[wave] * os::bessel_j0(phase);
    }
  });
}

/// d ln(values) / d ln(radius).
double log_slope(const std::vector<double>& radius, const std::vector<double>& values, std::size_t ring) {
  const std::size_t inner = std::max<std::size_t>(ring, 1) - 1;
  const std::size_t outer = std::min(ring + 1, kRings - 1);
  return std::log(values[outer] / values[inner]) / std::log(radius[outer] / radius[inner]);
}

DiscField field_on(const Disc& disc, const Galaxy& galaxy, const SphericalPotential& well,
                   const std::vector<double>& radius, double gravity, double softening) {
  DiscField field;
  for (const Disc& source : galaxy.discs()) {
    if (source.mass > 0) add_gravity_of(source, disc, radius, gravity, softening, field);
  }
  const std::vector<double> heights = layer_heights(disc, 256);
  for (std::size_t ring = 0; ring < kRings; ++ring) {
    for (const double z : heights) {
      const double share = interpolate(well.radius, well.spheroids_frequency2, std::hypot(radius[ring], z)) /
                           static_cast<double>(heights.size());
      field.frequency2[ring] += share;
      field.vertical_virial[ring] += share * z * z;
      for (const Vec3& outward : {Vec3{1, 0, 0}, Vec3{0, 1, 0}}) {  // which averages over a bar
        const Vec3 part =
            well.fixed.at(radius[ring] * outward, {0, 0, z}, 0).acceleration / static_cast<double>(2 * heights.size());
        field.frequency2[ring] -= dot(part, outward) / radius[ring];
        field.vertical_virial[ring] -= part.z * z;
      }
    }
  }
  return field;
}

}  // namespace

DiscSampler::DiscSampler(const Disc& disc)
    : radius_(log_spaced(3e-3 * disc.scale_radius, 10 * disc.scale_radius, kRings)) {
  for (const double radius : radius_) {
    const double x = radius / disc.scale_radius;
    enclosed_share_.push_back(1 - (1 + x) * std::exp(-x));
  }
}

DiscSampler DiscSampler::of_gas(const Galaxy& galaxy, const SphericalPotential& well, const Sampling& sampling) {
  Galaxy trial = galaxy;
  Disc& gas = trial.gas_disc;
  DiscSampler sampler(gas);
  const std::vector<double>& radius = sampler.radius_;
  // For each ring and each trial height, in logarithms. The height at which <z dPhi/dz> is the support is in balance.
  std::vector<double> heights;
  std::vector<std::vector<double>> virials(kRings);
  std::vector<std::vector<double>> frequencies2(kRings);
  for (const double height : log_spaced(0.004 * gas.scale_radius, gas.scale_radius, 5)) {
    gas.scale_height = height;
    const DiscField field = field_on(gas, trial, well, radius, sampling.gravity, sampling.softening);
    heights.push_back(std::log(height));
    for (std::size_t ring = 0; ring < kRings; ++ring) {
      virials[ring].push_back(std::log(std::max(field.vertical_virial[ring], DBL_MIN)));
      frequencies2[ring].push_back(field.frequency2[ring]);
    }
  }
  const double support = std::log(sampling.gas_support);
  for (std::size_t ring = 0; ring < kRings; ++ring)
    sampler.scale_height_.push_back(std::exp(interpolate(virials[ring], heights, support)));
  for (std::size_t ring = 0; ring < kRings; ++ring) {
    const double circular2 = interpolate(virials[ring], frequencies2[ring], support) * std::pow(radius[ring], 2);
    const double relief = sampling.gas_support * radius[ring] / gas.scale_radius;
    sampler.rotation_.push_back(std::sqrt(std::max(0.0, circular2 - relief)));
  }
  sampler.radial_dispersion_ = sampler.azimuthal_dispersion_ = sampler.vertical_dispersion_ =
      std::vector<double>(kRings);
  return sampler;
}

DiscSampler::DiscSampler(const Disc& disc, const Galaxy& galaxy, const SphericalPotential& well, double gravity,
                         double softening)
    : DiscSampler(disc) {
  scale_height_.assign(kRings, disc.scale_height);
  const auto [frequency2, vertical_virial] = field_on(disc, galaxy, well, radius_, gravity, softening);
  for (const double virial : vertical_virial) vertical_dispersion_.push_back(std::sqrt(std::max(0.0, virial)));

  std::vector<double> axis_ratio2(kRings);  // (kappa / 2 Omega)^2
  std::vector<double> pressure(kRings);
  for (std::size_t ring = 0; ring < kRings; ++ring) {
    axis_ratio2[ring] = std::clamp(1 + log_slope(radius_, frequency2, ring) / 4, 0.25, 1.0);
    const double surface_density = disc.mass * std::exp(-radius_[ring] / disc.scale_radius) /
                                   (2 * std::numbers::pi * std::pow(disc.scale_radius, 2));
    const double epicycle_frequency = 2 * std::sqrt(axis_ratio2[ring] * frequency2[ring]);
    radial_dispersion_.push_back(disc.toomre_q * 3.36 * gravity * surface_density / epicycle_frequency);
    pressure[ring] = surface_density * std::pow(radial_dispersion_[ring], 2);
  }

  for (std::size_t ring = 0; ring < kRings; ++ring) {
    const double radial2 = std::pow(radial_dispersion_[ring], 2);
    const double mean_square =
        std::max(0.0, frequency2[ring] * std::pow(radius_[ring], 2) +
                          radial2 * (1 + (radial2 > 0 ? log_slope(radius_, pressure, ring) : 0)));
    const double azimuthal2 = std::min(mean_square, radial2 * axis_ratio2[ring]);
    azimuthal_dispersion_.push_back(std::sqrt(azimuthal2));
    rotation_.push_back(std::sqrt(mean_square - azimuthal2));
  }
}

std::pair<Vec3, Vec3> DiscSampler::draw(Random& random) const {
  const double radius = interpolate(enclosed_share_, radius_, random.uniform() * enclosed_share_.back());
  const double azimuth = random.angle();
  const auto here = [&](const std::vector<double>& table) { return interpolate(radius_, table, radius); };
  const double height = here(scale_height_) * std::atanh(random.uniform(-1, 1));
  const Vec3 outward{std::cos(azimuth), std::sin(azimuth), 0};
  const Vec3 up{0, 0, 1};
  const double radial = here(radial_dispersion_) * random.normal();
  const double azimuthal = here(rotation_) + here(azimuthal_dispersion_) * random.normal();
  const double vertical = here(vertical_dispersion_) * random.normal();
  return {radius * outward + height * up, radial * outward + azimuthal * cross(up, outward) + vertical * up};
}

}  // namespace virial
