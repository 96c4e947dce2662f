// Tipsy files: standard (big-endian), native, and those of Bonsai and of NVIDIA's sample, which hold ids.
#pragma once

#include "sim/io/binary_file.hpp"
#include "sim/io/body_file.hpp"

namespace virial {

/// Tipsy has no place for units or G, so what Virial writes has them in a file with this after its name. With a dot
/// there, yt would take that for a further array.
inline constexpr const char* kTipsySettings = "-settings";
inline std::filesystem::path tipsy_settings_for(std::filesystem::path path) { return path += kTipsySettings; }

bool is_tipsy(BinaryFile& file);
BodyFile read_tipsy(BinaryFile& file);

/// Standard Tipsy, which is float32, holds gas, dark matter and stars in that order, and has no ids.
void write_tipsy(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run);

}  // namespace virial
