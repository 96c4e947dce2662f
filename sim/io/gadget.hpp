// Gadget's binary snapshots, formats 1 and 2 (Gadget-2 user's guide, section 6), also with Gadget-4's header.
#pragma once

#include <cmath>

#include "sim/io/binary_file.hpp"
#include "sim/io/body_file.hpp"

namespace virial {

bool is_gadget(BinaryFile& file);

/// Opening one part of a snapshot in several files loads them all.
BodyFile read_gadget(const std::filesystem::path& path);
int count_gadget_parts(const std::filesystem::path& path);

/// What a Gadget header, binary or HDF5, says of the universe.
struct GadgetCosmos {
  double time = 0;
  double redshift = 0;
  double box = 0;
  double matter = 0;  ///< its share of the critical density
  double hubble = 0;
  double lambda = 0;

  /// Whether the time is a scale factor.
  [[nodiscard]] bool expands() const {
    return time > 0 && (redshift > 0 || (std::abs(time - 1) < 1e-4 && box > 0 && matter > 0));
  }
  /// Lengths are comoving, and velocities are peculiar ones over the root of the scale factor.
  [[nodiscard]] CosmicFactors factors() const;
  /// Once it is known whether the file is cosmological.
  void describe_box(BodyFile& file) const;
};

/// Gadget files usually count in kpc, 1e10 solar masses and km/s, or in Mpc if they are cosmological, or else have
/// G = 1. Takes whichever fits, and says so.
void guess_gadget_units(const GadgetCosmos& cosmos, BodyFile& file);

}  // namespace virial
