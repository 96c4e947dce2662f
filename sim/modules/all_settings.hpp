// What the standard modules declare.
#pragma once

#include "sim/modules/box/settings.hpp"
#include "sim/modules/collisions/settings.hpp"
#include "sim/modules/fields/settings.hpp"
#include "sim/modules/relativity/settings.hpp"
#include "sim/modules/sph/settings.hpp"
#include "sim/modules/star_formation/settings.hpp"

namespace virial {

Settings all_settings();
/// The columns that can be colours.
std::span<const ColumnDescription> shown_columns();

/// The least that turns one into the other.
inline PhysicsChoices changes_between(const Physics& before, const Physics& after) {
  return PhysicsChoices::between(before, after, all_settings());
}

}  // namespace virial
