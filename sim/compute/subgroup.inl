// A subgroup is a warp where there are warps, and one lane on the CPU, so that a kernel for warps needs no second
// version.
#pragma once

#include "sim/compute/warp.inl"

BEGIN_SHARED

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)

CONSTANT(kSubgroup, kWarp);
#define SUBGROUP_INDEX group_index()
#define subgroup_lane lane_index
#define sync_subgroup sync_warp
#define subgroup_vote warp_vote
#define subgroup_add add_atomically  // in its common memory
#define subgroup_or warp_or
#define subgroup_running_sum running_sum
#define subgroup_sum warp_sum
#define subgroup_max warp_max

#else

CONSTANT(kSubgroup, 1);
#define SUBGROUP_INDEX item
FUNCTION uint subgroup_lane() { return 0; }
FUNCTION void sync_subgroup() {}
FUNCTION uint subgroup_vote(Warp /*warp*/, bool holds) { return holds ? 1 : 0; }
FUNCTION void subgroup_add(uint* sum, uint amount) { *sum += amount; }
FUNCTION uint subgroup_or(Warp /*warp*/, uint bits) { return bits; }
FUNCTION uint subgroup_running_sum(Warp /*warp*/, uint value) { return value; }
FUNCTION float subgroup_sum(Warp /*warp*/, float value, uint /*lanes*/) { return value; }
FUNCTION float subgroup_max(Warp /*warp*/, float value, uint /*lanes*/) { return value; }

#endif

END_SHARED
