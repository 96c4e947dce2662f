// Which physics suits which bodies and devices.
#pragma once

#include "sim/modules/modules.hpp"

namespace virial {

/// Of bodies with mass.
std::size_t most_massive_for(Integrator integrator);

/// Throws what stands in the way of a run. `ranks` and `bodies` are left out where they are not known.
void validate_for(const Physics& physics, const Device& device, std::size_t massive,
                  const Modules& all = standard_modules(), const Ranks& ranks = {}, std::size_t bodies = 0);

}  // namespace virial
