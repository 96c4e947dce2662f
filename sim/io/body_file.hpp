#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/core/bodies.hpp"
#include "sim/core/saved_run.hpp"

namespace virial {

/// Whoever gives G has chosen the units, and nothing is converted.
enum class Numbers : std::uint8_t { in_units, as_they_stand };

/// What a reader found: at least one body, all values finite and no mass negative.
struct BodyFile {
  Bodies bodies;
  std::string format;
  double gravity = 1;
  std::optional<double> softening;
  std::optional<SavedRun> saved;  ///< in our own snapshots
  bool cosmological = false;
  // What a periodic run needs, where the file has it.
  double box = 0;
  double scale_factor = 0;
  Cosmos cosmos{0, 0, 0};                ///< its omegas
  bool has_peculiar_velocities = false;  ///< in place of Gadget's
  std::vector<std::string> notes_if_open;
  bool has_temperatures = false;  ///< in place of energies, if it is given units
  Units units;
  bool units_are_in_header = false;          ///< of a table
  std::vector<std::string> notes;            ///< assumptions that the user should hear of
  std::vector<std::filesystem::path> parts;  ///< the files that were read
};

/// The most bodies that a file may have on this machine.
std::size_t most_readable_bodies();
/// Throws if `count` is more than that. Readers call it before they take the memory.
void require_readable(const std::filesystem::path& path, std::uint64_t count);

/// Throws unless a binary file's bodies are as promised above, and makes their ids unique.
void check_bodies(const std::filesystem::path& path, BodyFile& file);

/// Drops the bodies' own softenings, with a note, if one is impossible.
void check_softenings(BodyFile& file);

/// Notes it if the file holds fewer bodies than its header gives for the whole snapshot.
void compare_with_total(double total, BodyFile& file);

/// Into other units. Both must be known.
void convert_units(BodyFile& file, const Units& units);

bool has_repeats(std::span<const std::uint64_t> ids);
/// Numbers the bodies from zero unless their ids are unique. Returns whether it did.
bool make_ids_unique(Bodies& bodies);

}  // namespace virial
