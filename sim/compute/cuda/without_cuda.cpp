// Takes the place of this folder's other files in a build without nvcc.

#include "common/errors.hpp"
#include "sim/compute/cuda/cuda_context.hpp"

namespace virial::cuda {

constexpr const char* kReason = "this build has no CUDA; scripts/run adds it where it finds NVIDIA's driver";

std::vector<Device> list_devices() {
  return {{.kind = DeviceKind::cuda, .id = "cuda", .name = "NVIDIA CUDA", .reason = kReason}};
}

std::unique_ptr<Context> make_context(const Device& /*device*/) { throw Error(kReason); }

unsigned resident_groups(Context& /*context*/, const KernelCode& /*code*/) { throw Error(kReason); }

void wait_for_all(const Device& /*device*/) { throw Error(kReason); }

}  // namespace virial::cuda
