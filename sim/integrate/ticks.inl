// A body at level L takes steps of dt / 2^L, and time counts in ticks of the deepest level. A body that is due holds
// the ticks of the step that it ends in its `active` flag.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

CONSTANT(kDeepestLevel, 16);
CONSTANT(kTicks, 1 << kDeepestLevel);

STRUCT(LevelCounts) {
  uint bodies[kDeepestLevel + 1];
  uint too_deep;
};

FUNCTION uint ticks_at(uint level) { return (uint)kTicks >> level; }

END_SHARED
