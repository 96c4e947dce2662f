// Takes the place of this folder in a build without nvcc.

#include "sim/core/errors.hpp"
#include "sim/cuda/cuda_backend.hpp"

namespace virial::cuda {

constexpr const char* kReason =
    "this build has no CUDA; install the CUDA Toolkit 12 or later, delete build/ and build again";

std::vector<Device> list_devices() {
  return {{.kind = DeviceKind::cuda, .id = "cuda", .name = "NVIDIA CUDA", .reason = kReason}};
}

std::unique_ptr<Backend> make_backend(int /*device*/, const Bodies& /*bodies*/) { throw Error(kReason); }

}  // namespace virial::cuda
