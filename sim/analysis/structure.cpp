#include "sim/analysis/structure.hpp"

#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "sim/core/extent.hpp"
#include "sim/modules/fields/field_values.hpp"

namespace virial {
namespace {

using std::numbers::pi;

/// Each body's distance and index, nearest first. With an axis, distances are from that.
std::vector<std::pair<double, std::size_t>> by_distance(const Bodies& bodies, const Vec3& centre,
                                                        const Vec3& axis = {}) {
  std::vector<std::pair<double, std::size_t>> sorted(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 offset = bodies.position[i] - centre;
    sorted[i] = {norm(offset - dot(offset, axis) * axis), i};
  }
  tbb::parallel_sort(sorted);
  return sorted;
}

std::pair<Vec3, Vec3> plane_of(const Vec3& axis) {
  const Vec3 across = cross(axis, std::abs(axis.x) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 1, 0});
  return {across / norm(across), cross(axis, across) / norm(across)};
}

}  // namespace

std::vector<double> lagrangian_radii(const Bodies& bodies, const Vec3& centre, std::span<const double> shares) {
  const auto weight_of = weights_of(bodies);
  std::vector<double> radii(shares.size());
  double inside = 0;
  for (const auto& [radius, body] : by_distance(bodies, centre)) {
    for (std::size_t i = 0; i < radii.size(); ++i) radii[i] = inside < shares[i] ? radius : radii[i];
    inside += weight_of(body);
  }
  return radii;
}

Vec3 spin_axis(const Bodies& bodies, const Centre& centre) {
  auto sorted = by_distance(bodies, centre.position);
  const bool is_few = sorted.size() <= kFewBodies;
  if (!is_few) sorted.resize(sorted.size() * 19 / 20);
  const auto weight_of = weights_of(bodies);
  Vec3 spin;
  for (const auto& [radius, i] : sorted)
    spin +=
        (is_few ? 1 : weight_of(i)) * cross(bodies.position[i] - centre.position, bodies.velocity[i] - centre.velocity);
  return std::isnormal(norm(spin)) ? spin / norm(spin) : Vec3{0, 0, 1};
}

std::vector<double> even_edges(const Bodies& bodies, const Vec3& centre, std::size_t shells) {
  const auto sorted = by_distance(bodies, centre);
  std::vector<double> edges{0};
  for (std::size_t i = 1; i <= shells && !sorted.empty(); ++i) {
    const double edge = sorted[sorted.size() * 19 * i / (20 * shells)].first;
    if (edge > edges.back()) edges.push_back(edge);
  }
  return edges;
}

std::vector<Shell> radial_profile(const Bodies& bodies, const Centre& centre, const Vec3& axis,
                                  std::span<const double> edges) {
  struct Sums {
    double count, mass, weight, radius, outward, outward2, speed2, distance, spin, round;
  };
  std::vector<Sums> sums(edges.size() + 1);
  const auto weight_of = weights_of(bodies);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 x = bodies.position[i] - centre.position;
    const Vec3 v = bodies.velocity[i] - centre.velocity;
    const double radius = norm(x);
    const double distance = norm(cross(axis, x));
    const double outward = radius > 0 ? dot(x, v) / radius : 0;
    const double spin = dot(cross(x, v), axis);
    const double w = weight_of(i);
    Sums& sum = sums[std::ranges::upper_bound(edges, radius) - edges.begin()];
    sum = {sum.count + 1,
           sum.mass + bodies.mass[i],
           sum.weight + w,
           sum.radius + w * radius,
           sum.outward + w * outward,
           sum.outward2 + w * outward * outward,
           sum.speed2 + w * dot(v, v),
           sum.distance + w * distance,
           sum.spin + w * spin,
           sum.round + (distance > 0 ? w * spin / distance : 0)};
  }
  std::vector<Shell> shells;
  double inside = sums[0].mass;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const Sums& sum = sums[i];
    const double per_weight = sum.weight > 0 ? 1 / sum.weight : 0;
    const double flow2 = std::pow(sum.outward * per_weight, 2);
    inside += sum.mass;
    shells.push_back(
        {sum.weight > 0 ? sum.radius * per_weight : (edges[i - 1] + edges[i]) / 2, sum.count, inside,
         sum.mass / (4 * pi / 3 * (std::pow(edges[i], 3) - std::pow(edges[i - 1], 3))),
         std::sqrt(std::max(0.0, sum.outward2 * per_weight - flow2)),
         std::sqrt(std::max(0.0, sum.speed2 * per_weight - flow2 - std::pow(sum.round * per_weight, 2)) / 3),
         sum.distance * per_weight, sum.distance > 0 ? sum.spin / sum.distance : 0});
  }
  return shells;
}

