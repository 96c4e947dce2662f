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

/// Of a cosmological file: the peculiar ones over the root of the scale factor, the peculiar ones, or dx/dt.
enum class Velocities : std::uint8_t { gadget, peculiar, comoving };

/// What a file has for its gas's internal energy.
enum class Heat : std::uint8_t { energy, energy_unless_zero, entropy, temperature };

/// What is wanted of a catalogue.
struct Selection {
  std::optional<double> date;     ///< unset for its latest epoch
  std::string system;             ///< a host star of exoplanets
  bool has_sun = false;           ///< the scene has one, so the catalogue brings none
  std::optional<double> gravity;  ///< for elements that have no epoch, in place of the true G
};

/// What a reader of a catalogue found besides its bodies.
struct CatalogueFacts {
  bool follows_date = false;
  bool is_solar = false;             ///< its bodies are in the real solar system
  bool is_about_sun = false;         ///< and count from the scene's own Sun
  bool is_galactic = false;          ///< stars about the Sun, along the Galaxy's axes
  std::vector<std::string> systems;  ///< the host stars that it has
  std::string system;
  std::string obstacle;  ///< as a scene's
};

/// What a reader found: at least one body, all values finite and no mass negative.
struct BodyFile {
  Bodies bodies;
  std::string format;
  double gravity = 1;
  std::optional<double> softening;
  std::optional<double> gamma;
  std::optional<SavedRun> saved;  ///< in what Virial wrote
  bool resumes_exactly = false;   ///< or else only the saved physics holds, and not its frame
  bool cosmological = false;
  // What a periodic run needs, where the file has it.
  double box = 0;
  double scale_factor = 0;
  Cosmos cosmos{0, 0, 0};  ///< its omegas
  Velocities velocities = Velocities::gadget;
  CosmicFactors made_physical;  ///< what the stored numbers of a part of a box have been multiplied by
  Heat heat = Heat::energy;
  Units units;
  CatalogueFacts catalogue;
  std::vector<std::string> notes;            ///< assumptions that the user should hear of
  std::vector<std::filesystem::path> parts;  ///< the files that were read
};

/// Gives it the units, gravity and box of the run that its bodies come from.
void adopt_run(BodyFile& file, const SavedRun& run);

/// The most bodies that a file may have on this machine, if each has so many bytes in further columns.
std::size_t most_readable_bodies(const Ranks& ranks = {}, std::size_t column_bytes = 0);
/// Throws if `count` is more than that. Readers call it before they take the memory.
void require_readable(const std::filesystem::path& path, std::uint64_t count, const Ranks& ranks = {},
                      std::size_t column_bytes = 0);

/// Throws unless a binary file's bodies are as promised above, and makes their ids unique.
void check_bodies(const std::filesystem::path& path, BodyFile& file);

/// Drops the bodies' own softenings, with a note, if one is impossible.
void check_softenings(BodyFile& file);

/// Notes it if the file holds fewer bodies than its header gives for the whole snapshot.
void compare_with_total(double total, BodyFile& file);

/// Multiplies its lengths, speeds and masses, and all that is made of them but G and the time.
void rescale(BodyFile& file, double length, double speed, double mass);

/// Into other units. Both must be known.
void convert_units(BodyFile& file, const Units& units);

bool has_repeats(std::span<const std::uint64_t> ids);
/// Numbers the bodies from zero unless their ids are unique. Returns whether it did.
bool make_ids_unique(Bodies& bodies);

}  // namespace virial
