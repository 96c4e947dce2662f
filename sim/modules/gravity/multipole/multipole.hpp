#pragma once

#include "sim/engine/term.hpp"

namespace virial {

/// Gravity by the fast multipole method (Dehnen 2002).
std::unique_ptr<ForceTerm> make_multipole_term(Store& store, Tree& tree);

}  // namespace virial
