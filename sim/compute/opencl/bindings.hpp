// Khronos' C++ bindings, held to OpenCL 1.2.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <vector>

namespace virial::opencl {

/// In the order that gives them their indices.
std::vector<cl::Device> all_devices();

}  // namespace virial::opencl
