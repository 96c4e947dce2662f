// Bodies on Kepler orbits. Angles are in degrees, and count from the x axis in the xy plane.
#pragma once

#include "sim/scene/models.hpp"

namespace virial {

struct Elements {
  double semi_major_axis = 1;  ///< negative for a hyperbola
  double eccentricity = 0;
  double inclination = 0;
  double node = 0;
  double periapsis = 0;  ///< from the ascending node
  double mean_anomaly = 0;

  bool operator==(const Elements&) const = default;
};

/// The position and velocity about the primary. `gm` is G times the sum of the two masses.
std::pair<Vec3, Vec3> state_from(const Elements& elements, double gm);

/// The other way. A circle's periapsis is at its node, and the node of an orbit in the xy plane on the x axis.
Elements elements_from(const Vec3& position, const Vec3& velocity, double gm);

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
