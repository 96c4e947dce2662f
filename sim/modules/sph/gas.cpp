#include "sim/modules/sph/gas.hpp"

#include <fmt/format.h>

#include <bit>

#include "common/errors.hpp"
#include "sim/modules/sph/gas_columns.hpp"
#include "sim/modules/sph/gas_steps.hpp"
#include "sim/modules/sph/settings.hpp"

namespace virial {
namespace {

class SphModule final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& physics) const override { return physics.gravity.has_gas(); }
  [[nodiscard]] std::vector<const SettingDescription*> settings() const override {
    return {&setting::kGas, &setting::kGamma, &setting::kMolecularWeight};
  }
  [[nodiscard]] std::size_t working_bytes(const Bodies& bodies, const ForceMethod& /*method*/) const override {
    constexpr std::size_t kBytesOfGas = 196;
    std::size_t count = 0;
    for (std::size_t i = 0; i < bodies.gas.size(); ++i) count += has_slot(bodies, i) ? 1 : 0;
    return sizeof(unsigned) + divide_up(kBytesOfGas * count, bodies.size());
  }

  void check_bodies(const Bodies& bodies, const Physics& /*physics*/) const override {
    if (const std::string fault = fault_of_gas(bodies); !fault.empty()) throw Error(fault);
  }

  void write_state(Store& store, const Bodies& state, const ReferenceFrame& frame) const override {
    write_gas(store, state, frame);
  }
  void read_state(Store& store, const Bodies& constants, const ReferenceFrame& frame, Bodies& state) const override {
    state.gas = read_gas(store, constants.mass, frame);
  }

  [[nodiscard]] bool has_memory() const override { return true; }
  [[nodiscard]] bool memory_holds(const Physics& before, const Physics& after) const override {
    Gravity gravity = before.gravity;
    gravity.physical_units = after.gravity.physical_units;
    return gravity == after.gravity && (before.dt < 0) == (after.dt < 0);
  }
  [[nodiscard]] bool is_settled(const Bodies& bodies, const ReferenceFrame& frame) const override {
    return virial::is_settled(bodies.gas, frame);
  }

  [[nodiscard]] std::unique_ptr<Updater> make_updater(const Run& run) const override {
    return make_gas_steps(run.engine, run.physics.gravity.has_rock());
  }
  void add_accelerations(const Run& run, const FieldRequest& now, std::span<Vec3> accelerations) const override {
    const std::vector<GasState> gas = read_gas(run.engine.store(), run.constants.mass, now.frame);
    for (std::size_t i = 0; i < gas.size(); ++i) {
      const auto memory = std::bit_cast<kernels::GasMemory>(gas[i].memory);
      for (int axis = 0; axis < 3; ++axis) accelerations[i][axis] += now.unit() * memory.hydro_acceleration[axis];
    }
  }
  void add_sums(const Run& run, const FieldRequest& now, Diagnostics& sums) const override {
    sums = sums + sum_gas(run.engine.store(), now.time);
  }
};

}  // namespace

std::shared_ptr<const Module> sph_module() { return std::make_shared<SphModule>(); }

std::string fault_of_gas(const Bodies& bodies) {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double energy = bodies.gas.empty() ? -1 : bodies.gas[i].energy;
    if (bodies.type[i] != BodyType::gas || bodies.mass[i] == 0 || (energy >= 0 && is_finite(energy))) continue;
    return fmt::format(
        "body {} is gas, but its internal energy is not known; give --set gas.temperature=KELVINS or --set "
        "gas.internal_energy=U, or else --gas off",
        i + 1);
  }
  return {};
}

}  // namespace virial
