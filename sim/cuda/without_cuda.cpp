// Takes the place of this folder in a build without nvcc.

#include "sim/core/errors.hpp"
#include "sim/cuda/cuda_backend.hpp"

namespace virial::cuda {

constexpr const char* kReason = "this build has no CUDA; scripts/run adds it where it finds NVIDIA's driver";

std::vector<Device> list_devices() {
  return {{.kind = DeviceKind::cuda, .id = "cuda", .name = "NVIDIA CUDA", .reason = kReason}};
}

std::unique_ptr<Backend> make_backend(int /*device*/, const Bodies& /*bodies*/) { throw Error(kReason); }

}  // namespace virial::cuda
