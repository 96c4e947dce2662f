#pragma once

#include "sim/settings/choices.hpp"

namespace virial::setting {

// clang-format off
inline constexpr Setting<bool> kRelativity{[](auto& physics) -> auto& { return physics.relativity; }, {
    .name = "relativity", .label = "Relativity",
    .help = "Post-Newtonian terms: orbits precess, and gravitational waves shrink them",
    .has_widget = [](const Physics& physics, const Contents&) {
      return physics.gravity.physical_units.light_speed > 0 && physics.follows_close_orbits();
    }}};
// clang-format on

}  // namespace virial::setting
