#pragma once

#include "sim/core/bodies.hpp"

namespace virial {

/// A flag for each body: whether it is in the disc round the largest planet. As in Canup (2004), those are bound to it,
/// and have the angular momentum of a circular orbit above its surface.
std::vector<std::uint8_t> find_disc(const Bodies& bodies, double gravity);

}  // namespace virial
