// Float64 only.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

// In harmonic coordinates (Kidder 1995, equation 2.2), the relative acceleration gains -G M / r^2 times the sum of
// `radial` times the direction and `along` times the velocity. Speeds are in units of c, and `ratio` is the reduced
// mass over the whole.
FUNCTION void post_newtonian(double speed2, double outward, double potential, double ratio, double* radial,
                             double* along) {
  const double radiation = 1.6 * ratio * potential;
  *radial = (1 + 3 * ratio) * speed2 - (4 + 2 * ratio) * potential - 1.5 * ratio * outward * outward -
            radiation * outward * (3 * speed2 + 17.0 / 3 * potential);
  *along = (2 * ratio - 4) * outward + radiation * (speed2 + 3 * potential);
}

END_SHARED
