#include "sim/modules/sph/gas_steps.hpp"

#include <algorithm>
#include <numeric>

#include "sim/modules/sph/gas_step_kernels.inl"

namespace virial {
namespace {

class GasSteps final : public Updater {
 public:
  explicit GasSteps(Store& store)
      : store_(store),
        context_(store.context()),
        woken_(context_, 1),
        totals_(context_, std::clamp(store.size() / 256, 1U, 8192U)) {}

  void open_step(const FieldRequest& start, double dt, Ledger& /*gains*/) override {
    moment_ = {start, dt};
    store_.open_copy(kGas);
  }

  [[nodiscard]] bool needs_substeps() const override { return true; }

  void limit_step(const Substep& substep, unsigned* least_rungs) override {
    context_.run(kernels::find_gas_rungs, store_.size(), moment_.arguments(store_, substep),
                 field_arguments(store_, substep.due), least_rungs);
  }

  void kick(const Substep& substep) override {
    context_.run(kernels::kick_gas, store_.size(), moment_.arguments(store_, substep), substep.due, substep.rungs,
                 substep.failed);
  }

  unsigned wake(const Substep& substep) override {
    context_.zero_words(woken_.data(), 1);
    context_.run(kernels::wake_gas, store_.size(), moment_.arguments(store_, substep), store_[kVelocity],
                 store_[kFloat32Field], reinterpret_cast<double*>(store_[kFloat64Field]), substep.rungs, substep.due,
                 woken_);
    return context_.download(woken_.data());
  }

  void close_step(const FieldRequest& end, double /*dt*/, Ledger& gains) override {
    if (end.gravity.method.gas == GasModel::adiabatic) return;
    context_.run(kernels::sum_radiated, {totals_.size(), 16}, moment_.arguments(store_, {.expansion = end.expansion}),
                 store_.size(), totals_);
    const std::vector<double> totals = context_.downloaded(totals_);
    gains.work -= std::reduce(totals.begin(), totals.end());
  }

 private:
  Store& store_;
  Context& context_;
  Array<unsigned> woken_;
  Array<double> totals_;
  GasMoment moment_;
};

}  // namespace

kernels::GasClock GasMoment::clock_at(const Substep& substep) {
  const Expansion& expansion = request_.expansion = substep.expansion;
  const double speed = request_.speed_unit();
  const double tick = dt_ / kernels::kTicks;
  return {gas_scales(request_),
          speed * speed,
          request_.unit() * tick * expansion.kick(),
          tick * expansion.drift(),
          request_.gravity.time_after(request_.time, tick * substep.now),
          request_.gravity.softening,
          static_cast<float>(std::abs(tick) * expansion.conformal() * speed / request_.frame.length),
          substep.now};
}

std::unique_ptr<Updater> make_gas_steps(Store& store) { return std::make_unique<GasSteps>(store); }

}  // namespace virial
