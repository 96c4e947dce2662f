#include "sim/scene/census.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "sim/core/parallel.hpp"
#include "sim/core/shares.hpp"
#include "sim/integrate/host_diagnostics.hpp"
#include "sim/integrate/planets/wisdom_holman.hpp"

namespace virial {
namespace {

/// Among samples, 3 in 100,000 have a neighbour at a hundredth of the distance of the 32nd.
bool is_in_binary(const Bodies& bodies, std::size_t body, double gravity) {
  constexpr std::ptrdiff_t kNeighbours = 32;
  const auto distance2 = [&](const Vec3& place) {
    const Vec3 offset = place - bodies.position[body];
    return dot(offset, offset);
  };
  std::size_t partner = body;
  double strongest = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double apart2 = distance2(bodies.position[i]);
    if (apart2 == 0 || bodies.mass[i] <= strongest * apart2) continue;
    partner = i;
    strongest = bodies.mass[i] / apart2;
  }
  const double room = 100 * semi_major_axis(bodies, body, partner, gravity);
  return is_finite(room) && std::ranges::count_if(bodies.position, [&](const Vec3& place) {
                              return distance2(place) < room * room;
                            }) <= kNeighbours;
}

}  // namespace

bool is_far_outside(const Vec3& place, const Extent& extent) {
  return norm(place - extent.centre()) > 5 * extent.radius(0.5);
}

Bodies gather_heavy(const Bodies& bodies, double most) {
  const double least = global_mass(bodies) / most;
  return gather_where(bodies, [&](std::size_t i) { return bodies.mass[i] > least; }).bodies;
}

std::vector<std::size_t> heaviest_first(const Bodies& bodies, std::size_t most) {
  std::vector<std::size_t> heaviest(bodies.size());
  std::iota(heaviest.begin(), heaviest.end(), 0);
  std::ranges::stable_sort(heaviest, std::greater(), [&](std::size_t i) { return bodies.mass[i]; });
  heaviest.resize(std::min(heaviest.size(), most));
  return heaviest;
}

double fraction_in_few_stars(const Bodies& bodies) {
  constexpr double kMostStars = 16;
  const Bodies heavy = gather_heavy(bodies, 1000);
  if (heavy.size() == 0) return 0;
  const Extent extent = global_extent_of(bodies);
  const auto is_inside = [&](std::size_t i) { return !is_far_outside(bodies.position[i], extent); };
  const double inside = global_mass_where(bodies, is_inside);
  for (std::size_t i = 0; i < heavy.size(); ++i) {
    const double distance = norm(heavy.position[i] - extent.centre()) / extent.radius(0.5);
    if (is_far_outside(heavy.position[i], extent) && heavy.mass[i] > inside * std::pow(distance, 3)) return 1;
  }
  const auto is_star = [&](std::size_t i) { return bodies.mass[i] > inside / kMostStars && is_inside(i); };
  return global_mass_where(bodies, is_star) / inside;
}

bool has_one_sun(const Bodies& bodies) {
  const Bodies sun = gather_heaviest(bodies);
  return !is_far_outside(sun.position[0], global_extent_of(bodies)) &&
         global_count_where(bodies, [&](std::size_t i) { return bodies.mass[i] > kCompanionMass * sun.mass[0]; }) == 1;
}

bool are_single_stars(const Bodies& bodies, double solar_mass) {
  if (solar_mass == 0 ||
      global_count_of(bodies, BodyType::star) + global_count_of(bodies, BodyType::black_hole) < bodies.size())
    return false;
  const auto is_stellar = [&](std::size_t i) {
    return bodies.mass[i] > 0.01 * solar_mass && bodies.mass[i] < 150 * solar_mass;
  };
  return 2 * global_count_where(bodies, is_stellar) > global_count_massive(bodies) ||
         2 * global_mass_where(bodies, is_stellar) > global_mass(bodies);
}

double semi_major_axis(const Bodies& bodies, std::size_t first, std::size_t second, double gravity) {
  const Vec3 velocity = bodies.velocity[first] - bodies.velocity[second];
  const double axis = 1 / (2 / norm(bodies.position[first] - bodies.position[second]) -
                           dot(velocity, velocity) / (gravity * (bodies.mass[first] + bodies.mass[second])));
  return axis > 0 ? axis : HUGE_VAL;
}

double least_semi_major_axis(const Bodies& bodies, double gravity) {
  const std::vector<std::size_t> heaviest = heaviest_first(bodies, 256);
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < heaviest.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j)
      least = std::min(least, semi_major_axis(bodies, heaviest[i], heaviest[j], gravity));
  }
  return least;
}

bool has_binaries(const Bodies& bodies, double gravity) {
  constexpr std::size_t kMostSearched = 1'000'000;
  if (bodies.size() > kMostSearched) return false;
  const std::size_t tried = std::min<std::size_t>(bodies.size(), 251);
  std::atomic<std::size_t> found = 0;
  parallel_for(tried, 16,
               [&](std::size_t k) { found += is_in_binary(bodies, k * bodies.size() / tried, gravity) ? 1 : 0; });
  return 100 * found > tried;
}

double virial_ratio_of(const Bodies& bodies) {
  Bodies sample = gather_evenly(bodies, 512).bodies;
  if (global_count_massive(sample) < 2) return NAN;
  move_to_rest_frame(sample);
  const Diagnostics sums = sum_on_host(sample, Gravity());
  return 2 * sums.kinetic_energy / -sums.potential_energy * global_mass(sample) / global_mass(bodies);
}

// Within the softening, bodies swing through it with the frequency sqrt(G m / softening^3).
bool is_too_heavy(double mass, const Bodies& bodies, const Physics& physics) {
  const double softening = physics.gravity.softening;
  return softening > 0 && physics.gravity.constant * mass * physics.dt * physics.dt > 0.25 * std::pow(softening, 3) &&
         outweighs(mass, bodies);
}

}  // namespace virial
