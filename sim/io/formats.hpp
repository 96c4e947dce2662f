#pragma once

#include <filesystem>

#include "sim/core/bodies.hpp"

namespace virial {

/// Throws unless the extension names a format that can be written, and the file can be made.
void check_snapshot_path(const std::filesystem::path& path);

/// In the format that the extension names.
void write_snapshot(const std::filesystem::path& path, const Bodies& bodies);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace virial
