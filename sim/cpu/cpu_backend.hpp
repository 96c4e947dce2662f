#pragma once

#include <memory>

#include "sim/core/backend.hpp"
#include "sim/core/device.hpp"

namespace virial::cpu {

Device describe_device();

/// Results do not depend on `threads`; 0 is all.
std::unique_ptr<Backend> make_backend(const Bodies& bodies, int threads);

/// For a tbb::task_arena of `threads`, where 0 is all.
int arena_size(int threads);

}  // namespace virial::cpu
