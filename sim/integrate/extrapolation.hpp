#pragma once

#include <stop_token>

#include "sim/core/bodies.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// Of those with mass. It sums all their pairs dozens of times a step.
inline constexpr std::size_t kMostAdaptiveBodies = 256;

/// Moves the bodies on by `dt` in float64, in as many substeps as close encounters call for: leapfrog extrapolated to
/// zero step, of order up to 16 (Gragg 1965; Bulirsch and Stoer 1966). It keeps nothing between calls. With merging,
/// bodies that touch go on as one, and end in the same place. Returns how many accelerations it computed.
std::uint64_t advance_adaptively(Bodies& bodies, const Physics& physics, double dt, const std::stop_token& stop);

}  // namespace virial
