#include "sim/modules/sph/gas_steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "sim/modules/fields/field_values.hpp"
#include "sim/modules/sph/gas_step_kernels.inl"

namespace virial {
namespace {

using kernels::GasClock;
using kernels::ticks_at;

class GasSteps final : public Updater {
 public:
  GasSteps(Engine& engine, bool has_matter)
      : engine_(engine), context_(engine.context()), fluids_(engine.store(), has_matter) {}

  void settle(const FieldRequest& now) override {
    load(now, 0);
    fluids_.renew_paths(nullptr);
    fluids_.guess_smoothings();
    fluids_.fit_tree(0);
    fluids_.list_due();
    find_forces(nullptr);
    unload();
  }

  void open_step(const FieldRequest& start, double dt, Ledger& /*gains*/) override {
    load(start, dt);
    clock_ = {};
    visits_since_sorting_ = 0;
    cores_ = cores_of(start.gravity);
    dt_ = dt;
    std::erase_if(cores_, [&](const FieldCore& core) { return demand_of(core) <= 1; });
  }

  [[nodiscard]] bool has_substeps() const override { return true; }

  void limit_step(const Substep& substep) override {
    if (substep.now == kernels::kTicks) return;
    fluids_.plan_between(substep.now, substep.now);
    context_.run(kernels::limit_gas_gravity, fluids_.size(), fluids_.arguments(), fluids_.gravity(substep.rungs),
                 substep.due);
    for (const FieldCore& core : cores_) {
      context_.run(kernels::limit_gas_in_core, fluids_.size(), fluids_.arguments(), substep.rungs, substep.due,
                   to_kernel(core.centre), 1 / core.size, demand_of(core));
    }
    // Gas swings about a point mass or in a core faster than sound crosses its kernel.
    if (substep.has_point_mass || !cores_.empty()) fluids_.keep_pace_with_gravity();
  }

  unsigned deepest_rung(const Substep& substep) override {
    if (substep.now > 0) return clock_.deepest;
    context_.run(kernels::open_gas_steps, {fluids_.size(), 1024}, fluids_.arguments(), fluids_.gravity(substep.rungs),
                 substep.failed);
    clock_ = fluids_.read_clock();
    return clock_.deepest;
  }

  void advance(const Step& step, const Substep& from, unsigned until) override {
    const auto substeps_left = [&] {
      return until / ticks_at(clock_.deepest) - std::max(clock_.now, from.now) / ticks_at(clock_.deepest);
    };
    if (substeps_left() == 0) return;
    Profile* profile = step.request_after(0).profile;
    context_.end_phase(profile, "kick and drift");
    fluids_.plan_between(from.now, until);
    if (from.now > 0) renew(from.rungs, from.now);
    if (from.now == 0) fluids_.fit_tree(0);
    visits_since_fitting_ = 0;
    while (substeps_left() > 0) {
      if (visits_since_fitting_ > visits_of(0.3, 5000)) renew(from.rungs, clock_.now);
      context_.end_phase(profile, "gas tree");
      throw_if_stopped(step.start.stop);
      for (unsigned left = std::min(substeps_left(), most_queued()); left > 0; --left)
        queue_substep(step, from, profile);
      count_work(fluids_.read_clock(), profile);
    }
  }

  void close_step(const FieldRequest& end, double /*dt*/, Ledger& gains) override {
    unload();
    if (!end.gravity.is_adiabatic())
      gains.work -= sum_radiated(engine_.store(), totals_) * std::pow(end.speed_unit(), 2);
  }

  std::optional<Removal> after_step(const FieldRequest& /*now*/, double /*dt*/, Warnings& warnings) override {
    if (clock_.too_deep != 0) {
      warnings.try_emplace("gas",
                           fmt::format("gas needed a step below dt / 2^{}, the shortest there is; try a smaller step",
                                       int{kernels::kDeepestRung}));
    }
    return {};
  }

