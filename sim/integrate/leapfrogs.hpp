#pragma once

#include "sim/engine/engine.hpp"

namespace virial {

/// Into which a step is cut. The accelerations are current.
using StepFractions = std::function<std::vector<double>(const Step&)>;

/// Yoshida (1990): the outer ones are 1 / (2 - cbrt(2)), which cancels the third-order error.
std::vector<double> yoshida4_fractions(const Step& step);

/// Kick-drift-kick leapfrogs, each over its fraction of dt: symplectic and reversible, for one force pass each.
std::unique_ptr<Stepper> make_leapfrogs(Engine& engine, StepFractions fractions);

}  // namespace virial
