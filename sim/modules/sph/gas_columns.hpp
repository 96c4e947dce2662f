// The gas's columns, which only a run with gas has, and their way to the host and to the picture.
#pragma once

#include "sim/core/diagnostics.hpp"
#include "sim/core/field_request.hpp"
#include "sim/modules/sph/pressure_floor.inl"
#include "sim/state/columns.hpp"

namespace virial {

inline constexpr Column<kernels::Gas> kGas{"gas"};
inline constexpr Column<kernels::GasTiming> kGasTiming{"gas timing"};

kernels::GasScales gas_scales(const FieldRequest& request);
kernels::PressureFloor pressure_floor(const FieldRequest& request);

/// Whether it holds all that a step opens with.
bool is_settled(std::span<const GasState> gas, const ReferenceFrame& frame);
/// Adds the column if it is new, and opens it.
void write_gas(Store& store, std::span<const GasState> gas, const ReferenceFrame& frame);
std::vector<GasState> read_gas(Store& store, std::span<const double> masses, const ReferenceFrame& frame);

/// Of its heat and its stars.
Diagnostics sum_gas(Store& store);
bool is_new_star(Store& store, std::uint32_t body);

/// Two floats for each body, to memory that a BodyBuffers has lent: a smoothing length and an energy, or -1 and the age
/// of a new star, or zeros. A `measure` that the store has takes the energy's place.
void write_gas_traits(Store& store, float* traits, double energy_unit, double time, double time_unit,
                      const ColumnDescription* measure = nullptr);

}  // namespace virial
