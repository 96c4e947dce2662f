#include "sim/core/host_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace virial {

std::size_t host_memory(const std::filesystem::path& root) {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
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

}  // namespace virial
