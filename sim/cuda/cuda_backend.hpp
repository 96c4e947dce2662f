#pragma once

#include <memory>
#include <vector>

#include "sim/core/backend.hpp"
#include "sim/core/device.hpp"

namespace virial::cuda {

/// The CUDA devices, or one unavailable entry that says why there are none.
std::vector<Device> list_devices();

std::unique_ptr<Backend> make_backend(int device, const Bodies& bodies);

}  // namespace virial::cuda
