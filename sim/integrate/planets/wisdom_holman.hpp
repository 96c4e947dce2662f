#pragma once

#include <stop_token>

#include "sim/core/bodies.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// They are summed pair by pair on one thread.
inline constexpr std::size_t kMostPlanets = 1024;

/// One step of Wisdom and Holman's (1991) map about the first body, in democratic heliocentric coordinates (Duncan,
/// Levison and Lee 1998). A step in which two bodies pass close is taken adaptively instead.
void advance_planets(Bodies& planets, const Gravity& gravity, double dt, const std::stop_token& stop);

}  // namespace virial
