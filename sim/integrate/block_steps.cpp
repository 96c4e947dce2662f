#include "sim/integrate/block_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "common/errors.hpp"
#include "sim/core/shares.hpp"
#include "sim/integrate/block_kernels.inl"
#include "sim/integrate/subsystem.hpp"

namespace virial {
namespace {

using kernels::kDeepestRung;
using kernels::RungCounts;
constexpr unsigned kTicks = kernels::kTicks;
constexpr unsigned kShownRung = 3;  // a film needs the bodies at least this often, unless straight lines will do

/// Eta in dt = sqrt(2 eta softening / |a|). The haloes of a universe have converged centres at Gadget's usual value,
/// and rock has no close orbits.
double tolerance_for(const Gravity& gravity) { return gravity.expands() || gravity.has_rock() ? 0.025 : 0.008; }

/// The least positive one of the bodies up to this mass, or zero. A pair has the root mean square of its two, so a body
/// without any feels no less than that of the others.
double finest_softening(const Bodies& bodies, double most_mass) {
  double finest = HUGE_VAL;
  for (std::size_t i = 0; i < bodies.softening.size(); ++i) {
    if (bodies.softening[i] > 0 && bodies.mass[i] <= most_mass) finest = std::min(finest, bodies.softening[i]);
  }
  finest = -bodies.ranks().all_reduce_max(-finest);
  return is_finite(finest) ? finest : most_mass < HUGE_VAL ? finest_softening(bodies, HUGE_VAL) : 0;
}

/// As RungRule::demand.
double demand_of(const FieldRequest& start, const Expansion& expansion, double dt) {
  return start.unit() * dt * dt / start.frame.length / (2 * tolerance_for(start.gravity)) * expansion.kick() *
         expansion.drift();
}

[[noreturn]] void fail_without_softening() {
  throw Error("the block integrator sets its steps by the softening, which must not be zero for all bodies");
}

FieldRequest request_at(const Step& step, unsigned tick) {
  FieldRequest request = step.request_after(step.dt * (static_cast<double>(tick) / kTicks));
  if (tick == 0) request.expansion = step.start.expansion;
  return request;
}

/// Of the bodies at that rung or deeper.
unsigned count_from(const RungCounts& counts, unsigned rung) {
  return std::reduce(std::begin(counts.bodies) + rung, std::end(counts.bodies));
}

unsigned deepest_of(const RungCounts& counts) {
  unsigned deepest = kDeepestRung;
  while (counts.bodies[deepest] == 0) --deepest;
  return deepest;
}

class BlockSteps final : public Stepper {
 public:
  BlockSteps(Engine& engine, const Bodies& constants, bool is_shared)
      : is_shared_(is_shared),
        engine_(engine),
        context_(engine.context()),
        store_(engine.store()),
        rungs_(context_, store_.size() + 1),
        demands2_(context_, store_.size()),
        active_(context_, store_.size()),
        counts_(context_, std::bit_floor(std::clamp(store_.size() / 16384, 1U, 256U))) {
    if (is_shared) return;
    has_point_mass_ = outweighs(std::ranges::max(constants.mass), constants);
    const double heavy_mass = 30 * global_mass(constants) / static_cast<double>(constants.size());
    std::vector<unsigned> heavy;
    for (unsigned body = 0; body < constants.size(); ++body) {
      if (constants.mass[body] > heavy_mass) heavy.push_back(body);
    }
    if (store_[kSoftening] != nullptr) finest_ = finest_softening(constants, heavy_mass);
    if (heavy.empty() || heavy.size() > kernels::kMostHeavy) return;
    heavy_ = {context_, heavy.size()};
    context_.upload(heavy_.data(), heavy.data(), heavy.size());
  }

  void prepare(const Step& step) override {
    if (splits_long_range(step) && store_[kLongRangeField] == nullptr) {
      store_.require(kLongRangeField);
      engine_.outdate_accelerations();
    }
    engine_.update_accelerations(step.start);
    engine_.sort_rows();
  }

