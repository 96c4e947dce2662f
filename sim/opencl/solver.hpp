#pragma once

#include "sim/core/field_solver.hpp"
#include "sim/opencl/queue.hpp"

namespace virial::opencl {

/// Queues a pass that writes the requested quantity to the last buffer, as float64 in the bodies' order and units.
using FieldSolver = BasicFieldSolver<void, const Buffer&, const FieldRequest&, const Buffer&>;

std::unique_ptr<FieldSolver> make_direct_solver(Queue& queue, unsigned count, Precision precision);
std::unique_ptr<FieldSolver> make_fmm_solver(Queue& queue, unsigned count, Accuracy accuracy, int threads);

inline cl_int wants_pull(const FieldRequest& request) { return request.quantity == Quantity::acceleration ? 1 : 0; }

}  // namespace virial::opencl
