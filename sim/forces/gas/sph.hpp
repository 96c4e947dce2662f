#pragma once

#include "sim/forces/gas/gas.inl"
#include "sim/forces/term.hpp"

namespace virial {

/// Only in a run with gas.
inline constexpr Column<kernels::Gas> kGas{"gas"};
inline constexpr Column<kernels::GasRates> kGasRates{"gas rates"};

/// The frame's unit of speed.
inline double speed_unit_of(const FieldRequest& request) {
  return std::sqrt(request.frame.potential_unit(request.gravity.unit()));
}

kernels::GasScales gas_scales(const FieldRequest& request);

/// Pressure and viscosity. They depend on the velocities and energies too.
std::unique_ptr<ForceTerm> make_gas_term(Store& store, Tree& tree, const ForceMethod& method);

}  // namespace virial
