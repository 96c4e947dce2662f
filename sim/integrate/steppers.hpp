#pragma once

#include "sim/engine/engine.hpp"

namespace virial {

/// The one that the physics names. `sources` outlive it.
std::unique_ptr<Stepper> make_stepper(Engine& engine, const Physics& physics, const Bodies& sources, bool has_substeps);

/// Of device memory for a body.
std::size_t stepper_bytes(Integrator integrator);

struct Passed;
/// Tells the run what happened on the host.
void report(Passed passed, const Step& step, Engine& engine);

}  // namespace virial
