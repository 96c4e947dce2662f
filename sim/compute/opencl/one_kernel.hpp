#pragma once

#include <string>
#include <string_view>

namespace virial::opencl {

/// A program's text without its other kernels.
std::string with_one_kernel(std::string_view text, std::string_view name);

}  // namespace virial::opencl
