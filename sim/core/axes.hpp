#pragma once

#include <cmath>
#include <numbers>

#include "sim/core/vec3.hpp"

namespace virial {

inline constexpr double kDegree = std::numbers::pi / 180;

/// Tips a vector about the x axis, then turns it about the z axis. Angles are in degrees.
class Axes {
 public:
  Axes(double inclination, double node) {
    const double tip = inclination * std::numbers::pi / 180;
    const double turn = node * std::numbers::pi / 180;
    x_ = {std::cos(turn), std::sin(turn), 0};
    z_ = {std::sin(tip) * std::sin(turn), -std::sin(tip) * std::cos(turn), std::cos(tip)};
    y_ = cross(z_, x_);
  }

  Vec3 operator()(const Vec3& v) const { return v.x * x_ + v.y * y_ + v.z * z_; }

 private:
  Vec3 x_;
  Vec3 y_;
  Vec3 z_;
};

/// The unit vector at a longitude and a latitude, in degrees.
inline Vec3 direction_at(double longitude, double latitude) {
  const double across = std::cos(latitude * kDegree);
  return {across * std::cos(longitude * kDegree), across * std::sin(longitude * kDegree), std::sin(latitude * kDegree)};
}

}  // namespace virial
