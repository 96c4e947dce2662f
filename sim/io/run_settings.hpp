// A run's physics and units as text, for the formats that have no place for them.
#pragma once

#include "sim/io/body_file.hpp"

namespace virial {

/// TOML. `fingerprint` ties it to the bodies, where the two are kept apart.
std::string settings_as_text(const SavedRun& run, double time, std::uint64_t fingerprint = 0);
/// Gives them to the file, unless they have another fingerprint.
void apply_settings(std::string_view text, const std::string& name, BodyFile& file, std::uint64_t fingerprint = 0);

/// That text for a column's heading: in braces, and without line breaks, commas or double quotes.
std::string settings_as_heading(const SavedRun& run, double time);
/// Where it starts in a line, if it does.
std::size_t find_settings(std::string_view line);
/// Cuts it out of a table's header, and returns it as text; empty if the line has none.
std::string take_settings_from(std::string& line);

}  // namespace virial
