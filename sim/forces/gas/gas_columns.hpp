// The gas's columns, which only a run with gas has, and their way to the host and to the picture.
#pragma once

#include "sim/core/diagnostics.hpp"
#include "sim/core/field_request.hpp"
#include "sim/forces/gas/stars.inl"
#include "sim/state/columns.hpp"

namespace virial {

inline constexpr Column<kernels::Gas> kGas{"gas"};
inline constexpr Column<kernels::GasTiming> kGasTiming{"gas timing"};

kernels::GasScales gas_scales(const FieldRequest& request);
/// It forms none unless the model does.
kernels::StarRule star_rule(const FieldRequest& request);

/// Whether it holds all that a step opens with.
bool is_settled(std::span<const GasState> gas, const ReferenceFrame& frame);
/// Opens the column.
void write_gas(Store& store, std::span<const GasState> gas, const ReferenceFrame& frame);
std::vector<GasState> read_gas(Store& store, std::span<const double> masses, const ReferenceFrame& frame);

/// Of its heat and its stars.
Diagnostics sum_gas(Store& store, const FieldRequest& request);

/// Two floats for each body, to memory that a BodyBuffers has lent: a smoothing length and an energy, or -1 and the age
/// of a new star, or zeros.
void write_gas_traits(Store& store, float* traits, double energy_unit, double time, double time_unit);

}  // namespace virial
