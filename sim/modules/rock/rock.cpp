#include "sim/modules/rock/rock.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/modules/rock/rock_kernels.inl"
#include "sim/modules/sph/gas_steps.hpp"
#include "sim/modules/sph/settings.hpp"

namespace virial {
namespace {

/// Of gravity, and of dense rock's pressure. That acts along paths that are foreseen to bend as they
/// did at the last kick. In a spinning planet that is a torque, which grows as the cube of the step, and is greatest
/// where two rungs meet.
double longest_step(const Gravity& gravity) {
  return 0.015 * planets_dynamical_time(gravity.constant, gravity.physical_units);
}

class Tillotson final : public EquationOfState {
 public:
  explicit Tillotson(const Module::Run& run)
      : store_(run.engine.store()), cold_energies_(store_.context().uploaded(cold_energies())) {}

  void open(const Fluids& fluids, const FieldRequest& start) override {
    const PhysicalUnits& units = start.gravity.physical_units;
    const double density = start.frame.mass / std::pow(start.frame.length, 3);
    const double energy = std::pow(start.speed_unit(), 2);
    constexpr double kIonised = 1e6;
    scales_ = {static_cast<float>(density / units.density), static_cast<float>(energy * joules_a_kilogram(units)),
               static_cast<float>(density),
               static_cast<float>(energy * kIonised / thermometer_of(start.gravity).energy_at(kIonised)),
               static_cast<float>(longest_step(start.gravity) * start.speed_unit() / start.frame.length)};
    store_.open_copy(densities_);
    store_.open_copy(temperatures_);
    run(kernels::open_rock, fluids.size(), fluids);
  }

  void open_step(const FieldRequest& start, double dt, Ledger& /*gains*/) override {
    const double longest = longest_step(start.gravity);
    least_rung_ =
        std::min<unsigned>(kernels::rung_for(static_cast<float>(std::abs(dt) / longest)), kernels::kDeepestRung);
  }
  void limit_step(const Substep& substep) override {
    store_.context().run(kernels::limit_rock_gravity, store_.size(), store_[materials_], substep.due, least_rung_,
                         substep.rungs);
  }

  void find_pressures(const Fluids& fluids) override { run(kernels::find_pressures, fluids.sharers(), fluids); }

  void close(const Fluids& fluids) override {
    run(kernels::close_rock, fluids.size(), fluids, cold_energies_, store_[temperatures_]);
  }

 private:
  void run(const auto& kernel, Items items, const Fluids& fluids, const auto&... more) {
    store_.context().run(kernel, items, fluids.arguments(), scales_, store_[materials_], store_[densities_], more...);
  }

  Store& store_;
  Column<int> materials_{material_column().name};
  Column<float> densities_{rock_density_column().name};
  Column<float> temperatures_{rock_temperature_column().name};
  Array<float> cold_energies_;
  kernels::RockScales scales_{};
  unsigned least_rung_ = 0;
};

class RockModule final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& physics) const override { return physics.gravity.has_rock(); }
  [[nodiscard]] std::vector<ColumnDescription> columns() const override {
    return {material_column(), rock_density_column(), rock_temperature_column()};
  }
  [[nodiscard]] std::size_t working_bytes(const Bodies& /*bodies*/, const ForceMethod& /*method*/) const override {
    return sizeof(kernels::Matter);
  }

  void check(const Physics& physics) const override {
    if (physics.gravity.physical_units.density == 0)
      throw Error("rock needs known units of length, time and mass; name them in a scene's [units]");
  }
  void check_bodies(const Bodies& bodies, const Physics& /*physics*/) const override {
    if (const std::string fault = fault_of_rock(bodies); !fault.empty()) throw Error(fault);
  }

  void read_state(Store& /*store*/, const Bodies& /*constants*/, const ReferenceFrame& /*frame*/,
                  Bodies& state) const override {
    const HostColumn* densities = find_column(state.columns, rock_density_column().dataset);
    for (std::size_t i = 0; i < state.gas.size() && densities != nullptr; ++i)
      state.gas[i].density = densities->number(i);
  }

  [[nodiscard]] std::unique_ptr<Updater> make_updater(const Run& run) const override {
    return std::make_unique<Tillotson>(run);
  }
};

}  // namespace

std::shared_ptr<const Module> rock_module() { return std::make_shared<RockModule>(); }

std::string fault_of_rock(const Bodies& bodies) {
  const Materials materials(bodies);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (std::ranges::none_of(std::array{Material::ideal_gas, Material::iron, Material::granite, Material::ice},
                             [&](Material known) { return materials.is(i, known); }))
      return fmt::format(
          "body {} is of material {}, but there are only 100 (iron), 101 (granite), 104 (ice) and 0 (ideal gas)", i + 1,
          materials.number_of(i));
  }
  return {};
}

}  // namespace virial