std::vector<double> circular_speeds(const Bodies& bodies, const Gravity& gravity, const Vec3& centre, const Vec3& axis,
                                    std::span<const double> radii) {
  constexpr int kPoints = 16;
  const auto [first, second] = plane_of(axis);
  std::array<float, kPoints> cosines{};
  std::array<float, kPoints> sines{};
  for (int k = 0; k < kPoints; ++k) {
    cosines.at(k) = static_cast<float>(std::cos(2 * pi * k / kPoints));
    sines.at(k) = static_cast<float>(std::sin(2 * pi * k / kPoints));
  }
  std::vector<double> speeds;
  for (const double radius : radii) {
    // In the ring's radius. The least softening keeps a body that is near one point from drowning the others.
    const auto softening2 = static_cast<float>(std::pow(std::max(gravity.softening / radius, 0.03), 2));
    std::array<double, kPoints> inward{};
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Vec3 offset = (1 / radius) * (bodies.position[i] - centre);
      const Vec3f at = vector_cast<float>(Vec3{dot(offset, first), dot(offset, second), dot(offset, axis)});
      for (int k = 0; k < kPoints && bodies.mass[i] > 0; ++k) {
        const float along = at.x * cosines[k] + at.y * sines[k];
        const float distance2 = dot(at, at) - 2 * along + 1 + softening2;
        inward[k] += bodies.mass[i] * ((1 - along) / (distance2 * std::sqrt(distance2)));
      }
    }
    double speed2 = gravity.constant * std::reduce(inward.begin(), inward.end()) / radius;
    for (int k = 0; k < kPoints; ++k) {
      const Vec3 outward = radius * (cosines.at(k) * first + sines.at(k) * second);
      speed2 -= dot(outward, fixed_fields_at(gravity, centre + outward, bodies.time).acceleration);
    }
    speeds.push_back(speed2 > 0 ? std::sqrt(speed2 / kPoints) : 0);
  }
  return speeds;
}

Structure::Structure(const Bodies& bodies, const Gravity& gravity, std::size_t count, std::vector<double> edges) {
  const Centre centre = find_centre(bodies);
  const Vec3 axis = spin_axis(bodies, centre);
  if (edges.empty()) edges = even_edges(bodies, centre.position, count);
  shells = radial_profile(bodies, centre, axis, edges);
  std::vector<double> radii(shells.size());
  std::ranges::transform(shells, radii.begin(), &Shell::radius);
  circular_speeds = virial::circular_speeds(subsample(bodies, 100'000, 1), {gravity.constant, gravity.softening},
                                            centre.position, axis, radii);
}

double bar_strength(const Bodies& bodies, const Vec3& centre, const Vec3& axis) {
  constexpr std::size_t kRings = 10;
  const auto sorted = by_distance(bodies, centre, axis);
  const auto [first, second] = plane_of(axis);
  const auto weight_of = weights_of(bodies);
  const std::size_t in_ring = sorted.size() * 4 / 5 / kRings;
  double greatest = 0;
  for (std::size_t ring = 0; ring < kRings; ++ring) {
    std::complex<double> wave;
    double weight = 0;
    for (const auto& [distance, i] : std::span(sorted).subspan(ring * in_ring, in_ring)) {
      const std::complex place(dot(bodies.position[i] - centre, first), dot(bodies.position[i] - centre, second));
      if (distance > 0) wave += weight_of(i) * (place / distance) * (place / distance);
      weight += weight_of(i);
    }
    if (weight > 0) greatest = std::max(greatest, std::abs(wave) / weight);
  }
  return greatest;
}

}  // namespace virial