  bool advance(const Step& step) override {
    const FieldRequest& start = step.start;
    const double dt = step.dt;
    const double finest = is_shared_ ? 0 : finest_.value_or(start.gravity.softening);
    if (finest == 0 && start.gravity.constant > 0 && !is_shared_) fail_without_softening();
    const double per_length = 1 / start.frame.length;
    kernels::RungRule rule{.per_length = per_length,
                           .per_mass = 1 / start.frame.mass,
                           .softening = start.gravity.softening * per_length,
                           .finest = finest * per_length,
                           .opens = 1,
                           .heavy = static_cast<unsigned>(heavy_.size()),
                           .is_softened = finest > 0 ? 1U : 0U,
                           .stripe_mask = static_cast<unsigned>(counts_.size() - 1),
                           .long_range_rung = long_range_rung(step)};
    rule.clearance = clearance_of(step, rule);
    context_.zero_words(counts_.data(), counts_.size() * sizeof(RungCounts) / sizeof(unsigned));
    engine_.open_copies();
    const Engine::OpenStep open = engine_.open_step();
    context_.zero_words(rungs_.data(), rungs_.size());

    Substep substep{.rungs = rungs_.data(), .failed = open.failed, .has_point_mass = has_point_mass_};
    outer_rung_ = kShownRung;
    while (true) {
      const Expansion expansion = request_at(step, substep.now).expansion;
      rule.half_kick = start.unit() * dt / 2 * expansion.kick();
      rule.demand = demand_of(start, expansion, dt);
      for (const auto& updater : step.updaters) updater->limit_step(substep);
      if (is_shared_) rule.coarsest = std::max(rule.coarsest, deepest_limit());
      context_.run(kernels::change_steps, store_.size(), open.after, field_arguments(store_, substep.due),
                   store_[kSoftening], heavy_, store_.row_of_body(), rule, store_[kLongRangeField], rungs_, demands2_,
                   counts_, open.failed);
      const unsigned own_rung = deepest_rung_of(step, substep);
      const RungCounts counts = read_counts();
      too_deep_ = too_deep_ || counts.too_deep != 0;
      if (substep.now == kTicks) return true;

      if (!split_off_fast_bodies(step, substep, rule, counts))
        drift_to_next(step, substep, deepest_of(counts), own_rung);
      substep.due = active_.data();
      rule.coarsest = kDeepestRung - std::countr_zero(substep.now);
      rule.opens = substep.now < kTicks ? 1 : 0;
      evaluate_due(step, substep.now, count_from(counts, rule.coarsest), rule.coarsest > rule.long_range_rung);
    }
  }

  std::string warning() override {
    if (!too_deep_ && !(subsystem_ && subsystem_->was_too_deep())) return {};
    return fmt::format(
        "a body needed a step below dt / 2^{}, the shortest there is; try a smaller step or more softening",
        int{kDeepestRung});
  }

 private:
  static unsigned deepest_rung_of(const Step& step, const Substep& substep) {
    unsigned deepest = 0;
    for (const auto& updater : step.updaters) deepest = std::max(deepest, updater->deepest_rung(substep));
    return deepest;
  }

  /// A module with substeps predicts its bodies from whole kicks.
  static bool splits_long_range(const Step& step) {
    return step.start.gravity.is_periodic() && std::ranges::none_of(step.updaters, &Updater::has_substeps);
  }

  /// By the rule for a body's own rung, for the body that feels that field most.
  unsigned long_range_rung(const Step& step) {
    if (!splits_long_range(step)) return kDeepestRung;
    context_.zero_words(rungs_.data(), 1);
    context_.run(kernels::find_long_range_demand, store_.size(), store_[kLongRangeField],
                 demand_of(step.start, step.start.expansion, step.dt), rungs_);
    const auto demand2 = std::bit_cast<float>(context_.download(rungs_.data()));
    return std::min<unsigned>(kernels::rung_for_demand(demand2, demand2), kDeepestRung);
  }

  /// A planet whose moon is far off need not keep pace with a body at its softening.
  double clearance_of(const Step& step, const kernels::RungRule& rule) {
    if (heavy_.size() == 0 || step.start.gravity.is_periodic()) return 0;
    const double drift = 2 * step.dt * rule.per_length;
    context_.zero_words(rungs_.data(), 1);
    context_.run(kernels::find_clearance, store_.size(), store_[kPositionAndMass], store_[kVelocity],
                 field_arguments(store_), store_[kSoftening], heavy_, store_.row_of_body(), rule, drift,
                 drift * step.dt * step.start.unit(), rungs_);
    return std::min(1e6F, 1 / std::bit_cast<float>(context_.download(rungs_.data())));
  }

  /// Returns false unless that is right and pays. Then all bodies have been drifted to the end of their span.
  bool split_off_fast_bodies(const Step& step, Substep& substep, const kernels::RungRule& rule,
                             const RungCounts& counts) {
    constexpr unsigned kLeastDepth = 3;  // a span costs as much as three ordinary substeps
    const Gravity& gravity = step.start.gravity;
    if (gravity.is_periodic() || engine_.method().is_float64() ||
        std::ranges::any_of(step.updaters, &Updater::has_substeps))
      return false;
    unsigned outer = std::min<unsigned>(std::max(outer_rung_, rule.coarsest), kDeepestRung);
    while (count_from(counts, outer + 1) > Subsystem::most_members(store_)) ++outer;
    if (outer + kLeastDepth > deepest_of(counts)) return false;

    if (!subsystem_) subsystem_.emplace(engine_);
    const Subsystem::Rows rows{rungs_.data(), demands2_.data(), active_.data(), heavy_.data(), substep.failed};
    const unsigned needed =
        subsystem_->advance(rows, rule, request_at(step, substep.now), step.dt, outer, count_from(counts, outer + 1));
    if (needed > outer) {
      outer_rung_ = needed;
      return false;
    }
    drift(step, substep, substep.now + kernels::ticks_at(outer));
    subsystem_->close(rows, rule, request_at(step, substep.now), outer);
    return true;
  }

