// What a body goes round.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "sim/core/bodies.hpp"
#include "sim/core/elements.hpp"

namespace virial {

struct PointMass {
  double mass = 0;
  Vec3 position;
  Vec3 velocity;

  /// Becomes the barycentre of the two.
  void join(const PointMass& other);
};

inline PointMass point_mass_of(const Bodies& bodies, std::size_t body) {
  return {bodies.mass[body], bodies.position[body], bodies.velocity[body]};
}

/// With this share of a body's mass, another is its companion: wider orbits go round both.
inline constexpr double kLeastCompanion = 0.01;

struct Barycentre : PointMass {
  std::size_t heaviest = 0;  ///< of its members
  std::size_t members = 1;
};

/// Of `host` and its companions within that distance. A crowd of them is a cluster, and does not count.
Barycentre with_companions(std::span<const PointMass> candidates, std::size_t host, double distance);

/// The heavier candidate whose tide is strongest at the body, with its companions inside the orbit.
std::optional<Barycentre> find_primary(std::span<const PointMass> candidates, double mass, const Vec3& position);

/// The places of the bodies that others may go round: the heaviest few dozen.
std::vector<std::uint32_t> possible_primaries(const Bodies& bodies);

inline constexpr std::array kElementNames{"semi_major_axis", "eccentricity", "inclination", "node",
                                          "periapsis",       "mean_anomaly", "pericentre",  "pericentre_time"};

struct OsculatingOrbit {
  std::uint64_t primary = 0;                         ///< its id, or the body's own if it has none
  std::array<double, kElementNames.size()> numbers;  ///< then NaN
};

/// Of each body, about some of the `primaries`. Angles are from 0 to 360, but for a hyperbola's mean anomaly.
std::vector<OsculatingOrbit> osculating_orbits(const Bodies& bodies, const Bodies& primaries, double gravity);
std::vector<OsculatingOrbit> osculating_orbits(const Bodies& bodies, double gravity);

}  // namespace virial
