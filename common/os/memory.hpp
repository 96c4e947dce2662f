#pragma once

#include <cstddef>
#include <filesystem>

namespace virial::os {

/// The machine's, unless a container or a batch job allows less. Linux's files are found below `root`.
std::size_t machine_memory(const std::filesystem::path& root = "/");

/// What limits on this one process allow it in all; SIZE_MAX without any.
std::size_t process_memory_limit();

/// What they leave for the heap, once libraries, drivers and so many threads have theirs.
std::size_t heap_limit(std::size_t threads);

/// Where the system has them. Otherwise page faults take longer than filling the memory does.
void prefer_huge_pages(void* memory, std::size_t bytes);

}  // namespace virial::os
