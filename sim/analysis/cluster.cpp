#include "sim/analysis/cluster.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "sim/analysis/structure.hpp"
#include "sim/core/close_pairs.hpp"
#include "sim/core/parallel.hpp"

namespace virial {
namespace {

constexpr std::size_t kNeighbours = 6;

using Ranked = std::vector<std::pair<double, std::size_t>>;

/// But for a factor. Neighbours differ in their distance from the centre by no more than in place.
double density_at(const Bodies& bodies, const Ranked& by_radius, std::size_t rank) {
  std::array<std::pair<double, double>, kNeighbours> nearest;
  nearest.fill({HUGE_VAL, 0});
  const auto [radius, own] = by_radius[rank];
  for (const std::size_t step : {std::size_t{1}, ~std::size_t{0}}) {
    for (std::size_t other = rank + step; other < by_radius.size(); other += step) {
      if (std::pow(by_radius[other].first - radius, 2) >= nearest.back().first) break;
      const Vec3 offset = bodies.position[by_radius[other].second] - bodies.position[own];
      if (dot(offset, offset) >= nearest.back().first) continue;
      nearest.back() = {dot(offset, offset), bodies.mass[by_radius[other].second]};
      std::ranges::sort(nearest);
    }
  }
  const double mass = std::accumulate(nearest.begin(), nearest.end() - 1, 0.0,
                                      [](double sum, const auto& one) { return sum + one.second; });
  return nearest.back().first > 0 ? mass / std::pow(nearest.back().first, 1.5) : 0;
}

/// Of the inner half. Further out, a star stands for ever more of them.
double core_radius(const Bodies& bodies, const Vec3& centre) {
  Ranked by_radius(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) by_radius[i] = {norm(bodies.position[i] - centre), i};
  std::ranges::sort(by_radius);
  const auto stride_at = [](std::size_t rank) { return 1 + rank / 500; };
  std::vector<std::size_t> ranks;
  for (std::size_t rank = 0; rank < bodies.size() / 2; rank += stride_at(rank)) ranks.push_back(rank);
  std::vector<double> weights(ranks.size());
  parallel_for(ranks.size(), 64, [&](std::size_t k) {
    weights[k] = std::pow(density_at(bodies, by_radius, ranks[k]), 2) * static_cast<double>(stride_at(ranks[k]));
  });
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!(total > 0)) return 0;
  const auto place_of = [&](std::size_t k) { return bodies.position[by_radius[ranks[k]].second]; };
  Vec3 densest;
  for (std::size_t k = 0; k < ranks.size(); ++k) densest += weights[k] / total * place_of(k);
  double square = 0;
  for (std::size_t k = 0; k < ranks.size(); ++k)
    square += weights[k] / total * dot(place_of(k) - densest, place_of(k) - densest);
  return std::sqrt(square);
}

/// No star is in two, and none is wider than `widest`.
std::vector<BodyPair> find_hard_binaries(const Bodies& bodies, double gravity, double temperature, double widest) {
  std::vector<Sweep> balls(bodies.size());
  std::vector<std::uint32_t> massive;
  for (std::uint32_t i = 0; i < balls.size(); ++i) {
    balls[i] = {bodies.position[i], {}, std::min(widest, gravity * bodies.mass[i] * bodies.mass[i] / temperature) / 2};
    if (bodies.mass[i] > 0) massive.push_back(i);
  }
  std::vector<std::pair<double, BodyPair>> by_energy;
  for (const auto& [i, j] : PairFinder(std::move(massive)).find(balls, 1'000'000 + 100 * balls.size())) {
    const Vec3 velocity = bodies.velocity[i] - bodies.velocity[j];
    const double distance = norm(bodies.position[i] - bodies.position[j]);
    const double energy = bodies.mass[i] * bodies.mass[j] *
                          (dot(velocity, velocity) / (2 * (bodies.mass[i] + bodies.mass[j])) - gravity / distance);
    if (distance > 0 && energy < -temperature) by_energy.emplace_back(energy, BodyPair(i, j));
  }
  std::ranges::sort(by_energy);
  std::vector<bool> is_paired(bodies.size());
  std::vector<BodyPair> binaries;
  for (const auto& [energy, pair] : by_energy) {
    if (is_paired[pair.first] || is_paired[pair.second]) continue;
    is_paired[pair.first] = is_paired[pair.second] = true;
    binaries.push_back(pair);
  }
  return binaries;
}

}  // namespace

ClusterState measure_cluster(const Bodies& bodies, double gravity) {
  const auto count = static_cast<double>(global_count_massive(bodies));
  if (count <= 2 * kNeighbours) return {};
  const Centre centre = find_centre(bodies);
  const double half_mass_radius = lagrangian_radii(bodies, centre.position, std::array{0.5})[0];
  const double gm = gravity * global_mass(bodies);
  ClusterState state{core_radius(bodies, centre.position)};
  if (!(gm > 0 && half_mass_radius > 0)) return state;

  // The potential energy is 0.4 G M^2 over that radius in most models (Spitzer 1987).
  const double temperature = 0.4 * gm * global_mass(bodies) / half_mass_radius / (3 * count);
  std::vector<Vec3> velocities = bodies.velocity;
  for (const auto& [i, j] : find_hard_binaries(bodies, gravity, temperature, half_mass_radius / std::cbrt(count) / 4)) {
    velocities[i] = velocities[j] =
        (bodies.mass[i] * velocities[i] + bodies.mass[j] * velocities[j]) / (bodies.mass[i] + bodies.mass[j]);
    ++state.hard_binaries;
  }
  const Vec3 drift = global_centre_of_mass_velocity(bodies);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double radius = norm(bodies.position[i] - centre.position);
    if (radius > 5 * half_mass_radius && dot(velocities[i] - drift, velocities[i] - drift) * radius > 2 * gm)
      ++state.escapers;
  }
  return state;
}

}  // namespace virial
