// For kernels that are written in CUDA itself.
#pragma once

#include <cuda_runtime.h>

#include <string>

#include "common/errors.hpp"
#include "sim/compute/context.hpp"

namespace virial::cuda {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a later, innocent call would report it again
  if (status == cudaErrorMemoryAllocation) throw DeviceFailure("out of GPU memory; try fewer bodies");
  throw DeviceFailure(std::string("CUDA failed to ") + action + ": " + cudaGetErrorString(status));
}

/// Also makes the context's device the calling thread's current one.
cudaStream_t stream_of(Context& context);

}  // namespace virial::cuda
