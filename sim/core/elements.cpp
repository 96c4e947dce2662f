#include "sim/core/elements.hpp"

#include <algorithm>

#include "sim/core/axes.hpp"

namespace virial {
namespace {

// Nearer to one than this, rounding in Kepler's equation costs more than the parabola does.
constexpr double kNearParabola = 1e-8;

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

/// Barker's equation. Both are in the orbit's plane.
std::pair<Vec3, Vec3> on_parabola(double pericentre, double gm, double since) {
  const double speed = std::sqrt(2 * gm / pericentre);
  const double tangent = 2 * std::sinh(std::asinh(0.75 * speed * since / pericentre) / 3);
  return {pericentre * Vec3{1 - tangent * tangent, 2 * tangent, 0},
          speed / (1 + tangent * tangent) * Vec3{-tangent, 1, 0}};
}

std::pair<Vec3, Vec3> on_central_conic(double a, double e, double gm, double mean_anomaly) {
  const double anomaly = eccentric_anomaly(mean_anomaly * kDegree, e);
  const double cosine = e < 1 ? std::cos(anomaly) : std::cosh(anomaly);
  const double sine = e < 1 ? std::sin(anomaly) : std::sinh(anomaly);
  const double width = std::sqrt(std::abs(1 - e * e));
  return {a * Vec3{e < 1 ? cosine - e : e - cosine, width * sine, 0},
          std::sqrt(gm / a) / std::abs(1 - e * cosine) * Vec3{-sine, width * cosine, 0}};
}

}  // namespace

const char* Elements::fault() const {
  if (!(eccentricity >= 0)) return "the eccentricity is negative";
  if (pericentre && !(*pericentre > 0)) return "the pericentre must be positive";
  if (eccentricity == 1 && (!pericentre || (!pericentre_time && mean_anomaly != 0)))
    return "a parabola needs a pericentre and a pericentre_time";
  if (pericentre || (eccentricity < 1 ? semi_major_axis > 0 : semi_major_axis < 0)) return nullptr;
  return "the eccentricity must be below 1, or above 1 with a negative semi_major_axis";
}

double mean_motion(double semi_major_axis, double gm) {
  return std::sqrt(gm / std::abs(semi_major_axis)) / std::abs(semi_major_axis) / kDegree;
}

std::pair<Vec3, Vec3> state_from(const Elements& elements, double gm, double time) {
  const double e = elements.eccentricity;
  const double a = elements.axis();
  const double since = time - elements.pericentre_time.value_or(time);
  const auto [position, velocity] =
      std::abs(1 - e) < kNearParabola && (elements.pericentre_time || e == 1)
          ? on_parabola(elements.pericentre.value_or(a * (1 - e)), gm, since)
          : on_central_conic(std::abs(a), e, gm,
                             elements.pericentre_time ? mean_motion(a, gm) * since : elements.mean_anomaly);
  const Axes turn(0, elements.periapsis);
  const Axes plane(elements.inclination, elements.node);
  return {plane(turn(position)), plane(turn(velocity))};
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

Elements all_elements_from(const Vec3& position, const Vec3& velocity, double gm, double time) {
  Elements elements = elements_from(position, velocity, gm);
  const Vec3 spin = cross(position, velocity);
  const double pericentre = dot(spin, spin) / (gm * (1 + elements.eccentricity));
  const double outward = dot(position, velocity) / gm;
  elements.pericentre = pericentre;
  elements.pericentre_time = time - (std::abs(1 - elements.eccentricity) < kNearParabola
                                         ? outward * (pericentre + gm * outward * outward / 6)
                                         : elements.mean_anomaly / mean_motion(elements.semi_major_axis, gm));
  return elements;
}

}  // namespace virial
