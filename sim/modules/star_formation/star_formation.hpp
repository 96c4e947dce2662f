#pragma once

#include "sim/engine/module.hpp"

namespace virial {

/// Cooling, new stars, their feedback and their metals.
std::shared_ptr<const Module> star_formation_module();

}  // namespace virial
