#pragma once

#include <stop_token>

#include "sim/integrate/extrapolation.hpp"
#include "sim/integrate/planets/corrections.inl"
#include "sim/state/columns.hpp"

namespace virial {

/// They are summed pair by pair on the host.
inline constexpr std::size_t kMostPlanets = 4096;

/// Up to so many, the adaptive method is not much slower than the map.
inline constexpr std::size_t kMostExactPlanets = 64;

/// Of the central mass. Beside a heavier body, nothing moves on a conic about the centre.
inline constexpr double kCompanionMass = 0.02;
bool has_companion(const Bodies& planets);

/// Relativity or a bulge, which the map lacks.
bool has_corrections(const Bodies& planets, const Physics& physics);

inline kernels::Oblateness oblateness_of(const Globe& globe) {
  return {to_kernel(globe.figure.pole), globe.figure.j2, globe.radius * globe.radius};
}

/// One step of Wisdom and Holman's (1991) map about the first body, in democratic heliocentric coordinates (Duncan,
/// Levison and Lee 1998). What the map cannot follow is taken adaptively: bodies that pass close, or the whole step.
Passed advance_planets(Bodies& planets, const Physics& physics, double dt, const std::stop_token& stop);

}  // namespace virial
