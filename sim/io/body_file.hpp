#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/bodies.hpp"
#include "sim/core/saved_run.hpp"

namespace virial {

/// What a reader found: at least one body, all values finite and no mass negative.
struct BodyFile {
  Bodies bodies;
  std::string format;
  double gravity = 1;
  std::optional<double> softening;
  std::optional<SavedRun> saved;  ///< in our own snapshots
  bool cosmological = false;
  Units units;
  std::vector<std::string> notes;            ///< assumptions that the user should hear of
  std::vector<std::filesystem::path> parts;  ///< of a snapshot in several files
};

/// The most bodies that a file may have on this machine.
std::size_t most_readable_bodies();
/// Throws if `count` is more than that. Readers call it before they take the memory.
void require_readable(const std::filesystem::path& path, std::uint64_t count);

/// Throws unless a binary file's bodies are as promised above, and makes their ids unique.
void check_bodies(const std::filesystem::path& path, BodyFile& file);

/// Given "name.3" or "name.3.hdf5", the path of another part of that snapshot. Throws if it is missing.
std::filesystem::path part_of_snapshot(const std::filesystem::path& path, int part, int parts);

/// Numbers the bodies from zero unless their ids are unique.
void make_ids_unique(Bodies& bodies);

}  // namespace virial
