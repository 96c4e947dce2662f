// Belts and rings. Angles are in degrees, and count from the x axis in the xy plane.
#pragma once

#include "sim/core/elements.hpp"
#include "sim/scene/models.hpp"

namespace virial {

/// Orbits with random phases.
struct Belt {
  double inner = 0;  ///< semi-major axes
  double outer = 0;
  double eccentricity = 0;  ///< the greatest
  double spread = 0;        ///< the greatest inclination
  double longitude = 0;     ///< the middle of an arc of mean longitudes
  double arc = 360;

  bool operator==(const Belt&) const = default;
};

/// Even in semi-major axis, or else in area, about a primary at the origin.
Bodies make_belt(const Belt& belt, bool even_in_area, double mass, double primary_mass, const Sampling& sampling);

}  // namespace virial
