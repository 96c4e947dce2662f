// The datasets of a snapshot that Virial has no use for, and hands on with their bodies.
#pragma once

#include "sim/io/body_file.hpp"
#include "sim/io/hdf5_file.hpp"

namespace virial {

/// Whether its StellarFormationTime is by Virial's clock, and not another code's.
bool has_own_births(const Hdf5File& hdf5, const std::string& group);

/// Adds those of a type's `all` bodies, without rows.
void survey_columns(const Hdf5File& hdf5, std::size_t type, std::size_t all, HostColumns& columns);

/// For some of them, to their places from `first` on. One that cannot be read gets a note.
void read_columns(const Hdf5File& hdf5, std::size_t type, std::size_t all, const Stretch& some, std::size_t first,
                  BodyFile& file);

/// For the bodies of one type, after all else. Returns the datasets.
std::map<std::string, Dimension> write_columns(Hdf5File& hdf5, const Bodies& bodies, int type,
                                               std::span<const std::uint64_t> members);

}  // namespace virial
