// The /Virial group of our own snapshots, which docs/files.md describes.
#pragma once

#include "sim/core/bodies.hpp"
#include "sim/core/saved_run.hpp"
#include "sim/io/hdf5_file.hpp"

namespace virial {

SavedRun read_settings(const Hdf5File& hdf5, const std::filesystem::path& path);
/// The bodies must be in the run's order.
void read_names(const Hdf5File& hdf5, Bodies& bodies);

void write_settings(Hdf5File& hdf5, const Bodies& bodies, const SavedRun& run);

}  // namespace virial
