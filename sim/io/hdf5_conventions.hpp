// Where each code keeps its units, G, cosmology and softening.
#pragma once

#include "sim/io/body_file.hpp"
#include "sim/io/hdf5_file.hpp"

namespace virial {

/// For a snapshot of Gadget, AREPO, GIZMO, EAGLE or SWIFT, whose bodies have been read.
void read_conventions(const Hdf5File& hdf5, BodyFile& file);

}  // namespace virial
