#include "sim/modules/sph/gas_columns.hpp"

#include <bit>
#include <limits>
#include <numbers>
#include <numeric>

#include "sim/core/large_vector.hpp"
#include "sim/core/parallel.hpp"
#include "sim/modules/sph/fluids.inl"
#include "sim/modules/sph/gas_column_kernels.inl"
#include "sim/modules/sph/settings.hpp"

namespace virial {
namespace {

kernels::Gas on_device(const GasState& gas, const ReferenceFrame& frame) {
  if (gas.is_new_star()) return {gas.birth, 0, kernels::kNewStar};
  if (gas.energy < 0) return {0, 0, kernels::kNoGas};
  const auto smoothing = static_cast<float>(gas.smoothing / frame.length);
  auto memory = std::bit_cast<kernels::GasMemory>(gas.memory);
  const auto is_sane = [](float value) { return std::abs(value) < 1e30F; };
  if (!(smoothing > 0 && smoothing < 1e6F) || !std::ranges::all_of(gas.memory, is_sane)) return {gas.energy, 0, 0, {1}};
  memory.viscosity = std::clamp(memory.viscosity, 0.0F, 1.0F);
  return {gas.energy, 0, smoothing, memory};
}

GasState on_host(const kernels::Gas& gas, double mass, const ReferenceFrame& frame) {
  if (gas.smoothing == kernels::kNewStar) return {.birth = gas.energy};
  if (gas.smoothing == kernels::kNoGas) return {};
  const double smoothing = gas.smoothing * frame.length;
  return {gas.energy, smoothing, kernels::density_of(1, 1) * mass / smoothing / smoothing / smoothing, kNoBirth,
          std::bit_cast<decltype(GasState::memory)>(gas.memory)};
}

}  // namespace

kernels::GasScales gas_scales(const FieldRequest& request) {
  const ReferenceFrame& frame = request.frame;
  const Expansion& expansion = request.expansion;
  const bool is_adiabatic = request.gravity.is_adiabatic();
  const auto gamma = static_cast<float>(setting::kGamma.in(request.gravity));
  return {
      to_kernel(frame.velocity),
      (request.dt < 0 ? -1 : 1) / request.speed_unit(),
      1 / frame.length,
      1 / frame.mass,
      gamma,
      is_adiabatic ? gamma : 1,
      is_adiabatic ? 1U : 0U,
      request.gravity.constant > 0 ? 1U : 0U,
      static_cast<float>(expansion.now),
      static_cast<float>(expansion.flow()),
      static_cast<float>(expansion.expands()
                             ? std::copysign(frame.length / request.speed_unit() / expansion.conformal(), request.dt)
                             : 0),
      0};
}

// In an expanding box it fades below ten times the mean density, or it would keep the gas from following the web.
kernels::PressureFloor pressure_floor(const FieldRequest& request) {
  const Gravity& gravity = request.gravity;
  if (gravity.method.gas != GasModel::star_forming || gravity.constant == 0) return {};
  const double mean =
      3 * gravity.cosmos.matter * std::pow(gravity.cosmos.hubble, 2) / (8 * std::numbers::pi * gravity.constant);
  return {static_cast<float>(1 / request.expansion.now), static_cast<float>(gravity.softening / request.frame.length),
          static_cast<float>(10 * mean / request.frame.mass * std::pow(request.frame.length, 3))};
}

bool has_slot(const Bodies& bodies, std::size_t body) {
  return bodies.gas[body].is_new_star() || (bodies.gas[body].energy >= 0 && bodies.mass[body] > 0);
}

bool is_settled(std::span<const GasState> gas, const ReferenceFrame& frame) {
  return std::ranges::all_of(gas, [&](const GasState& state) {
    const kernels::Gas own = on_device(state, frame);
    return !kernels::is_gas(own.smoothing) || own.memory.omega > 0;
  });
}

void write_gas(Store& store, const Bodies& state, const ReferenceFrame& frame) {
  Context& context = store.context();
  if (store[kGas] == nullptr) {
    std::vector<unsigned> slots(store.size());
    unsigned count = 0;
    for (std::size_t i = 0; i < state.gas.size(); ++i) slots[i] = has_slot(state, i) ? ++count : 0;
    store.require(kGasSlot);
    store.write(store[kGasSlot], slots.data());
    store.require(kGas, kernels::kGroup * divide_up(std::max(count, 1U), kernels::kGroup));
  }
  std::vector<kernels::Gas> values;
  resize_large(values, state.gas.size());
  parallel_for(values.size(), kLightWork, [&](std::size_t i) { values[i] = on_device(state.gas[i], frame); });
  const Array<kernels::Gas> by_body = context.uploaded<kernels::Gas>(values);
  store.open(kGas);
  context.run(kernels::take_in_gas, values.size(), gas_table(store), by_body);
  context.wait();
}

std::vector<GasState> read_gas(Store& store, std::span<const double> masses, const ReferenceFrame& frame) {
  const Array<kernels::Gas> by_body(store.context(), store.size());
  store.context().run(kernels::hand_out_gas, store.size(), gas_table(store), by_body);
  std::vector<kernels::Gas> values;
  resize_large(values, store.size());
  store.context().download(values.data(), by_body.data(), values.size());
  std::vector<GasState> gas;
  resize_large(gas, values.size());
  parallel_for(gas.size(), kLightWork, [&](std::size_t i) { gas[i] = on_host(values[i], masses[i], frame); });
  return gas;
}

Diagnostics sum_gas(Store& store, double time) {
  Context& context = store.context();
  const unsigned sharers = std::clamp(store.size() / 256, 1U, 16384U);
  const Array<double> totals(context, 2 * std::size_t{sharers});
  context.run(kernels::sum_gas, {sharers, 16}, store.size(), gas_table(store), store[kPositionAndMass],
              time >= 0 ? 0.0F : std::numeric_limits<float>::lowest(), totals);
  const std::vector<double> parts = context.downloaded(totals);
  Diagnostics sums;
  for (std::size_t i = 0; i < parts.size(); ++i) (i % 2 == 0 ? sums.thermal_energy : sums.new_star_mass) += parts[i];
  return sums;
}

double sum_radiated(Store& store, Array<double>& totals) {
  const unsigned sharers = std::clamp(store.size() / 64, 1U, 16384U);
  if (totals.size() != sharers) totals = {store.context(), sharers};
  store.context().run(kernels::sum_radiated, {sharers, 64}, store.size(), store[kGasSlot], store[kGas],
                      store[kPositionAndMass], totals);
  const std::vector<double> parts = store.context().downloaded(totals);
  return std::reduce(parts.begin(), parts.end());
}

bool is_new_star(Store& store, std::uint32_t body) {
  if (store[kGas] == nullptr) return false;
  Context& context = store.context();
  const unsigned slot = context.download(store[kGasSlot], context.download(store.row_of_body(), body));
  return slot != 0 && context.download(store[kGas], slot - 1).smoothing == kernels::kNewStar;
}

void write_gas_traits(Store& store, float* traits, double energy_unit, double time, double time_unit,
                      const ColumnDescription* measure) {
  const float* measures = measure != nullptr ? store[Column<float>{measure->name}] : nullptr;
  store.context().fill_foreign(traits, 2 * std::size_t{store.size()}, [&](float* place) {
    store.context().run(kernels::write_traits, store.size(), gas_table(store), measure != nullptr ? 0 : 1 / energy_unit,
                        time, 1 / time_unit, measures,
                        static_cast<float>(measure != nullptr ? 1 / shown_unit_of(*measure) : 0), place);
  });
}

}  // namespace virial
