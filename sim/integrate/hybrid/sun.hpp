// A dominant star, about which the hybrid integrator moves all others on conics.
#pragma once

#include <optional>

#include "sim/core/bodies.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// Its place among the bodies. There is none while a planet is on a plunge to far within all other orbits.
std::optional<std::size_t> find_sun(const Bodies& bodies, const Gravity& gravity);

/// The least time in which a circular orbit turns a radian: at a planet's pericentre, or a lighter body's semi-major
/// axis.
double innermost_time(const Bodies& bodies, std::size_t sun, double gravity);

}  // namespace virial
