#pragma once

#include "sim/core/bodies.hpp"

namespace virial {

/// The coordinates that forces are computed in and vertices are written in: near the bodies and of order one, so
/// that float32 neither overflows on SI input nor loses a small system far from the origin.
/// The units are powers of two, so changing them rounds nothing.
struct ReferenceFrame {
  Vec3 origin;
  Vec3 velocity;  ///< of the origin, which travels with the centre of mass
  double length = 1;
  double mass = 1;

  [[nodiscard]] constexpr Vec3 to_local(const Vec3& position) const { return (1 / length) * (position - origin); }

  [[nodiscard]] constexpr ReferenceFrame after(double dt) const {
    return {origin + dt * velocity, velocity, length, mass};
  }

  /// What a result computed in this frame with G = 1 is multiplied by.
  [[nodiscard]] constexpr double potential_unit(double gravity) const { return gravity * (mass / length); }
  [[nodiscard]] constexpr double acceleration_unit(double gravity) const { return potential_unit(gravity) / length; }
};

ReferenceFrame fit_frame(const Bodies& bodies);

/// The least power of two above a positive value; 1 for zero.
double power_of_two_above(double value);

}  // namespace virial
