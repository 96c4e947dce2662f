#include "common/os/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace virial::os {
namespace {

std::size_t limit_on(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

}  // namespace

std::size_t machine_memory(const std::filesystem::path& root) {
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
  return bytes;
}

std::size_t process_memory_limit() { return std::min(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA)); }

std::size_t heap_limit(std::size_t threads) {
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
  const std::size_t in_heap = heap.arena + heap.hblkhd;
  const auto left = [](std::size_t limit, std::size_t taken) { return limit - std::min(limit, taken); };

  constexpr std::size_t kStack = 9'000'000;
  const auto running = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  const std::size_t stacks = left(threads, running) * kStack;
  return std::min(left(limit_on(RLIMIT_AS), left(mapped * page, in_heap) + stacks),
                  left(limit_on(RLIMIT_DATA), left(data * page, in_heap) + stacks));
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t kHugePage = 1 << 21;
  if (bytes <= 2 * kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace virial::os
