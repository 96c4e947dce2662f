#pragma once

#include <memory>
#include <span>

#include "sim/core/backend.hpp"
#include "sim/physics/point.hpp"

namespace virial::cpu {

class FieldSolver {
 public:
  FieldSolver() = default;
  FieldSolver(const FieldSolver&) = delete;
  FieldSolver& operator=(const FieldSolver&) = delete;
  virtual ~FieldSolver() = default;

  /// Writes the requested quantity to `field`, in the bodies' order and units.
  virtual void evaluate(std::span<const Point<double>> bodies, const FieldRequest& request, Field& field) = 0;

  [[nodiscard]] virtual std::size_t bytes_in_use() const = 0;
};

std::unique_ptr<FieldSolver> make_direct_solver(std::size_t count, Precision precision);

std::unique_ptr<FieldSolver> make_fmm_solver(std::size_t count, Accuracy accuracy);

/// Stores whichever of a body's sums was requested, given in `frame` with G = 1.
inline void store_result(Field& field, std::size_t body, const FieldRequest& request, const Frame& frame,
                         const Vec3& pull, double depth) {
  if (request.quantity == Quantity::potential) {
    field.potential[body] = -frame.potential_unit(request.gravity) * depth;
  } else {
    field.acceleration[body] = frame.acceleration_unit(request.gravity) * pull;
  }
}

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return ((vectors.capacity() * sizeof(typename Vectors::value_type)) + ...);
}

}  // namespace virial::cpu
