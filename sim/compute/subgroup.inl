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
#define FOR_VECTOR(k, count) for (int k = 0; (k) < (count); ++(k))
#define UNROLL_IN_VECTOR NO_UNROLL

#else

CONSTANT(kSubgroup, 1);
#define SUBGROUP_INDEX item
// A short loop that is to become one vector. Unrolled first, it would stay scalar.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared
#define FOR_VECTOR(k, count) _Pragma("GCC unroll 1") for (int k = 0; (k) < (count); ++(k))
#define UNROLL_IN_VECTOR UNROLL  // for a loop within that
FUNCTION uint subgroup_lane() { return 0; }
FUNCTION void sync_subgroup() {}
FUNCTION uint subgroup_vote(Warp /*warp*/, bool holds) { return holds ? 1 : 0; }
FUNCTION void subgroup_add(uint* sum, uint amount) { *sum += amount; }
FUNCTION uint subgroup_or(Warp /*warp*/, uint bits) { return bits; }
FUNCTION uint subgroup_running_sum(Warp /*warp*/, uint value) { return value; }
FUNCTION float subgroup_sum(Warp /*warp*/, float value, uint /*lanes*/) { return value; }
FUNCTION float subgroup_max(Warp /*warp*/, float value, uint /*lanes*/) { return value; }

#endif

// Of a row of `width` quads that lanes read side by side. A GPU's lane loads a whole quad at once, and a CPU's vector
// the same component of each.
FUNCTION GLOBAL float* component_in(GLOBAL Quad* row, uint width, ulong k, uint component) {
  return (GLOBAL float*)row + (kSubgroup > 1 ? 4 * k + component : (ulong)width * component + k);
}

// As load_constant().
FUNCTION Quad quad_in(GLOBAL Quad* row, uint width, ulong k) {
  if (kSubgroup > 1) return load_constant(row + k);
  return quad(*component_in(row, width, k, 0), *component_in(row, width, k, 1), *component_in(row, width, k, 2),
              *component_in(row, width, k, 3));
}

FUNCTION void store_in(GLOBAL Quad* row, uint width, ulong k, Quad value) {
  if (kSubgroup > 1) {
    row[k] = value;
    return;
  }
  *component_in(row, width, k, 0) = value.x, *component_in(row, width, k, 1) = value.y;
  *component_in(row, width, k, 2) = value.z, *component_in(row, width, k, 3) = value.w;
}

END_SHARED
