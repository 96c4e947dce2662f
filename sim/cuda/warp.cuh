// Collective operations of a whole warp.
#pragma once

#include "sim/cuda/runtime.cuh"

namespace virial::cuda {

__device__ inline unsigned lane_index() { return threadIdx.x % kWarp; }

/// For a value on which all lanes agree. Once the compiler knows that, branches on it need no divergence handling.
__device__ inline unsigned uniform(unsigned value) { return __shfl_sync(kAllLanes, value, 0); }

template <class T>
__device__ T from_lane(T value, unsigned lane) {
  return __shfl_sync(kAllLanes, value, static_cast<int>(lane));
}

/// The sum over this lane and those below it.
__device__ inline unsigned running_sum(unsigned value) {
#pragma unroll
  for (unsigned gap = 1; gap < kWarp; gap *= 2) {
    const unsigned below = __shfl_up_sync(kAllLanes, value, gap);
    if (lane_index() >= gap) value += below;
  }
  return value;
}

__device__ inline unsigned warp_or(unsigned bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(kAllLanes, bits);
#else
  for (unsigned gap = kWarp / 2; gap > 0; gap /= 2) bits |= __shfl_xor_sync(kAllLanes, bits, gap);
  return bits;
#endif
}

/// Over each group of `Lanes` neighbours.
template <unsigned Lanes = kWarp>
__device__ float warp_sum(float value) {
#pragma unroll
  for (unsigned gap = Lanes / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(kAllLanes, value, gap);
  return value;
}

/// Lane i gets the warp's sum of values[i], in 31 shuffles rather than 160. The values are spoilt.
__device__ __forceinline__ float transposed_sum(float* values) {
#pragma unroll
  for (unsigned half = kWarp / 2; half > 0; half /= 2) {
    const bool upper = (lane_index() & half) != 0;
#pragma unroll
    for (unsigned i = 0; i < kWarp / 2; ++i) {
      if (i >= half) continue;
      const float given = upper ? values[i] : values[i + half];
      values[i] = (upper ? values[i + half] : values[i]) + __shfl_xor_sync(kAllLanes, given, half);
    }
  }
  return values[0];
}

/// The lanes for which something holds.
class Vote {
 public:
  __device__ explicit Vote(bool holds) : lanes_(__ballot_sync(kAllLanes, holds)) {}

  [[nodiscard]] __device__ unsigned count() const { return __popc(lanes_); }
  [[nodiscard]] __device__ unsigned below_me() const { return __popc(lanes_ & ((1U << lane_index()) - 1)); }

 private:
  unsigned lanes_;
};

}  // namespace virial::cuda
