// HDF5 snapshots in the layout of Gadget-4, AREPO and SWIFT.
#pragma once

#include "sim/io/body_file.hpp"

namespace virial {

BodyFile read_hdf5(const std::filesystem::path& path);
int count_hdf5_parts(const std::filesystem::path& path);
/// SavedRun::sequel alone.
std::string read_hdf5_sequel(const std::filesystem::path& path);
void write_hdf5(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run);

}  // namespace virial
