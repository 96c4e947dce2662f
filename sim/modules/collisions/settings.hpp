#pragma once

#include "sim/settings/choices.hpp"

namespace virial::setting {

// clang-format off
inline constexpr Setting<bool> kMerging{[](auto& physics) -> auto& { return physics.merging; }, {
    .name = "merging", .label = "Merge on contact", .help = "Bodies that touch one with a size merge with it",
    .has_widget = [](const Physics&, const Contents& contents) { return contents.radii; }}};

inline constexpr Setting<double> kRestitution{[](auto& physics) -> auto& { return physics.restitution; }, {
    .name = "restitution", .label = "Restitution",
    .help = "Unless they merge, bodies with a size bounce and keep this fraction of their speed of approach; 0 is off",
    .range = {0, 1},
    .has_widget = [](const Physics& physics, const Contents& contents) {
      return contents.radii && !physics.merging && physics.integrator == Integrator::hybrid;
    }}};
// clang-format on

}  // namespace virial::setting
