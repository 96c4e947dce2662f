#include "sim/modules/star_formation/star_formation.hpp"

#include <numeric>

#include "common/errors.hpp"
#include "sim/modules/sph/gas_steps.hpp"
#include "sim/modules/sph/settings.hpp"
#include "sim/modules/star_formation/settings.hpp"
#include "sim/modules/star_formation/star_kernels.inl"

namespace virial {
namespace {

/// The fraction of a body's mass that is in elements heavier than helium.
constexpr Column<float> kMetallicity{"metallicity"};

/// Comoving, of all that is gas or was; zero unless the box expands.
double mean_baryon_density(const Bodies& constants, const Gravity& gravity) {
  if (!gravity.expands()) return 0;
  double mass = 0;
  for (std::size_t i = 0; i < constants.gas.size(); ++i)
    mass += constants.type[i] == BodyType::gas || constants.gas[i].is_new_star() ? constants.mass[i] : 0;
  return mass / std::pow(gravity.box, 3);
}

kernels::StarRule star_rule(const FieldRequest& request, double mean_density) {
  constexpr double kSupernovaKelvins = 2.44e7;  // 1e49 erg for each solar mass of stars
  constexpr double kHeatedKelvins = 3e5;
  constexpr double kCoolingMegayears = 10;  // as in Teyssier et al. (2013)
  const Gravity& gravity = request.gravity;
  const ReferenceFrame& frame = request.frame;
  const PhysicalUnits& units = gravity.physical_units;
  const double a = request.expansion.now;
  const double speed = request.speed_unit();
  const double per_density = std::pow(frame.length, 3) / frame.mass;
  const Thermometer thermometer = thermometer_of(gravity);
  const double heated = thermometer.energy_at(kHeatedKelvins);
  const double supernovae = Thermometer{units.kelvin}.energy_at(kSupernovaKelvins);
  return {static_cast<float>(gravity.constant > 0 ? setting::kEfficiency.in(gravity) / std::sqrt(a) : 0),
          static_cast<float>(setting::kThreshold.in(gravity)*units.atom_density * a * a * a * per_density),
          static_cast<float>(setting::kOverdensity.in(gravity)*mean_density * per_density),
          static_cast<float>(thermometer.energy_at(setting::kColdTemperature.in(gravity)) / speed / speed),
          static_cast<float>(heated / speed / speed),
          static_cast<float>(setting::kFeedback.in(gravity)*supernovae / heated),
          static_cast<float>(a * frame.length / speed / (kCoolingMegayears * units.megayear)),
          pressure_floor(request)};
}

class StarSteps final : public GasProcess {
 public:
  StarSteps(Store& store, double mean_density) : store_(store), mean_density_(mean_density) {}

  void open_step(const FieldRequest& start, double /*dt*/, Ledger& /*gains*/) override {
    rule_ = star_rule(start, mean_density_);
    store_.open_copy(kMetallicity);
  }

  void before_forces(const Fluids& fluids) override {
    store_.context().run(kernels::form_stars, fluids.sharers(), fluids.arguments(), rule_, store_[kBodyOfRow],
                         store_[kMetallicity]);
  }
  void after_forces(const Fluids& fluids) override {
    store_.context().run(kernels::cool_and_feed_back, fluids.sharers(), fluids.arguments(), rule_, store_[kBodyOfRow]);
  }

 private:
  Store& store_;
  double mean_density_;
  kernels::StarRule rule_{};
};

class StarFormationModule final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& physics) const override { return forms_stars(physics.gravity); }
  [[nodiscard]] std::vector<const SettingDescription*> settings() const override {
    return {&setting::kEfficiency, &setting::kThreshold, &setting::kOverdensity, &setting::kFeedback,
            &setting::kColdTemperature};
  }
  [[nodiscard]] std::vector<ColumnDescription> columns() const override {
    return {conserved_column(kMetallicity.name, {.dataset = "Metallicity",
                                                 .on_merger = OnMerger::mean_by_mass,
                                                 .types = 1U << static_cast<unsigned>(BodyType::gas),
                                                 .brightest = 0.03})};
  }

  void check(const Physics& physics) const override {
    if (physics.gravity.physical_units.megayear == 0)
      throw Error("star-forming gas needs known units of length, time and mass; name them in a scene's [units]");
  }

  [[nodiscard]] std::unique_ptr<Updater> make_updater(const Run& run) const override {
    return std::make_unique<StarSteps>(run.engine.store(), mean_baryon_density(run.constants, run.physics.gravity));
  }

  void add_sums(const Run& run, const FieldRequest& now, Diagnostics& sums) const override {
    Store& store = run.engine.store();
    const Array<double> totals(store.context(), std::clamp(store.size() / 256, 1U, 16384U));
    store.context().run(kernels::sum_forming_rates, {totals.size(), 16}, store.size(), gas_table(store),
                        store[kPositionAndMass], store[kSoftening], gas_scales(now),
                        star_rule(now, mean_baryon_density(run.constants, now.gravity)), totals);
    const std::vector<double> rates = store.context().downloaded(totals);
    sums.star_formation_rate =
        std::accumulate(rates.begin(), rates.end(), 0.0) * now.speed_unit() / now.frame.length / now.expansion.now;
  }
};

}  // namespace

std::shared_ptr<const Module> star_formation_module() { return std::make_shared<StarFormationModule>(); }

}  // namespace virial
