#pragma once

#include <optional>

#include "sim/core/bodies.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// In a system of a dominant mass, a few planets and bodies too light to scatter each other: the most that one of the
/// last weighs. Zero in any other system.
double small_body_limit(const Bodies& bodies);

/// The least time in which a body turns a radian about the heaviest, at its pericentre. Among tracers, whose conics are
/// exact, one in a hundred may be faster.
double orbital_time(const Bodies& bodies, double gravity);

/// The shortest time in which a pair orbits a radian or passes by. It looks at every pair.
double shortest_pair_time(const Bodies& bodies, double gravity);

/// A softening, step size and precision that suit bodies whose file gives none. docs/files.md states the rules.
Physics fit_physics(const Bodies& bodies, double gravity, std::optional<double> softening,
                    const std::vector<FixedField>& fields = {});

}  // namespace virial
