// The columns of every run. Positions and velocities are float64, in the source's units.
#pragma once

#include "sim/core/reference_frame.hpp"
#include "sim/state/columns.inl"
#include "sim/state/store.hpp"

namespace virial {

inline constexpr Column<kernels::Body> kPositionAndMass{"position and mass"};
inline constexpr Column<kernels::Vector> kVelocity{"velocity"};
/// Only where each body has its own. Bodies of one class, of 64, have much the same softening.
inline constexpr Column<double> kSoftening{"softening"};
inline constexpr Column<unsigned> kSofteningClass{"softening class"};

inline constexpr Column<kernels::Quad> kFloat32Field{"field"};
inline constexpr Column<std::array<double, 4>> kFloat64Field{"field in float64"};

/// The part of the acceleration that changes slowly, and in w the length over which it is smooth. Where a stepper has
/// required it, a term that has such a part writes it there too.
inline constexpr Column<kernels::Quad> kLongRangeField{"long-range field"};

/// For a kernel's FIELD_PARAMETERS.
inline auto field_arguments(const Store& store, const unsigned* active = nullptr, bool adds = false) {
  return std::tuple(store[kFloat32Field], reinterpret_cast<double*>(store[kFloat64Field]), active, adds ? 1U : 0U);
}

constexpr kernels::Vector to_kernel(const Vec3& vector) { return {{vector.x, vector.y, vector.z}}; }
constexpr Vec3 to_host(const kernels::Vector& vector) { return {vector.axis[0], vector.axis[1], vector.axis[2]}; }
constexpr kernels::Scaling to_kernel(const ReferenceFrame& frame) {
  return {to_kernel(frame.origin), 1 / frame.length, 1 / frame.mass};
}

}  // namespace virial
