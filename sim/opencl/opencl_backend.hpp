#pragma once

#include <memory>
#include <vector>

#include "sim/core/backend.hpp"
#include "sim/core/device.hpp"

namespace virial::opencl {

/// Of all platforms; empty if there is none.
std::vector<Device> list_devices();

/// It uses the device's own float64 only if `device` says that there is one. `threads` build the solver's tree.
std::unique_ptr<Backend> make_backend(const Device& device, const Bodies& bodies, int threads);

}  // namespace virial::opencl
