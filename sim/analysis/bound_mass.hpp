#pragma once

#include <stop_token>

#include "sim/core/device.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// What the bodies hold by their own gravity. Those too fast to stay, as seen from the densest place, are dropped until
/// none is left to drop. More than 100,000 are sampled.
double bound_mass(const Bodies& bodies, const Gravity& gravity, const Device& device, const std::stop_token& stop = {});

}  // namespace virial
