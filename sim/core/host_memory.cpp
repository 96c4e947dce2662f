#include "sim/core/host_memory.hpp"

#include <malloc.h>
#include <oneapi/tbb/info.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace virial {

std::size_t host_memory(const std::filesystem::path& root, unsigned sharers) {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  // A control group's limit holds for all groups below it, and passing it kills the process without a word.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path group = root / "sys/fs/cgroup";
    for (const std::filesystem::path& name : "." / std::filesystem::path(line.substr(4))) {
      group /= name;
      if (std::size_t most = 0; std::ifstream(group / "memory.max") >> most) bytes = std::min(bytes, most);
    }
  }
  bytes /= sharers;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  return bytes;
}

void spare_address_space() {
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
}

std::size_t host_memory_for_bodies(unsigned sharers) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::size_t mapped = 0;
  std::size_t data = 0;
  std::size_t other = 0;
  std::ifstream("/proc/self/statm") >> mapped >> other >> other >> other >> other >> data;
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  // Bodies live on the heap, and those that are there now make way for new ones.
  const std::size_t in_heap = heap.arena + heap.hblkhd;
  const auto left = [](std::size_t limit, std::size_t taken) { return limit - std::min(limit, taken); };

  const auto running = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  const std::size_t threads_to_come = left(tbb::info::default_concurrency(), running);

  constexpr std::size_t kProgram = 60'000'000;
  constexpr std::size_t kStack = 9'000'000;
  std::size_t bytes = left(host_memory("/", sharers), kProgram);
  for (const auto& [resource, pages] : {std::pair(RLIMIT_AS, mapped), {RLIMIT_DATA, data}}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
      bytes = std::min(bytes, left(limit.rlim_cur, left(pages * page, in_heap) + kProgram + threads_to_come * kStack));
    }
  }
  return bytes;
}

}  // namespace virial
