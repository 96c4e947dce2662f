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

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return ((vectors.capacity() * sizeof(typename Vectors::value_type)) + ...);
}

}  // namespace virial::cpu
