#pragma once

#include "sim/compute/context.hpp"

namespace virial::cpu {

Device describe_device(int threads = 0);

/// Results do not depend on `threads`; 0 is all. Its arrays are the host's own memory.
std::unique_ptr<Context> make_context(const Device& device, int threads);

/// Runs host code whose parallel loops keep to that context's threads.
void run_on_threads_of(Context& context, const std::function<void()>& work);

}  // namespace virial::cpu
