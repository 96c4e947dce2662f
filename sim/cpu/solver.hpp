#pragma once

#include <memory>
#include <span>

#include "sim/core/backend.hpp"
#include "sim/core/field_solver.hpp"
#include "sim/physics/point.hpp"

namespace virial::cpu {

/// Writes the requested quantity to the field, in the bodies' order and units.
using FieldSolver = BasicFieldSolver<void, std::span<const Point<double>>, const FieldRequest&, Field&>;

std::unique_ptr<FieldSolver> make_direct_solver(std::size_t count, Precision precision);

std::unique_ptr<FieldSolver> make_fmm_solver(std::size_t count, Accuracy accuracy);

/// Stores whichever of a body's sums was requested, given in `frame` with G = 1.
inline void store_result(Field& field, std::size_t body, const FieldRequest& request, const Frame& frame,
                         const Vec3& pull, double depth) {
  if (request.quantity == Quantity::potential) {
    field.potential[body] = request.unit_in(frame) * depth;
  } else {
    field.acceleration[body] = request.unit_in(frame) * pull;
  }
}

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return ((vectors.capacity() * sizeof(typename Vectors::value_type)) + ...);
}

}  // namespace virial::cpu
