// The /Virial group of our own snapshots, which docs/files.md describes.
#pragma once

#include "sim/io/body_file.hpp"
#include "sim/io/hdf5_file.hpp"

namespace virial {

SavedRun read_settings(const Hdf5File& hdf5, const std::filesystem::path& path);
/// The bodies must be in the run's order.
void read_names(const Hdf5File& hdf5, const std::filesystem::path& path, BodyFile& file);

void write_settings(Hdf5File& hdf5, const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run);

}  // namespace virial
