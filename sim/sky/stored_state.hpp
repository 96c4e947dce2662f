#pragma once

#include "sim/core/bodies.hpp"

namespace virial {

/// The solar system at J2000, with its names and globes.
Bodies stored_solar_system();

}  // namespace virial
