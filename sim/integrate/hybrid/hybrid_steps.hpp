// Close encounters at any count. Each pair's force is split at a smooth changeover, as in P3T (Oshino, Funato and
// Makino 2011). The device's solver gives the far part, in shared substeps, and the host follows the groups within it.
// Both are of fourth order, by Simpson's kicks and a force gradient (Chin 1997), which comes from shifted positions.
#pragma once

#include "sim/engine/engine.hpp"

namespace virial {

std::unique_ptr<Stepper> make_hybrid_steps(Engine& engine, const Bodies& sources, const Physics& physics);

/// As Engine::diagnostics(), but with the potential of close pairs in float64. `bodies` are the engine's.
Diagnostics sum_with_close_pairs(Engine& engine, const Bodies& bodies, FieldRequest request);

/// The longest that it would take for the far part now.
double hybrid_substep(const Bodies& bodies, const Physics& physics);

}  // namespace virial
