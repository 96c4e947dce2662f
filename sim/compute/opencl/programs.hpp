#pragma once

#include "sim/compute/opencl/bindings.hpp"
#include "sim/core/device.hpp"

namespace virial::opencl {

/// From the binary of an earlier start, if there is one. Throws DeviceFailure.
cl::Program build_program(const cl::Context& context, const cl::Device& found, const Device& device, const char* text);

}  // namespace virial::opencl
