#pragma once

#include <optional>

#include "sim/core/bodies.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// A softening, step size and precision that suit bodies whose file gives none. docs/files.md states the rules.
Physics fit_physics(const Bodies& bodies, double gravity, std::optional<double> softening);

}  // namespace virial
