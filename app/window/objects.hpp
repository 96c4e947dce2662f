// What the scene builder adds, in sizes that suit what is there.
#pragma once

#include <fmt/format.h>

#include "app/window/ui_state.hpp"

namespace virial::app {

inline constexpr double kEarthOverSun = 3e-6;
inline constexpr double kMoonOverEarth = 0.0123;

enum class Object : std::uint8_t {
  star,
  planet,
  moon,
  belt,
  ring,
  cluster,
  cloud,
  galaxy,
  black_hole,
  rocky_planet,
  field
};

constexpr auto names_of(Object /*tag*/) {
  return std::array{"Star",  "Planet", "Moon",       "Belt",         "Ring", "Cluster",
                    "Cloud", "Galaxy", "Black hole", "Rocky planet", "Field"};
}

/// `kind`, with a number after it if one of those things has that name.
template <class Named>
std::string unused_name(const std::vector<Named>& things, const std::string& kind) {
  std::string name = kind;
  for (int number = 2; std::ranges::count(things, name, &Named::name) > 0; ++number)
    name = fmt::format("{} {}", kind, number);
  return name;
}

/// A star, a cluster, a galaxy or a rocky planet alone, in its usual units.
Description new_scene(Object first, const Device& device);
/// `chosen` is a component, which a moon or a ring goes round if it can. Throws if there is nothing to go round.
void add_object(Description& scene, Object kind, const UiState& ui, std::size_t chosen);
void add_file(Description& scene, const std::filesystem::path& file);
/// With all that goes round it.
void remove_component(Description& scene, std::size_t which);
/// What a table that is switched on starts with, as TOML.
std::string first_contents(std::string_view table, const UiState& ui);

}  // namespace virial::app
