#pragma once

#include <vector>

#include "sim/compute/context.hpp"

namespace virial::opencl {

/// Of all platforms; empty if there is none.
std::vector<Device> list_devices();

/// It uses the device's own float64 only if `device` says that there is one.
std::unique_ptr<Context> make_context(const Device& device);

}  // namespace virial::opencl
