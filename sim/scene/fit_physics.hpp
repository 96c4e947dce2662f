#pragma once

#include <optional>

#include "sim/core/bodies.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// The shortest time in which a pair orbits a radian or passes by. It looks at every pair.
double shortest_pair_time(const Bodies& bodies, double gravity);

/// A softening, step size and precision that suit bodies whose file gives none. docs/files.md states the rules.
Physics fit_physics(const Bodies& bodies, double gravity, std::optional<double> softening);

}  // namespace virial