  /// To the end of a step of that rung. On the way, the watcher sees where a module's many substeps take the bodies.
  void drift_to_next(const Step& step, Substep& substep, unsigned rung, unsigned own_rung) {
    for (const unsigned end = substep.now + kernels::ticks_at(rung); substep.now < end;
         own_rung = deepest_rung_of(step, substep)) {
      const unsigned shown_rung = std::clamp(own_rung, kShownRung, 2 * kShownRung) - kShownRung;
      drift(step, substep, std::min(end, (substep.now | (kernels::ticks_at(shown_rung) - 1)) + 1));
    }
  }

  /// And marks the bodies whose steps end there.
  void drift(const Step& step, Substep& substep, unsigned until) {
    if (step.watcher) step.watcher(static_cast<double>(substep.now) / kTicks, static_cast<double>(until) / kTicks);
    for (const auto& updater : step.updaters) updater->advance(step, substep, until);
    const double factor = request_at(step, substep.now).expansion.drift_until(request_at(step, until).expansion);
    const Engine::OpenStep open = engine_.open_step();
    context_.run(kernels::drift_and_wake, store_.size(), open.after, step.dt * (until - substep.now) / kTicks * factor,
                 rungs_, kDeepestRung - std::countr_zero(until), active_, open.failed);
    substep.now = until;
  }

  void evaluate_due(const Step& step, unsigned now, unsigned count, bool holds_long_range) {
    for (const auto& updater : step.updaters) {
      if (now == kTicks) updater->confine();
    }
    FieldRequest request = request_at(step, now);
    request.active_count = count;
    request.holds_long_range = holds_long_range;
    if (count < store_.size()) request.active = active_.data();
    if (request.profile != nullptr) request.profile->count("forces", count);
    if (request.profile != nullptr) request.profile->count("substeps", 1);
    engine_.evaluate(request);
  }

  unsigned deepest_limit() {
    context_.zero_words(rungs_.data(), 1, store_.size());
    context_.run(kernels::find_deepest_limit, store_.size(), rungs_);
    return context_.download(rungs_.data(), store_.size());
  }

  /// The stripes hold the changes since all were at rung 0.
  RungCounts read_counts() {
    std::vector<RungCounts> stripes(counts_.size());
    context_.download(stripes.data(), counts_.data(), stripes.size());
    RungCounts sum{{store_.size()}, stripes[0].too_deep};
    for (const RungCounts& stripe : stripes)
      std::ranges::transform(sum.bodies, stripe.bodies, std::begin(sum.bodies), std::plus());
    return sum;
  }

  bool is_shared_;
  Engine& engine_;
  Context& context_;
  Store& store_;
  Array<unsigned> rungs_;
  Array<float> demands2_;
  Array<unsigned> active_;
  Array<unsigned> heavy_;
  Array<RungCounts> counts_;
  std::optional<double> finest_;
  std::optional<Subsystem> subsystem_;
  unsigned outer_rung_ = 0;  // the shallowest that may still do for a span in this step
  bool has_point_mass_ = false;
  bool too_deep_ = false;
};

}  // namespace

unsigned count_shared_substeps(Engine& engine, const Bodies& constants, const FieldRequest& start, double dt) {
  Store& store = engine.store();
  const double finest = store[kSoftening] != nullptr ? finest_softening(constants, HUGE_VAL) : start.gravity.softening;
  if (finest == 0) fail_without_softening();
  const double per_length = 1 / start.frame.length;
  const kernels::RungRule rule{.per_length = per_length,
                               .softening = finest * per_length,
                               .finest = finest * per_length,
                               .demand = demand_of(start, start.expansion, dt)};
  const Array<unsigned> most(engine.context(), 1);
  engine.context().zero_words(most.data(), 1);
  engine.context().run(kernels::find_most_demand, store.size(), field_arguments(store), store[kSoftening], rule, most);
  const double demand2 = std::bit_cast<float>(store.ranks().all_reduce_max(engine.context().download(most.data())));
  return demand2 > 1 ? static_cast<unsigned>(std::min<double>(std::ceil(std::pow(demand2, 0.25)), kTicks)) : 1;
}

std::unique_ptr<Stepper> make_block_steps(Engine& engine, const Bodies& constants, Rungs rungs) {
  return std::make_unique<BlockSteps>(engine, constants, rungs == Rungs::shared);
}

}  // namespace virial
