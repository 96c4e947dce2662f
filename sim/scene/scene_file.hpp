// Scenes as TOML.
#pragma once

#include <filesystem>
#include <span>

#include "sim/scene/description.hpp"

namespace virial {

/// Data files that the scene names are found from `folder`. Throws with `name` and the line.
Description parse_scene(std::string_view text, const std::string& name, const std::filesystem::path& folder = {},
                        std::span<const Override> overrides = {});
Description read_scene_file(const std::filesystem::path& path, std::span<const Override> overrides = {},
                            const Ranks& ranks = {});

/// Unlike in a file's own text, no value follows from an overridden one.
Description overridden(const Description& scene, std::span<const Override> overrides, const std::string& name);
/// For an editor: keys that no longer apply are dropped, as is one that this change stands in for.
Description edited(const Description& scene, const Override& change);
std::vector<KeyEntry> keys_of(Description scene);
/// Under a key like an Override's, if the scene states it.
std::optional<double> number_in(const Description& scene, std::string_view key);

/// Data files are named from `folder`.
std::string scene_as_text(Description scene, const std::filesystem::path& folder);
/// Reads back equal.
void write_scene_file(const std::filesystem::path& path, const Description& description);

/// The part of a scene that a snapshot keeps, so that a run resumed from it meets the same events. Data files are
/// named from the snapshot's folder.
std::string pending_events_as_text(Description scene, const std::filesystem::path& snapshot);
void apply_pending_events(std::string_view text, const std::filesystem::path& snapshot, Description& scene);

/// Those that an event can change, as TOML by their names.
std::string live_settings_as_text(const Physics& physics);
PhysicsChoices parse_live_settings(std::string_view text, const Units& units);

struct BuiltInScene {
  std::string name;
  Description description;
  std::string_view text;
};

std::span<const BuiltInScene> built_in_scenes();

/// Null if there is none of that name.
const BuiltInScene* find_built_in_scene(std::string_view name);

}  // namespace virial
