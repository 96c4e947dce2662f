// Galactic coordinates: x toward the centre of the Milky Way, y along its rotation, and z to its north pole.
#pragma once

#include "sim/core/axes.hpp"

namespace virial {

/// The Sun's, about the local standard of rest, in km/s (Schönrich, Binney and Dehnen 2010).
inline constexpr Vec3 kSolarMotion{11.1, 12.24, 7.25};
/// Above the Galaxy's plane, in pc (Bennett and Bovy 2019).
inline constexpr double kSolarHeight = 20.8;

/// Of a vector in the ICRF, by the Hipparcos catalogue's definition.
inline Vec3 to_galactic(const Vec3& equatorial) {
  constexpr double kPoleAscension = 192.85948;
  constexpr double kPoleDeclination = 27.12825;
  constexpr double kNodeLongitude = 32.93192;
  static const Axes kToNode(0, -90 - kPoleAscension);
  static const Axes kTip(kPoleDeclination - 90, kNodeLongitude);
  return kTip(kToNode(equatorial));
}

}  // namespace virial
