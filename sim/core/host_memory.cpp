#include "sim/core/host_memory.hpp"

#include <oneapi/tbb/info.h>

#include <algorithm>

#include "common/os/memory.hpp"

namespace virial {

std::size_t host_memory(unsigned sharers) {
  return std::min(os::machine_memory() / sharers, os::process_memory_limit());
}

// Bodies live on the heap, and those that are there now make way for new ones.
std::size_t host_memory_for_bodies(unsigned sharers) {
  constexpr std::size_t kProgram = 60'000'000;
  const std::size_t bytes = std::min(host_memory(sharers), os::heap_limit(tbb::info::default_concurrency()));
  return bytes - std::min(bytes, kProgram);
}

}  // namespace virial
