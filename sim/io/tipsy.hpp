// Tipsy files: standard (big-endian), native, and those of Bonsai and of NVIDIA's sample, which hold ids.
#pragma once

#include "sim/io/binary_file.hpp"
#include "sim/io/body_file.hpp"

namespace virial {

bool is_tipsy(BinaryFile& file);
BodyFile read_tipsy(BinaryFile& file);

/// Standard Tipsy, which is float32, holds gas, dark matter and stars in that order, and has no ids.
void write_tipsy(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run);

}  // namespace virial