 private:
  void load(const FieldRequest& start, double dt) {
    fluids_.load(start, dt);
    for (const auto& updater : engine_.stepping().updaters) {
      if (auto* found = dynamic_cast<EquationOfState*>(updater.get())) equation_of_state_ = found;
    }
    if (equation_of_state_ != nullptr) equation_of_state_->open(fluids_, start);
  }

  /// Eight steps to a radian, as near a heavy body.
  [[nodiscard]] float demand_of(const FieldCore& core) const {
    return static_cast<float>(8 * core.frequency * std::abs(dt_));
  }

  void find_forces(Profile* profile) {
    fluids_.find_densities(profile);
    if (equation_of_state_ != nullptr) equation_of_state_->find_pressures(fluids_);
    fluids_.find_forces(profile);
  }

  void unload() {
    if (equation_of_state_ != nullptr) equation_of_state_->close(fluids_);
    fluids_.unload();
  }

  /// To clusters, in so many passes over all the gas, and on a GPU in so many more tasks, which its launches are worth.
  [[nodiscard]] double visits_of(double passes, double tasks) const {
    const double of_fluid = context_.device().kind == DeviceKind::cpu ? 8 : 4;
    return passes * of_fluid * clock_.fluids + (context_.device().is_gpu ? 60 * tasks : 0);
  }

  /// A few milliseconds' worth at most, so that the step can be stopped. Waiting costs the CPU nothing.
  [[nodiscard]] unsigned most_queued() const {
    if (context_.device().kind == DeviceKind::cpu) return 1;
    return std::clamp(65536 * context_.units() / std::max(clock_.substeps > 0 ? due_in_substep_ : clock_.fluids, 1U),
                      1U, 16U);
  }

  /// Searches slow down as cells swell, and as clusters mix. Each cure waits for several times its own cost.
  void renew(const unsigned* rungs, unsigned now) {
    if (visits_since_sorting_ > visits_of(6, 50000)) {
      fluids_.sort_anew();
      visits_since_sorting_ = 0;
    }
    fluids_.renew_paths(rungs);
    fluids_.fit_tree(now);
    visits_since_fitting_ = 0;
  }

  /// It does nothing if the gas has already got to the plan's end.
  void queue_substep(const Step& step, const Substep& from, Profile* profile) {
    const auto for_processes = [&](auto part) {
      for (const auto& updater : step.updaters) {
        if (auto* process = dynamic_cast<GasProcess*>(updater.get())) (process->*part)(fluids_);
      }
    };
    fluids_.list_due();
    for_processes(&GasProcess::before_forces);
    find_forces(profile);
    for_processes(&GasProcess::after_forces);
    context_.run(kernels::change_gas_steps, fluids_.sharers(), fluids_.arguments(), fluids_.gravity(from.rungs),
                 from.failed);
    context_.end_phase(profile, "gas kicks");
  }

  void count_work(const GasClock& later, Profile* profile) {
    const unsigned substeps = later.substeps - clock_.substeps;
    const unsigned updates = later.updates - clock_.updates;
    const unsigned visits = later.visits - clock_.visits;
    clock_ = later;
    due_in_substep_ = updates / substeps;
    visits_since_fitting_ += visits;
    visits_since_sorting_ += visits;
    engine_.count_evaluations(updates);
    if (profile == nullptr) return;
    profile->count("gas substeps", substeps);
    profile->count("gas updates", updates);
    profile->count("gas clusters met", visits);
  }

  Engine& engine_;
  Context& context_;
  Fluids fluids_;
  EquationOfState* equation_of_state_ = nullptr;
  double dt_ = 0;
  std::vector<FieldCore> cores_;  // that need a shorter step
  Array<double> totals_;
  GasClock clock_{};  // as last read
  unsigned due_in_substep_ = 0;
  double visits_since_fitting_ = 0;
  double visits_since_sorting_ = 0;
};

}  // namespace

std::unique_ptr<Updater> make_gas_steps(Engine& engine, bool has_matter) {
  return std::make_unique<GasSteps>(engine, has_matter);
}

}  // namespace virial
