#pragma once

#include "sim/compute/opencl/bindings.hpp"
#include "sim/core/device.hpp"

namespace virial::opencl {

/// Whether each kernel should be a program of its own. GPUs' drivers compile all of a program at once, which would take
/// a minute, though a run needs only a few of the kernels. Mesa's spends its time on each program instead.
bool builds_one_by_one(const cl::Device& found, const Device& device);

/// From the binary of an earlier start, if there is one. Throws DeviceFailure.
cl::Program build_program(const cl::Context& context, const cl::Device& found, const Device& device,
                          const std::string& text);

}  // namespace virial::opencl
