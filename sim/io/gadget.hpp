// Gadget's binary snapshots, formats 1 and 2 (Gadget-2 user's guide, section 6).
#pragma once

#include "sim/io/binary_file.hpp"
#include "sim/io/body_file.hpp"

namespace virial {

bool is_gadget(BinaryFile& file);

/// Opening one part of a snapshot in several files loads them all.
BodyFile read_gadget(const std::filesystem::path& path);

/// Gadget files usually count in kpc, 1e10 solar masses and km/s, or else have G = 1. Takes whichever fits, and says
/// so.
void guess_gadget_units(BodyFile& file);

}  // namespace virial
