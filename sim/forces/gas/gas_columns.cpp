#include "sim/forces/gas/gas_columns.hpp"

#include <bit>

#include "sim/core/large_vector.hpp"
#include "sim/core/parallel.hpp"
#include "sim/forces/gas/gas_column_kernels.inl"

namespace virial {
namespace {

kernels::Gas on_device(const GasState& gas, const ReferenceFrame& frame) {
  if (gas.is_new_star()) return {gas.birth, kernels::kNewStar};
  if (gas.energy < 0) return {};
  const auto smoothing = static_cast<float>(gas.smoothing / frame.length);
  auto memory = std::bit_cast<kernels::GasMemory>(gas.memory);
  const auto is_sane = [](float value) { return std::abs(value) < 1e30F; };
  if (!(smoothing > 0 && smoothing < 1e6F) || !std::ranges::all_of(gas.memory, is_sane))
    return {gas.energy, kernels::kIsGas, 0, {1}};
  memory.viscosity = std::clamp(memory.viscosity, 0.0F, 1.0F);
  return {gas.energy, kernels::kIsGas, smoothing, memory};
}

GasState on_host(const kernels::Gas& gas, double mass, const ReferenceFrame& frame) {
  if (gas.phase == kernels::kNewStar) return {.birth = gas.energy};
  if (gas.phase == kernels::kNoGas) return {};
  const double smoothing = gas.smoothing * frame.length;
  return {gas.energy, smoothing, kernels::density_of(1, 1) * mass / smoothing / smoothing / smoothing, kNoBirth,
          std::bit_cast<decltype(GasState::memory)>(gas.memory)};
}

}  // namespace

kernels::GasScales gas_scales(const FieldRequest& request) {
  const ReferenceFrame& frame = request.frame;
  const Expansion& expansion = request.expansion;
  const bool is_adiabatic = request.gravity.method.gas == GasModel::adiabatic;
  const auto gamma = static_cast<float>(request.gravity.gamma);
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

kernels::StarRule star_rule(const FieldRequest& request) {
  constexpr double kSupernovaKelvins = 2.44e7;  // 1e49 erg for each solar mass of stars
  constexpr double kHeatedKelvins = 3e5;
  constexpr double kCoolingMegayears = 10;  // as in Teyssier et al. (2013)
  const Gravity& gravity = request.gravity;
  if (!gravity.forms_stars()) return {};
  const ReferenceFrame& frame = request.frame;
  const GasUnits& units = gravity.gas_units;
  const double speed = request.speed_unit();
  const Thermometer thermometer = gravity.thermometer();
  const double heated = thermometer.energy_at(kHeatedKelvins);
  const double supernovae = Thermometer{units.kelvin}.energy_at(kSupernovaKelvins);
  return {static_cast<float>(gravity.constant > 0 ? gravity.stars.efficiency : 0),
          static_cast<float>(gravity.stars.threshold * units.atom_density / frame.mass * std::pow(frame.length, 3)),
          static_cast<float>(thermometer.energy_at(gravity.stars.temperature) / speed / speed),
          static_cast<float>(heated / speed / speed),
          static_cast<float>(gravity.stars.feedback * supernovae / heated),
          static_cast<float>(frame.length / speed / (kCoolingMegayears * units.megayear)),
          static_cast<float>(gravity.softening / frame.length),
          gravity.constant > 0 ? 1U : 0U};
}

bool is_settled(std::span<const GasState> gas, const ReferenceFrame& frame) {
  return std::ranges::all_of(gas, [&](const GasState& state) {
    const kernels::Gas own = on_device(state, frame);
    return own.phase != kernels::kIsGas || own.memory.omega > 0;
  });
}

void write_gas(Store& store, std::span<const GasState> gas, const ReferenceFrame& frame) {
  std::vector<kernels::Gas> values;
  resize_large(values, gas.size());
  parallel_for(gas.size(), kLightWork, [&](std::size_t i) { values[i] = on_device(gas[i], frame); });
  store.write(store.open(kGas), values.data());
}

std::vector<GasState> read_gas(Store& store, std::span<const double> masses, const ReferenceFrame& frame) {
  std::vector<kernels::Gas> values;
  resize_large(values, store.size());
  store.read(kGas, values.data());
  std::vector<GasState> gas;
  resize_large(gas, values.size());
  parallel_for(gas.size(), kLightWork, [&](std::size_t i) { gas[i] = on_host(values[i], masses[i], frame); });
  return gas;
}

Diagnostics sum_gas(Store& store, const FieldRequest& request) {
  Context& context = store.context();
  std::vector<Vec3> shares(std::clamp(store.size() / 256, 1U, 16384U));
  const Array<Vec3> sums(context, shares.size());
  context.run(kernels::sum_gas, {shares.size(), 16}, store.size(), store.row_of_body(), store[kPositionAndMass],
              store[kGas], store[kSoftening], gas_scales(request), star_rule(request),
              reinterpret_cast<kernels::Vector*>(sums.data()));
  context.download(shares.data(), sums.data(), shares.size());
  Vec3 sum;
  for (const Vec3& share : shares) sum += share;
  return {.thermal_energy = sum.x,
          .new_star_mass = sum.y,
          .star_formation_rate = sum.z * request.speed_unit() / request.frame.length};
}

void write_gas_traits(Store& store, float* traits, double energy_unit, double time, double time_unit) {
  store.context().fill_foreign(traits, 2 * std::size_t{store.size()}, [&](float* place) {
    store.context().run(kernels::write_traits, store.size(), store.row_of_body(), store[kGas], 1 / energy_unit, time,
                        1 / time_unit, place);
  });
}

}  // namespace virial
