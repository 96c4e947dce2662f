#pragma once

#include <cstddef>

namespace virial {

/// For a scene, and a copy to save or to move between devices. Reading a file takes no more.
inline constexpr std::size_t kHostBytesPerBody = 140;

/// The bytes that this process may use: the machine's, unless ulimit or a container or batch job allows fewer.
/// Ranks on one machine are `sharers`, and get equal parts.
std::size_t host_memory(unsigned sharers = 1);

/// What is left of that for bodies, once the program's libraries, drivers and threads have theirs.
std::size_t host_memory_for_bodies(unsigned sharers = 1);

}  // namespace virial
