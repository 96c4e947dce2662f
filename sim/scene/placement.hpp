#pragma once

#include <array>

#include "sim/core/axes.hpp"
#include "sim/core/bodies.hpp"

namespace virial {

/// Where a model goes. It is tipped about the x axis, turned about the z axis, then moved. Angles are in degrees.
struct Placement {
  Vec3 position;
  Vec3 velocity;
  double inclination = 0;
  double node = 0;

  bool operator==(const Placement&) const = default;
};

void place(Bodies& bodies, const Placement& placement);

/// A Kepler orbit of two point masses, anticlockwise in the xy plane, with the pericentre on the y axis.
struct Orbit {
  double pericentre = 1;
  double eccentricity = 1;
  double separation = 10;  ///< at the start, on the way in; an ellipse that is smaller starts at its apocentre

  bool operator==(const Orbit&) const = default;
};

/// Adds to the position and velocity of both placements, about their centre of mass.
void put_on_orbit(const Orbit& orbit, double gravity, std::array<double, 2> masses, Placement& first,
                  Placement& second);

}  // namespace virial
