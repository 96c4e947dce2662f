// How a scene asks to be shown. The simulation reads none of it.
#pragma once

#include <array>
#include <cstdint>

#include "sim/core/bodies.hpp"

namespace virial {

enum class Colouring : std::uint8_t { population, origin, speed, density, line_of_sight, gas_density, temperature };
enum class Tone : std::uint8_t { asinh, filmic };

constexpr auto names_of(Colouring /*tag*/) {
  return std::array{"population", "origin", "speed", "density", "line-of-sight", "gas-density", "temperature"};
}
constexpr auto names_of(Tone /*tag*/) { return std::array{"asinh", "filmic"}; }

struct Look {
  static constexpr double kLongestTrail = 60;

  Colouring colour = Colouring::population;
  Tone tone = Tone::asinh;
  bool auto_exposure = true;
  double exposure = 0;  ///< stops, on top of the automatic exposure if that is on
  double bloom = 0.4;
  double dust = 1;
  std::array<bool, kBodyTypes> hidden{false, true};
  double trails = 3;  ///< seconds of film
  bool names = true;
  bool clock = false;
  bool scale_bar = false;
  bool axes = false;
  bool title = false;
  double slab = 1;       ///< the share of a periodic box that is shown, along z
  bool endless = false;  ///< that box is cut out round wherever the camera looks

  [[nodiscard]] bool shows(BodyType type) const { return !hidden.at(static_cast<std::size_t>(type)); }
  [[nodiscard]] bool shows_gas_alone() const { return colour >= Colouring::gas_density; }
  [[nodiscard]] bool shows_motion() const { return colour == Colouring::speed || colour == Colouring::line_of_sight; }

  bool operator==(const Look&) const = default;
};

/// A camera that looks at a target, with z up. Lengths are in the source's units and angles in degrees.
struct Pose {
  Vec3 target;
  double radius = 1;   ///< what fits between the target and the picture's nearest edge
  double azimuth = 0;  ///< about the z axis; whole turns count along a path
  double tilt = 30;    ///< from looking down the z axis

  bool operator==(const Pose&) const = default;
};

struct Keyframe {
  double seconds = 0;
  Pose pose;

  bool operator==(const Keyframe&) const = default;
};

}  // namespace virial
