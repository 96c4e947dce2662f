// Smoothed particle hydrodynamics.
#pragma once

#include "sim/engine/module.hpp"

namespace virial {

std::shared_ptr<const Module> sph_module();

/// Why its gas can have no pressure; empty if it can.
std::string fault_of_gas(const Bodies& bodies);

}  // namespace virial
