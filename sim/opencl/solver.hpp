#pragma once

#include "sim/opencl/queue.hpp"

namespace virial::opencl {

class FieldSolver {
 public:
  FieldSolver() = default;
  FieldSolver(const FieldSolver&) = delete;
  FieldSolver& operator=(const FieldSolver&) = delete;
  virtual ~FieldSolver() = default;

  /// Queues a pass that writes the requested quantity to `field`, as float64 in the bodies' order and units.
  virtual void evaluate(const Buffer& bodies, const FieldRequest& request, const Buffer& field) = 0;

  [[nodiscard]] virtual std::size_t bytes_in_use() const = 0;
};

std::unique_ptr<FieldSolver> make_direct_solver(Queue& queue, unsigned count, Precision precision);
std::unique_ptr<FieldSolver> make_fmm_solver(Queue& queue, unsigned count, Accuracy accuracy, int threads);

/// What takes a sum that was made in `frame` with G = 1 to the requested quantity.
inline double unit_of(const FieldRequest& request, const Frame& frame) {
  return request.quantity == Quantity::potential ? -frame.potential_unit(request.gravity)
                                                 : frame.acceleration_unit(request.gravity);
}

inline cl_int wants_pull(const FieldRequest& request) { return request.quantity == Quantity::acceleration ? 1 : 0; }

}  // namespace virial::opencl
