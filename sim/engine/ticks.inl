// A body at rung L takes steps of dt / 2^L, and time counts in ticks of the deepest rung. A body that is due holds
// the ticks of the step that it ends in its `active` flag.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

CONSTANT(kDeepestRung, 16);
CONSTANT(kTicks, 1 << kDeepestRung);

STRUCT(RungCounts) {
  uint bodies[kDeepestRung + 1];
  uint too_deep;
};

INDEX_FUNCTION uint ticks_at(uint rung) { return (uint)kTicks >> rung; }

// For a step of dt over `demand`. It is one beyond the deepest if none will do.
FUNCTION uint rung_for(float demand) {
  const uint bits = bits_of_float(0.999F * demand);
  return demand * 0.999F > 1 ? least(((bits - 1) >> 23) - 126, kDeepestRung + 1) : 0;
}

// Of a softened point mass: its acceleration over the softening, but for not vanishing in the core, where paths bend
// fastest. `distance2` includes the softening, which is no matter far off.
FUNCTION float strength_of_point(float mass, float distance2, float softening2) {
  return mass / distance2 / square_root(larger(softening2, 1e-4F * distance2));
}

// A row's word holds its rung, and above that the minimum for its next step.
FUNCTION uint rung_in(uint word) { return word & 255; }
FUNCTION uint least_rung_in(uint word) { return word >> 8; }
FUNCTION uint with_least_rung(uint word, uint rung) { return greatest(word, rung << 8 | rung_in(word)); }

END_SHARED
