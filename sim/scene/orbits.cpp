#include "sim/scene/orbits.hpp"

#include <cmath>
#include <numbers>

#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/scene/placement.hpp"

namespace virial {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

/// Newton's method from the side on which it cannot overshoot.
double eccentric_anomaly(double mean, double e) {
  if (e < 1) mean = std::remainder(mean, 2 * std::numbers::pi);
  const double size = std::abs(mean);
  double anomaly = e < 1 ? std::min(size + e, std::numbers::pi) : std::asinh(size / (e - 1));
  while (true) {
    const double next = e < 1 ? anomaly - (anomaly - e * std::sin(anomaly) - size) / (1 - e * std::cos(anomaly))
                              : anomaly - (e * std::sinh(anomaly) - anomaly - size) / (e * std::cosh(anomaly) - 1);
    if (!(next < anomaly)) return std::copysign(anomaly, mean);
    anomaly = next;
  }
}

}  // namespace

std::pair<Vec3, Vec3> state_from(const Elements& elements, double gm) {
  const double e = elements.eccentricity;
  const double a = std::abs(elements.semi_major_axis);
  const double anomaly = eccentric_anomaly(elements.mean_anomaly * kDegree, e);
  const double cosine = e < 1 ? std::cos(anomaly) : std::cosh(anomaly);
  const double sine = e < 1 ? std::sin(anomaly) : std::sinh(anomaly);
  const double width = std::sqrt(std::abs(1 - e * e));
  const Axes turn(0, elements.periapsis);
  const Axes plane(elements.inclination, elements.node);
  return {plane(turn(a * Vec3{e < 1 ? cosine - e : e - cosine, width * sine, 0})),
          plane(turn(std::sqrt(gm / a) / std::abs(1 - e * cosine) * Vec3{-sine, width * cosine, 0}))};
}

Elements elements_from(const Vec3& position, const Vec3& velocity, double gm) {
  const Vec3 spin = cross(position, velocity);
  const Vec3 laplace = cross(velocity, spin) / gm - position / norm(position);
  const double e = norm(laplace);
  const double sideways = std::hypot(spin.x, spin.y);
  Elements elements{1 / (2 / norm(position) - dot(velocity, velocity) / gm), e, std::atan2(sideways, spin.z) / kDegree,
                    sideways > 1e-14 * norm(spin) ? std::atan2(spin.x, -spin.y) / kDegree : 0};
  const Axes plane(elements.inclination, elements.node);
  const auto angle_of = [&](const Vec3& v) { return std::atan2(dot(v, plane({0, 1, 0})), dot(v, plane({1, 0, 0}))); };
  const double periapsis = e > 1e-12 ? angle_of(laplace) : 0;
  const double anomaly = angle_of(position) - periapsis;
  const double sine = std::sqrt(std::abs(1 - e * e)) * std::sin(anomaly) / (1 + e * std::cos(anomaly));
  const double cosine = (e + std::cos(anomaly)) / (1 + e * std::cos(anomaly));
  elements.periapsis = periapsis / kDegree;
  elements.mean_anomaly = (e < 1 ? std::atan2(sine, cosine) - e * sine : e * sine - std::asinh(sine)) / kDegree;
  return elements;
}

Bodies make_belt(const Belt& belt, bool even_in_area, double mass, double primary_mass, const Sampling& sampling) {
  Bodies bodies = sampling.start();
  parallel_for(bodies.size(), kLightWork / 8, [&](std::size_t i) {
    Random random(sampling.seed, bodies.place_of(i));
    Elements elements{even_in_area ? std::sqrt(random.uniform(belt.inner * belt.inner, belt.outer * belt.outer))
                                   : random.uniform(belt.inner, belt.outer),
                      belt.eccentricity * std::sqrt(random.uniform()), belt.spread * std::sqrt(random.uniform()),
                      random.uniform(0, 360), random.uniform(0, 360)};
    elements.mean_anomaly = belt.longitude + belt.arc * random.uniform(-0.5, 0.5) - elements.node - elements.periapsis;
    std::tie(bodies.position[i], bodies.velocity[i]) = state_from(elements, sampling.gravity * primary_mass);
    bodies.mass[i] = mass / static_cast<double>(sampling.count);
  });
  return bodies;
}

}  // namespace virial
