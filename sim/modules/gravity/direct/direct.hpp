#pragma once

#include "sim/engine/term.hpp"

namespace virial {

/// Gravity, summed over every pair.
std::unique_ptr<ForceTerm> make_direct_term(Store& store, Tree& tree, const ForceMethod& method);

}  // namespace virial
