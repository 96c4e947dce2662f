#pragma once

#include <cstddef>
#include <filesystem>

namespace virial {

/// For a scene, and a copy to save or to move between devices. Reading a file takes no more.
inline constexpr std::size_t kHostBytesPerBody = 140;

/// The bytes that this process may use: the machine's, unless ulimit or a container or batch job allows fewer.
/// The kernel's files are found below `root`.
std::size_t host_memory(const std::filesystem::path& root = "/");

}  // namespace virial
