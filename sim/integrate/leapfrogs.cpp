#include "sim/integrate/leapfrogs.hpp"

#include "common/errors.hpp"
#include "sim/ranks/domains.hpp"

namespace virial {
namespace {

class Leapfrogs final : public Stepper {
 public:
  Leapfrogs(Engine& engine, StepFractions cut)
      : engine_(engine), cut_(std::move(cut)), has_ranks_(engine.store().ranks().are_several()) {}

  void prepare(const Step& step) override {
    engine_.update_accelerations(step.start);
    throw_if_stopped(step.start.stop);
    fractions_ = cut_(step);
    if (has_ranks_) migrate(step, std::min(fractions_[0], 1.0) * step.dt);
    engine_.sort_rows();
  }

  bool advance(const Step& step) override {
    double before = 0;
    double elapsed = 0;
    Expansion expansion = step.start.expansion;
    for (const double& fraction : fractions_) {
      elapsed = &fraction == &fractions_.back() ? step.dt : elapsed + fraction * step.dt;
      const FieldRequest next = request_after(step, elapsed);
      engine_.kick_drift((before + fraction) * step.dt / 2 * expansion.kick(),
                         fraction * step.dt * expansion.drift_until(next.expansion),
                         next.gravity.is_periodic() ? nullptr : &next);
      for (const auto& updater : step.updaters) updater->confine();
      engine_.evaluate(next);
      before = fraction;
      expansion = next.expansion;
    }
    engine_.kick(before * step.dt / 2 * expansion.kick());
    return true;
  }

 private:
  /// Once bodies have changed ranks, the state before the step would no longer resume with the same bits.
  [[nodiscard]] FieldRequest request_after(const Step& step, double elapsed) const {
    FieldRequest request = step.request_after(elapsed);
    if (has_ranks_) request.stop = {};
    return request;
  }

  /// A trial drift shows where the step will take them, so that the step itself stays a transaction.
  void migrate(const Step& step, double dt) {
    constexpr std::uint64_t kStepsBetweenBalances = 8;
    const bool balances = step.number % kStepsBetweenBalances == 0;
    Store& store = engine_.store();
    FieldRequest now = step.start;
    now.stop = {};
    const FieldRequest next = request_after(step, dt);
    store.ranks().barrier();  // so that no rank changes anything if another has stopped
    if (balances) engine_.sort_rows_now(now);
    engine_.kick_drift(dt / 2 * now.expansion.kick(), dt * now.expansion.drift_until(next.expansion));
    for (const auto& updater : step.updaters) updater->confine();
    if (balances) step.decomposition.splitters = balance(store, next.frame, step.decomposition.work);
    Migrants migrants(store, step.decomposition.splitters, next.frame);
    engine_.roll_back();
    migrants.send_home();
    engine_.context().end_phase(next.profile, "change of ranks");
  }

  Engine& engine_;
  StepFractions cut_;
  bool has_ranks_;
  std::vector<double> fractions_;
};

}  // namespace

std::vector<double> yoshida4_fractions(const Step& /*step*/) {
  constexpr double kOuter = 1.3512071919596578;
  return {kOuter, 1 - 2 * kOuter, kOuter};
}

std::unique_ptr<Stepper> make_leapfrogs(Engine& engine, StepFractions fractions) {
  return std::make_unique<Leapfrogs>(engine, std::move(fractions));
}

}  // namespace virial
