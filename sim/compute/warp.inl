// A warp is a group of 32 lanes that work on one thing together. Under CUDA it is a warp. Under OpenCL it meets in
// local memory, at barriers, so the device's own width does not matter. All lanes must make each call.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

CONSTANT(kWarp, 32);
CONSTANT(kChoices, 4);

// This many warps on a CUDA multiprocessor leave each lane 96 registers.
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 750 || __CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 870)
CONSTANT(kResidentWarps, 16);  // all the blocks that these hold
#else
CONSTANT(kResidentWarps, 20);
#endif

// An OpenCL driver for CPUs compiles what follows a barrier once for each way to reach it, which can take minutes.
#if defined(__OPENCL_VERSION__) && !defined(IS_GPU)
#define MAY_SKIP_BARRIERS false
#else
#define MAY_SKIP_BARRIERS true
#endif

// For each choice, the lanes that made it.
STRUCT(Votes) { uint lanes[kChoices]; };

#ifdef __CUDACC__

struct Warp {};
#define FORM_WARP(warp, rows) const Warp warp = {}

FUNCTION void sync_warp() { __syncwarp(); }
FUNCTION uint warp_vote(Warp, bool holds) { return __ballot_sync(~0U, holds); }
FUNCTION uint from_lane(Warp, uint value, uint lane) { return __shfl_sync(~0U, value, static_cast<int>(lane)); }
// For a value on which all lanes agree. Once the compiler knows that, branches on it need no divergence handling.
FUNCTION uint agreed(uint value) { return __shfl_sync(~0U, value, 0); }
// Where no other lane adds. An atomic spares waiting for the old value.
FUNCTION void add_in_place(float* place, float value) { atomicAdd(place, value); }

FUNCTION Votes warp_votes(Warp warp, uint choice) {
  return {{warp_vote(warp, choice == 0), warp_vote(warp, choice == 1), warp_vote(warp, choice == 2),
           warp_vote(warp, choice == 3)}};
}

FUNCTION uint warp_or(Warp, uint bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(~0U, bits);
#else
  for (uint gap = kWarp / 2; gap > 0; gap /= 2) bits |= __shfl_xor_sync(~0U, bits, gap);
  return bits;
#endif
}

// Over this lane and those below it.
FUNCTION uint running_sum(Warp, uint value) {
  UNROLL
  for (uint gap = 1; gap < kWarp; gap *= 2) {
    const uint below = __shfl_up_sync(~0U, value, gap);
    if (lane_index() >= gap) value += below;
  }
  return value;
}

// Over each `lanes` neighbours, which is a power of two.
FUNCTION float warp_sum(Warp, float value, uint lanes) {
  for (uint gap = lanes / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(~0U, value, gap);
  return value;
}

FUNCTION float warp_max(Warp, float value, uint lanes) {
  for (uint gap = lanes / 2; gap > 0; gap /= 2) value = fmaxf(value, __shfl_xor_sync(~0U, value, gap));
  return value;
}

// Lane i gets the sum of values[i], in 31 shuffles rather than 160. It spoils the values, and needs a warp of 33 rows.
FUNCTION float transposed_sum(Warp, float* values) {
  UNROLL
  for (uint width = kWarp / 2; width > 0; width /= 2) {
    const bool upper = (lane_index() & width) != 0;
    UNROLL
    for (uint i = 0; i < kWarp / 2; ++i) {
      if (i >= width) continue;
      const float given = upper ? values[i] : values[i + width];
      values[i] = (upper ? values[i + width] : values[i]) + __shfl_xor_sync(~0U, given, width);
    }
  }
  return values[0];
}

#elif defined(__OPENCL_VERSION__)

typedef LOCAL uint* Warp;
#define FORM_WARP(warp, rows) SHARED uint warp[(rows)*kWarp] ALIGNED(16)
#define sync_warp sync_group
#define agreed(value) (value)
#define add_in_place(place, value) (*(place) += (value))

FUNCTION void show_warp(Warp warp, uint value) {
  sync_warp();
  warp[lane_index()] = value;
  sync_warp();
}

FUNCTION uint from_lane(Warp warp, uint value, uint lane) {
  show_warp(warp, value);
  return warp[lane];
}

FUNCTION uint warp_or(Warp warp, uint bits) {
  show_warp(warp, bits);
  uint4 all = 0;
  UNROLL
  for (int i = 0; i < kWarp / 4; ++i) all |= ((LOCAL const uint4*)warp)[i];
  return all.x | all.y | all.z | all.w;
}

FUNCTION uint warp_vote(Warp warp, bool holds) { return warp_or(warp, (uint)holds << lane_index()); }

// A lane shows its choice as one bit of a byte, and a product gathers that bit of four bytes.
FUNCTION Votes warp_votes(Warp warp, uint choice) {
  sync_warp();
  ((LOCAL uchar*)warp)[lane_index()] = (1U << choice) & 15;
  sync_warp();
  Votes votes = {{0, 0, 0, 0}};
  UNROLL
  for (int i = 0; i < kWarp / 8; ++i) {
    const uint eight = warp[2 * i] | warp[2 * i + 1] << 4;
    UNROLL
    for (int k = 0; k < kChoices; ++k) votes.lanes[k] |= (eight >> k & 0x11111111) * 0x01020408 >> 24 << 8 * i;
  }
  return votes;
}

FUNCTION uint running_sum(Warp warp, uint value) {
  show_warp(warp, value);
  uint sum = 0;
  UNROLL
  for (uint i = 0; i < kWarp; ++i) sum += i <= lane_index() ? warp[i] : 0;
  return sum;
}

FUNCTION float warp_sum(Warp warp, float value, uint lanes) {
  show_warp(warp, as_uint(value));
  float sum = 0;
  for (uint i = 0; i < lanes; ++i) sum += as_float(warp[(lane_index() & ~(lanes - 1)) + i]);
  return sum;
}

FUNCTION float warp_max(Warp warp, float value, uint lanes) {
  show_warp(warp, as_uint(value));
  for (uint i = 0; i < lanes; ++i) value = fmax(value, as_float(warp[(lane_index() & ~(lanes - 1)) + i]));
  return value;
}

FUNCTION float transposed_sum(Warp warp, float* values) {
  sync_warp();
  UNROLL
  for (int i = 0; i < kWarp; ++i) warp[i * (kWarp + 1) + lane_index()] = as_uint(values[i]);
  sync_warp();
  float sum = 0;
  UNROLL
  for (int i = 0; i < kWarp; ++i) sum += as_float(warp[lane_index() * (kWarp + 1) + i]);
  return sum;
}

#else

struct Warp {};
#define FORM_WARP(warp, rows) const Warp warp = {}
void sync_warp();
uint agreed(uint value);
void add_in_place(float* place, float value);
uint from_lane(Warp warp, uint value, uint lane);
uint warp_or(Warp warp, uint bits);
uint warp_vote(Warp warp, bool holds);
Votes warp_votes(Warp warp, uint choice);
uint running_sum(Warp warp, uint value);
float warp_sum(Warp warp, float value, uint lanes);
float warp_max(Warp warp, float value, uint lanes);
float transposed_sum(Warp warp, float* values);

#endif

FUNCTION uint lanes_below(uint lanes) { return count_ones(lanes & ((1U << lane_index()) - 1)); }

END_SHARED
