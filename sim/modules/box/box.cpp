#include "sim/modules/box/box.hpp"

#include <fmt/format.h>

#include <bit>

#include "common/errors.hpp"
#include "sim/core/periodic.hpp"
#include "sim/engine/step_kernels.inl"
#include "sim/modules/box/box_kernels.inl"
#include "sim/modules/box/settings.hpp"
#include "sim/modules/sph/gas_columns.hpp"
#include "sim/modules/sph/settings.hpp"

namespace virial {
namespace {

class BoxSteps final : public Updater {
 public:
  BoxSteps(Store& store, double box) : store_(store), context_(store.context()), box_(box) {}

  void open_step(const FieldRequest& start, double dt, Ledger& /*gains*/) override {
    if (!start.gravity.expands()) return;
    if (!start.gravity.cosmos.reaches(start.time * std::exp(dt + std::abs(dt))))
      throw Error(fmt::format("this universe stops expanding soon after the scale factor {:g}, so the run ends here",
                              start.time));
    if (std::exchange(measured_at_, NAN) != start.time) loss_rate_ = scale_and_measure(start, 1);
  }

  void confine() override {
    context_.run(kernels::wrap_positions, store_.size(), store_[kPositionAndMass], box_, 1 / box_);
  }

  // Layzer and Irvine's integral, by the trapezium rule.
  void close_step(const FieldRequest& end, double dt, Ledger& gains) override {
    if (!end.gravity.expands()) return;
    const double start_rate = std::exchange(loss_rate_, scale_and_measure(end, std::exp(-1.5 * dt)));
    measured_at_ = end.time;
    gains.expansion_loss += dt * (start_rate + loss_rate_) / 2 - gains.work * (end.expansion.start + end.time) / 2;
  }

 private:
  /// Scales the velocities, and returns d(Diagnostics::expansion_loss) / d ln(a), whose last digits depend on the rows'
  /// order.
  double scale_and_measure(const FieldRequest& now, double factor) {
    const unsigned sharers =
        std::bit_floor(std::clamp(store_.size() / 64, 1U, context_.device().is_gpu ? 1U << 18U : 64U));
    totals_.fit(context_, sharers);
    context_.run(kernels::scale_velocities, {sharers, 1}, store_.size(), store_[kPositionAndMass], store_[kVelocity],
                 factor, totals_);
    for (unsigned half = sharers / 2; half > 0; half /= 2) context_.run(kernels::fold_totals, half, totals_);
    const double kinetic = now.time * store_.ranks().all_reduce(context_.download(totals_.data())) / 2;
    const double heat = now.gravity.has_gas() ? sum_gas(store_, now.time).thermal_energy : 0;
    return now.time * (kinetic + (3 * setting::kGamma.in(now.gravity) - 4) * heat);
  }

  Store& store_;
  Context& context_;
  double box_;
  Array<double> totals_;
  double loss_rate_ = 0;
  double measured_at_ = NAN;
};

class BoxModule final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& physics) const override { return physics.gravity.is_periodic(); }
  [[nodiscard]] std::vector<const SettingDescription*> settings() const override {
    return {&setting::kBoundary, &setting::kBox};
  }
  [[nodiscard]] std::size_t working_bytes(const Bodies& /*bodies*/, const ForceMethod& /*method*/) const override {
    return 50;
  }

  void check(const Physics& physics) const override {
    if (!(physics.gravity.box > 0)) throw Error("a periodic run needs a box of a positive size; give --box");
  }
  void check_bodies(const Bodies& bodies, const Physics& physics) const override {
    const Gravity& gravity = physics.gravity;
    if (!are_in_box(bodies, gravity.box)) throw Error("some bodies are outside the box");
    if (gravity.expands() && !(bodies.time > 0 && gravity.cosmos.reaches(std::max(bodies.time, 1.0))))
      throw Error("this universe does not expand from a big bang to its scale factor and to today");
  }
  void admit(Bodies& bodies, const Physics& physics) const override { wrap_into_box(bodies, physics.gravity.box); }

  [[nodiscard]] std::optional<ReferenceFrame> frame_for(const Bodies& bodies, const Physics& physics) const override {
    const double box = physics.gravity.box;
    return ReferenceFrame{.origin = Vec3{box, box, box} / 2,
                          .length = power_of_two_above(box / 4),
                          .mass = power_of_two_above(global_mass(bodies))};
  }

  [[nodiscard]] std::unique_ptr<Updater> make_updater(const Run& run) const override {
    return std::make_unique<BoxSteps>(run.engine.store(), run.physics.gravity.box);
  }

  void add_sums(const Run& /*run*/, const FieldRequest& now, Diagnostics& sums) const override {
    if (!now.gravity.expands()) return;
    sums.kinetic_energy *= now.time;
    sums.potential_energy /= now.time;
    sums.scale_factor = now.time;
  }
};

}  // namespace

std::shared_ptr<const Module> box_module() { return std::make_shared<BoxModule>(); }

}  // namespace virial
