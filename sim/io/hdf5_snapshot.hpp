// HDF5 snapshots in the layout of Gadget-4, AREPO and SWIFT.
#pragma once

#include "sim/io/body_file.hpp"

namespace virial {

/// A rank reads its share alone: the part that it wrote, if as many ranks wrote the snapshot.
BodyFile read_hdf5(const std::filesystem::path& path, const Ranks& ranks = {});
int count_hdf5_parts(const std::filesystem::path& path);
/// Without the bodies; empty for the snapshots of other codes.
std::optional<SavedRun> read_hdf5_run(const std::filesystem::path& path);
/// A share becomes a part, as NAME.0.hdf5.
void write_hdf5(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run);

}  // namespace virial
