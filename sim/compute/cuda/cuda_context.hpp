#pragma once

#include <vector>

#include "sim/compute/context.hpp"

namespace virial::cuda {

/// The CUDA devices, or one unavailable entry that says why there are none.
std::vector<Device> list_devices();

std::unique_ptr<Context> make_context(const Device& device);

/// How many groups of a kernel the whole device holds at once.
unsigned resident_groups(Context& context, const KernelCode& code);

/// For what other libraries in this process have queued.
void wait_for_all(const Device& device);

}  // namespace virial::cuda
