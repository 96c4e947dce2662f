// Scenes as TOML.
#pragma once

#include <filesystem>
#include <span>

#include "sim/scene/description.hpp"

namespace virial {

/// Data files that the scene names are found from `folder`. Throws with `name` and the line.
Description parse_scene(std::string_view text, const std::string& name, const std::filesystem::path& folder = {});
Description read_scene_file(const std::filesystem::path& path);

/// Reads back equal.
void write_scene_file(const std::filesystem::path& path, const Description& description);

/// The part of a scene that a snapshot keeps, so that a run resumed from it meets the same events. Data files are
/// named from the snapshot's folder.
std::string sequel_as_text(Description scene, const std::filesystem::path& snapshot);
void apply_sequel(std::string_view text, const std::filesystem::path& snapshot, Description& scene);

struct BuiltInScene {
  std::string name;
  Description description;
};

std::span<const BuiltInScene> built_in_scenes();

/// Null if there is none of that name.
const BuiltInScene* find_built_in_scene(std::string_view name);

}  // namespace virial
