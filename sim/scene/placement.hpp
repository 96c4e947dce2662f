#pragma once

#include <array>
#include <optional>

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

/// How two bodies meet, at the moment when they would touch if they kept their shapes.
struct Impact {
  double angle = 45;  ///< between their motion and the line of their centres, so 0 is head on
  double speed = 1;   ///< in their mutual escape speeds

  bool operator==(const Impact&) const = default;
};

/// A Kepler orbit of two point masses, anticlockwise in the xy plane, with the pericentre on the y axis.
struct Orbit {
  double pericentre = 1;
  double eccentricity = 1;
  double separation = 10;        ///< at the start, on the way in; an ellipse that is smaller starts at its apocentre
  std::optional<Impact> impact;  ///< in place of the first two. A separation of zero is then twice that of contact.
  std::optional<double> mass_ratio;  ///< the second's over the first's, by which their whole mass is shared anew

  bool operator==(const Orbit&) const = default;
};

/// Adds to the position and velocity of both placements, about their centre of mass. `contact` is the sum of their
/// radii.
void put_on_orbit(const Orbit& orbit, double gravity, std::array<double, 2> masses, double contact, Placement& first,
                  Placement& second);

}  // namespace virial
