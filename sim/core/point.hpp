#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "sim/core/reference_frame.hpp"

namespace virial {

/// A position and a mass, aligned to load in one access.
template <class Real>
struct alignas(4 * sizeof(Real)) Point {
  Real x, y, z, mass;

  [[nodiscard]] constexpr Vector3<Real> position() const { return {x, y, z}; }
};

template <class Real>
constexpr Point<Real> make_point(const Vector3<Real>& position, Real mass) {
  return {position.x, position.y, position.z, mass};
}

template <class Real>
constexpr Point<Real> to_local(const Point<double>& point, const ReferenceFrame& frame) {
  return make_point(vector_cast<Real>(frame.to_local(point.position())), static_cast<Real>(point.mass / frame.mass));
}

inline std::vector<Point<double>> points_of(const Bodies& bodies) {
  std::vector<Point<double>> points(bodies.size());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = make_point(bodies.position[i], bodies.mass[i]);
  return points;
}

/// The squared softening of a force pass and its floor, in the pass's own units: see pair.inl.
template <class Real>
struct Softening {
  Real squared;
  Real floor_squared;

  /// The default floor is the least length whose inverse cube fits Real with room for sums.
  static Softening of(double length, double floor = sizeof(Real) == 4 ? 0x1p-40 : 0x1p-300) {
    const double squared = std::clamp<double>(length * length, floor * floor, std::numeric_limits<Real>::max() / 4);
    return {static_cast<Real>(squared), static_cast<Real>(floor * floor)};
  }
};

}  // namespace virial
