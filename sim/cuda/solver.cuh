#pragma once

#include <memory>

#include "sim/core/field_solver.hpp"
#include "sim/cuda/runtime.cuh"
#include "sim/physics/point.hpp"

namespace virial::cuda {

/// A body's acceleration and the depth of its potential well, in a solver's units.
template <class Real>
struct alignas(4 * sizeof(Real)) FieldValue {
  Vector3<Real> acceleration;
  Real depth;
};

/// How kernels read a solver's results, which are in the bodies' order. One of the two pointers is set.
struct FieldView {
  const FieldValue<float>* narrow = nullptr;
  const FieldValue<double>* wide = nullptr;
  double acceleration_unit = 0;
  double potential_unit = 0;

  __device__ Vec3 acceleration(unsigned i) const {
    return acceleration_unit * (wide != nullptr ? wide[i].acceleration : vector_cast<double>(narrow[i].acceleration));
  }

  __device__ double potential(unsigned i) const {
    return -potential_unit * (wide != nullptr ? wide[i].depth : narrow[i].depth);
  }
};

/// Queues the pass. The view is good until the next one.
using FieldSolver = BasicFieldSolver<FieldView, const Point<double>*, const FieldRequest&>;

std::unique_ptr<FieldSolver> make_direct_solver(Queue& queue, unsigned count, Precision precision);
std::unique_ptr<FieldSolver> make_fmm_solver(Queue& queue, unsigned count, Accuracy accuracy);

}  // namespace virial::cuda
