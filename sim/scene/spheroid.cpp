#include "sim/scene/spheroid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/scene/table.hpp"

namespace virial {
namespace {

constexpr std::size_t kRadii = 600;

/// Up to a constant factor.
double density(const Spheroid& spheroid, double radius) {
  const double x = radius / spheroid.scale_radius;
  const double fade = radius / spheroid.cutoff;
  return std::exp(-fade * fade) / (x * (1 + x) * (1 + x) * (spheroid.is_nfw ? 1 : 1 + x));
}

std::vector<double> enclosed_shares(const Spheroid& spheroid, const std::vector<double>& radius) {
  std::vector<double> shares(radius.size());
  for (std::size_t i = 1; i < radius.size(); ++i) {
    const double middle = std::sqrt(radius[i - 1] * radius[i]);
    shares[i] = shares[i - 1] + density(spheroid, middle) * middle * middle * (radius[i] - radius[i - 1]);
  }
  const double total = shares.back();
  for (double& share : shares) share /= total;
  return shares;
}

std::vector<double> grid_for(const Galaxy& galaxy) {
  double inner = HUGE_VAL;
  double outer = 0;
  for (const Disc& disc : galaxy.discs()) {
    if (disc.mass == 0) continue;
    inner = std::min(inner, disc.scale_radius);
    outer = std::max(outer, 15 * disc.scale_radius);
  }
  for (const Spheroid& spheroid : {galaxy.bulge, galaxy.halo}) {
    if (spheroid.mass == 0) continue;
    inner = std::min({inner, spheroid.scale_radius, spheroid.cutoff});
    outer = std::max(outer, 4 * spheroid.cutoff);
  }
  return log_spaced(2e-3 * inner, outer, kRadii);
}

}  // namespace

SphericalPotential::SphericalPotential(const Galaxy& galaxy, const Sampling& sampling)
    : fixed({.constant = sampling.gravity,
             .softening = sampling.softening,
             .method = {.gas = galaxy.gas_disc.mass > 0 ? GasModel::isothermal : GasModel::off},
             .fields = sampling.fields}),
      radius(grid_for(galaxy)),
      depth(kRadii),
      spheroids_frequency2(kRadii) {
  const double softening = sampling.softening;
  // Along a cube's diagonal, a flattened field has no quadrupole.
  const auto fixed_at = [&](double r) { return fixed.at(r / std::numbers::sqrt3 * Vec3{1, 1, 1}, {}, 0).potential; };
  std::ranges::transform(radius, depth.begin(), [&](double r) { return fixed_at(radius.back()) - fixed_at(r); });

  std::vector<double> spheroids_mass(kRadii);
  for (const Spheroid& spheroid : {galaxy.bulge, galaxy.halo}) {
    if (spheroid.mass == 0) continue;
    const std::vector<double> shares = enclosed_shares(spheroid, radius);
    for (std::size_t i = 0; i < kRadii; ++i) spheroids_mass[i] += spheroid.mass * shares[i];
  }
  const auto disc_mass_beyond = [&](double r) {
    double mass = 0;
    for (const Disc& disc : galaxy.discs()) {
      mass += disc.mass * (1 + r / disc.scale_radius) * std::exp(-r / disc.scale_radius);
    }
    return mass;
  };

  for (std::size_t shell = 1; shell < kRadii; ++shell) {
    const double s = std::sqrt(radius[shell - 1] * radius[shell]);
    const double spheroids = spheroids_mass[shell] - spheroids_mass[shell - 1];
    const double disc = disc_mass_beyond(radius[shell - 1]) - disc_mass_beyond(radius[shell]);
    for (std::size_t i = 0; i < kRadii; ++i) {
      // A softened shell's well is 2 G m over the sum of the softened distances to its far and near side.
      const double r = radius[i];
      const double far = std::sqrt((r + s) * (r + s) + softening * softening);
      const double near = std::sqrt((r - s) * (r - s) + softening * softening);
      const double well = 2 * sampling.gravity / (far + near);
      depth[i] += (spheroids + disc) * well;
      spheroids_frequency2[i] += spheroids * well * ((r + s) / far + (r - s) / near) / ((far + near) * r);
    }
  }
}

// Eddington's inversion, done as a triangular system: f is constant between the depths of neighbouring radii, and the
// density at each radius, from the outside in, fixes one more value. That needs no numerical derivative.
SpheroidSampler::SpheroidSampler(const Spheroid& spheroid, const SphericalPotential& well)
    : well_(well),
      enclosed_share_(enclosed_shares(spheroid, well.radius)),
      speed_shares_(kRadii),
      speed_cubes_(kRadii) {
  std::vector<double> distribution(kRadii);
  for (std::size_t i = kRadii; i-- > 0;) {
    std::vector<double>& cubes = speed_cubes_[i];
    for (std::size_t j = i; j <= kRadii; ++j) {
      const double speed2 = 2 * std::max(0.0, well.depth[i] - (j < kRadii ? well.depth[j] : 0));
      cubes.push_back(speed2 * std::sqrt(speed2));
    }
    double faster = 0;
    for (std::size_t bin = 1; bin + 1 < cubes.size(); ++bin)
      faster += distribution[i + bin] * (cubes[bin + 1] - cubes[bin]);
    if (cubes[1] > 0) distribution[i] = std::max(0.0, density(spheroid, well.radius[i]) - faster) / cubes[1];

    std::vector<double>& shares = speed_shares_[i];
    shares.push_back(0);
    for (std::size_t bin = 0; bin + 1 < cubes.size(); ++bin) {
      shares.push_back(shares.back() + distribution[i + bin] * (cubes[bin + 1] - cubes[bin]));
    }
  }
}

std::pair<Vec3, Vec3> SpheroidSampler::draw(Random& random) const {
  const double share = random.uniform();
  const double radius = interpolate(enclosed_share_, well_.radius, share);
  const auto above =
      static_cast<std::size_t>(std::ranges::lower_bound(enclosed_share_, share) - enclosed_share_.begin());
  const std::size_t nearest = radius * radius < well_.radius[above - 1] * well_.radius[above] ? above - 1 : above;
  const std::vector<double>& shares = speed_shares_[nearest];
  const double speed = std::cbrt(interpolate(shares, speed_cubes_[nearest], shares.back() * random.uniform()));
  return {radius * random.direction(), speed * random.direction()};
}

}  // namespace virial
