// Iron, granite and ice: an equation of state for the gas's SPH.
#pragma once

#include "sim/engine/module.hpp"

namespace virial {

std::shared_ptr<const Module> rock_module();

/// Why these bodies cannot run as rock, or empty.
std::string fault_of_rock(const Bodies& bodies);

}  // namespace virial
