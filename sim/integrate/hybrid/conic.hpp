#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/core/vec3.hpp"

namespace virial {

inline double length_of(const Vec3& vector) { return std::sqrt(dot(vector, vector)); }

/// The Kepler orbit of a relative position and velocity.
struct Conic {
  Conic(const Vec3& offset, const Vec3& velocity, double attraction)
      : gm(attraction),
        per_axis(2 / length_of(offset) - dot(velocity, velocity) / gm),
        latus(dot(cross(offset, velocity), cross(offset, velocity)) / gm) {}

  [[nodiscard]] double eccentricity() const { return std::sqrt(std::max(0.0, 1 - latus * per_axis)); }
  [[nodiscard]] double pericentre() const { return latus / (1 + eccentricity()); }
  [[nodiscard]] double apocentre() const { return per_axis > 0 ? (1 + eccentricity()) / per_axis : HUGE_VAL; }
  [[nodiscard]] double period() const {
    return per_axis > 0 ? 2 * std::numbers::pi / (per_axis * std::sqrt(gm * per_axis)) : HUGE_VAL;
  }

  double gm;
  double per_axis;
  double latus;
};

}  // namespace virial
