#pragma once

#include "sim/engine/engine.hpp"

namespace virial {

/// Shared rungs follow the modules' limits alone, and make a leapfrog with substeps.
enum class Rungs : std::uint8_t { own, shared };

/// Kick-drift-kick with a step of dt over a power of two for each body (Springel 2005). All end together, and rungs
/// follow from the accelerations, which must be current at the start and are so at the end.
std::unique_ptr<Stepper> make_block_steps(Engine& engine, const Bodies& constants, Rungs rungs);

/// Several ranks share one substep, the shortest that any body needs. The accelerations must have been evaluated.
unsigned count_shared_substeps(Engine& engine, const Bodies& constants, const FieldRequest& start, double dt);

}  // namespace virial
