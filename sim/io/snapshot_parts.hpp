// Snapshots that are written as several files: name.0, name.1... or name.0.hdf5, name.1.hdf5...
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace virial {

/// Given one part, the path of another. Throws if it is missing.
std::filesystem::path part_of_snapshot(const std::filesystem::path& path, int part, int parts);

/// Of NAME.hdf5, NAME.0.hdf5 and so on.
std::filesystem::path name_of_part(const std::filesystem::path& whole, unsigned part);
/// Without its folder, and without the number of a part if it has one.
std::filesystem::path whole_name(const std::filesystem::path& file);
/// Those of a snapshot that was saved under that name, from one on.
std::vector<std::filesystem::path> parts_saved_as(const std::filesystem::path& whole, unsigned first_part = 0);
/// The same, and the file of that name if there is one, with its settings.
std::vector<std::filesystem::path> files_saved_as(const std::filesystem::path& whole, unsigned first_part = 0);

/// The file itself, or the first part of the one snapshot that a folder holds or that a base name stands for.
std::optional<std::filesystem::path> find_snapshot(const std::filesystem::path& path);

/// In the order of their names, where numbers count by value, and with only the first part of each snapshot.
std::vector<std::filesystem::path> one_file_for_each_snapshot(std::vector<std::filesystem::path> files);

}  // namespace virial
