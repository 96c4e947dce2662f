#pragma once

#include "sim/engine/engine.hpp"

namespace virial {

/// Wisdom-Holman steps: the massive bodies on the host, then the tracers on the device.
std::unique_ptr<Stepper> make_planet_steps(Engine& engine, const Bodies& constants, const Physics& physics);

}  // namespace virial
