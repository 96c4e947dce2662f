// Keeps Jeans's length at twice the resolution, so that clumps which could not be followed do not form (Robertson and
// Kravtsov 2008). Only gas that cools has it.
#pragma once

#include "sim/modules/sph/gas.inl"

BEGIN_SHARED

STRUCT(PressureFloor) {
  float strength;  // zero without one, and else one over the scale factor
  float softening;
  float thin;  // a density below which it fades, or zero
};

// With a body's own softening, if there are any.
FUNCTION PressureFloor floor_for(PressureFloor least, GLOBAL const Float64* softenings, uint row, GasScales scales) {
  if (softenings && least.strength > 0) least.softening = to_float(float64_mul(softenings[row], scales.per_length));
  return least;
}

FUNCTION float least_energy(float mass, float smoothing, GasScales scales, PressureFloor least) {
  if (least.strength == 0) return 0;
  const float length = 2 * larger(smoothing, least.softening);
  const float density = density_of(mass, smoothing);
  const float strength = density < least.thin ? least.strength * density / least.thin : least.strength;
  return strength * length * length * density / (3.14159265F * (scales.gamma - 1));
}

END_SHARED
