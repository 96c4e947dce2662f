// Float64 only.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

// In harmonic coordinates, the relative acceleration gains -G M / r^2 times the sum of `radial` times the direction and
// `along` times the velocity. Speeds are in units of c, and `ratio` is the reduced mass over the whole.
//
// To first order this is Kidder's (1995) equation 2.2, under which gravity would repel within 4.5 GM/c^2. So the terms
// of a test body are Schwarzschild's exact ones (Kidder, Will and Wiseman 1993), and the others fade as its weight
// does.
FUNCTION void post_newtonian(double speed2, double outward, double potential, double ratio, double* radial,
                             double* along) {
  const double depth = potential < 0.5 ? potential : 0.5;  // where the horizons touch
  const double relief = depth * (4 + depth * (3 + depth)) / ((1 + depth) * (1 + depth) * (1 + depth));
  const double drag = (2 - depth) / (1 - depth * depth) * outward;
  const double mutual = ratio * (1 - relief);
  const double radiation = 1.6 * ratio * depth;
  *radial = speed2 - relief - drag * depth * outward + mutual * (3 * speed2 - 2 * depth - 1.5 * outward * outward) -
            radiation * outward * (3 * speed2 + 17.0 / 3 * depth);
  *along = 2 * (mutual * outward - drag) + radiation * (speed2 + 3 * depth);
}

END_SHARED
