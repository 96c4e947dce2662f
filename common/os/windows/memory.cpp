#include "common/os/memory.hpp"

#include "common/os/windows/win32.hpp"

#include <algorithm>
#include <cstdint>

namespace virial::os {
namespace {

JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits_of_job() {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION job{};
  QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &job, sizeof(job), nullptr);
  if ((job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY) == 0) job.JobMemoryLimit = SIZE_MAX;
  if ((job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY) == 0) job.ProcessMemoryLimit = SIZE_MAX;
  return job;
}

}  // namespace

std::size_t machine_memory(const std::filesystem::path& /*root*/) {
  MEMORYSTATUSEX status{.dwLength = sizeof(status)};
  GlobalMemoryStatusEx(&status);
  return std::min<std::size_t>(status.ullTotalPhys, limits_of_job().JobMemoryLimit);
}

std::size_t process_memory_limit() { return limits_of_job().ProcessMemoryLimit; }

// Neither libraries nor unused stacks count against it.
std::size_t heap_limit(std::size_t /*threads*/) { return process_memory_limit(); }

// They take a privilege that users lack.
void prefer_huge_pages(void* /*memory*/, std::size_t /*bytes*/) {}

}  // namespace virial::os
