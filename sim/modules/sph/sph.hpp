#pragma once

#include "sim/engine/term.hpp"

namespace virial {

/// Pressure and viscosity. They depend on the velocities and energies too, so between steps it gives what it last
/// found. It must be the first term, as it foresees velocities by the field of the pass before.
std::unique_ptr<ForceTerm> make_gas_term(Store& store, Tree& tree);

}  // namespace virial
