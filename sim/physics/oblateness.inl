// The gravity of an equatorial bulge. Float64 only.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

// Beyond this, the bulge adds less than a billionth to the body's attraction.
FUNCTION bool feels_bulge(double j2, double radius2, double distance2) {
  return fabs(j2) * radius2 > 6e-10 * distance2;
}

// For G M = 1, the acceleration is `radial` times the offset from the body plus `polar` times its pole. `height` is the
// offset along the pole. Inside the body it falls to zero, so that a point may pass through.
FUNCTION void bulge_attraction(double j2, double radius2, double distance2, double height, double* radial,
                               double* polar) {
  const double outside2 = distance2 > radius2 ? distance2 : radius2;
  const double scale = -1.5 * j2 * radius2 / (outside2 * outside2 * sqrt(outside2));
  *radial = scale * (1 - 5 * height * height / outside2);
  *polar = 2 * scale * height;
}

END_SHARED
