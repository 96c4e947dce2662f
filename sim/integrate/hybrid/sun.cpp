#include "sim/integrate/hybrid/sun.hpp"

#include <algorithm>
#include <cmath>

#include "sim/integrate/hybrid/conic.hpp"
#include "sim/integrate/planets/wisdom_holman.hpp"

namespace virial {
namespace {

/// The least distance that a planet will come to. Its sun's recoil is not in its conic, so substeps must resolve that.
double nearest_planet(const Bodies& bodies, std::size_t sun, double gravity) {
  constexpr double kLightestPlanet = 1e-5;
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.mass[i] <= kLightestPlanet * bodies.mass[sun] || i == sun) continue;
    const Vec3 offset = bodies.position[i] - bodies.position[sun];
    const Vec3 velocity = bodies.velocity[i] - bodies.velocity[sun];
    const Conic conic(offset, velocity, gravity * bodies.mass[sun]);
    const bool leaves = conic.per_axis <= 0 && dot(offset, velocity) > 0;
    least = std::min(least, leaves ? length_of(offset) : conic.pericentre());
  }
  return least;
}

/// The least semi-major axis, or distance of a body that is not bound.
double smallest_orbit(const Bodies& bodies, std::size_t sun, double gravity) {
  const double per_gm = 1 / (gravity * bodies.mass[sun]);
  double most = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.position[i] == bodies.position[sun]) continue;
    const Vec3 velocity = bodies.velocity[i] - bodies.velocity[sun];
    const double per_distance = 1 / length_of(bodies.position[i] - bodies.position[sun]);
    const double per_axis = 2 * per_distance - dot(velocity, velocity) * per_gm;
    most = std::max(most, per_axis > 0 ? per_axis : per_distance);
  }
  return 1 / most;
}

}  // namespace

std::optional<std::size_t> find_sun(const Bodies& bodies, const Gravity& gravity) {
  const std::size_t sun = heaviest_of(bodies);
  const double mass = bodies.mass[sun];
  if (gravity.constant == 0 || gravity.has_fields() || mass <= 0.5 * global_mass(bodies)) return std::nullopt;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (i != sun && (bodies.mass[i] > kCompanionMass * mass || softening2_between(bodies, gravity, i, sun) > 0))
      return std::nullopt;
  }
  // The shells follow a plunge at less cost than the substeps of all bodies would.
  const double nearest = nearest_planet(bodies, sun, gravity.constant);
  if (is_finite(nearest) && nearest < smallest_orbit(bodies, sun, gravity.constant) / 20) return std::nullopt;
  return sun;
}

double innermost_time(const Bodies& bodies, std::size_t sun, double gravity) {
  const double radius = std::min(nearest_planet(bodies, sun, gravity), smallest_orbit(bodies, sun, gravity));
  return radius * std::sqrt(radius / (gravity * bodies.mass[sun]));
}

}  // namespace virial
