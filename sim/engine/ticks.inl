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

FUNCTION uint ticks_at(uint rung) { return (uint)kTicks >> rung; }

END_SHARED
