// The gas's columns, which only a run with gas has, and their way to the host and to the picture.
#pragma once

#include "sim/core/diagnostics.hpp"
#include "sim/core/field_request.hpp"
#include "sim/modules/sph/pressure_floor.inl"
#include "sim/state/columns.hpp"

namespace virial {

/// For the bodies that are gas or new stars, in their order, and filled up to whole clusters.
inline constexpr Table<kernels::Gas> kGas{"gas"};
/// A body's entry in that, counted from one; zero if it has none.
inline constexpr Column<unsigned> kGasSlot{"gas slot"};

/// For GAS_TABLE_PARAMETERS.
inline auto gas_table(const Store& store) { return std::tuple(store.row_of_body(), store[kGasSlot], store[kGas]); }

kernels::GasScales gas_scales(const FieldRequest& request);
kernels::PressureFloor pressure_floor(const FieldRequest& request);

bool has_slot(const Bodies& bodies, std::size_t body);
/// Whether it holds all that a step opens with.
bool is_settled(std::span<const GasState> gas, const ReferenceFrame& frame);
/// Adds the table if it is new, and opens it. Later calls must have gas or new stars in the same places.
void write_gas(Store& store, const Bodies& state, const ReferenceFrame& frame);
std::vector<GasState> read_gas(Store& store, std::span<const double> masses, const ReferenceFrame& frame);

/// Of its heat and its stars.
/// From time zero on, the young stars that a galaxy starts with do not count as new.
Diagnostics sum_gas(Store& store, double time);
/// In the last step, in the square of the frame's speed.
double sum_radiated(Store& store, Array<double>& totals);
bool is_new_star(Store& store, std::uint32_t body);

/// What a measure's trait counts in.
inline double shown_unit_of(const ColumnDescription& measure) { return measure.brightest > 0 ? measure.brightest : 1; }

/// Two floats for each body, to memory that a BodyBuffers has lent: a smoothing length and an energy, or -1 and the age
/// of a new star, or zeros. A `measure` that the store has takes the energy's place.
void write_gas_traits(Store& store, float* traits, double energy_unit, double time, double time_unit,
                      const ColumnDescription* measure = nullptr);

}  // namespace virial
