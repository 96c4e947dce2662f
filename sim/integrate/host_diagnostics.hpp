#pragma once

#include "sim/core/bodies.hpp"
#include "sim/core/diagnostics.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// Wholly in float64, for systems with few massive bodies: it meets each of those with every body.
Diagnostics sum_on_host(const Bodies& bodies, const Gravity& gravity);

/// Whether all gravity comes from one body, or from fixed fields alone.
bool tracers_keep_energy(const Bodies& bodies, const Gravity& gravity);

}  // namespace virial
