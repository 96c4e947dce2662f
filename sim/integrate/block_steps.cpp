#include "sim/integrate/block_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "common/errors.hpp"
#include "sim/integrate/block_kernels.inl"

namespace virial {
namespace {

using kernels::kDeepestRung;
constexpr unsigned kTicks = kernels::kTicks;
constexpr double kTolerance = 0.008;  // eta in dt = sqrt(2 eta softening / |a|)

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
  return start.unit() * dt * dt / start.frame.length / (2 * kTolerance) * expansion.kick() * expansion.drift();
}

[[noreturn]] void fail_without_softening() {
  throw Error("the block integrator sets its steps by the softening, which must not be zero for all bodies");
}

class BlockSteps final : public Stepper {
 public:
  BlockSteps(Engine& engine, const Bodies& constants, bool is_shared)
      : is_shared_(is_shared),
        engine_(engine),
        context_(engine.context()),
        store_(engine.store()),
        rungs_(context_, store_.size()),
        demands2_(context_, store_.size()),
        active_(context_, store_.size()),
        counts_(context_, std::bit_floor(std::clamp(store_.size() / 16384, 1U, 256U))) {
    if (is_shared) return;
    constexpr std::size_t kMostHeavy = 64;
    const double heavy_mass = 30 * global_mass(constants) / static_cast<double>(constants.size());
    std::vector<unsigned> heavy;
    for (unsigned body = 0; body < constants.size(); ++body) {
      if (constants.mass[body] > heavy_mass) heavy.push_back(body);
    }
    if (store_[kSoftening] != nullptr) finest_ = finest_softening(constants, heavy_mass);
    if (heavy.empty() || heavy.size() > kMostHeavy) return;
    heavy_ = {context_, heavy.size()};
    context_.upload(heavy_.data(), heavy.data(), heavy.size());
  }

  void prepare(const Step& step) override {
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
                           .stripe_mask = static_cast<unsigned>(counts_.size() - 1)};
    context_.zero_words(counts_.data(), counts_.size() * sizeof(kernels::RungCounts) / sizeof(unsigned));
    engine_.open_copies();
    const Engine::OpenStep open = engine_.open_step();
    if (std::ranges::any_of(step.updaters, &Updater::needs_substeps)) {
      least_rungs_.fit(context_, store_.size() + 1);
      context_.zero_words(least_rungs_.data(), store_.size());
    }

    for (Substep substep{.rungs = rungs_.data(), .failed = open.failed, .expansion = start.expansion};;) {
      unsigned& tick = substep.now;
      Expansion& expansion = substep.expansion;
      rule.half_kick = start.unit() * dt / 2 * expansion.kick();
      rule.demand = demand_of(start, expansion, dt);
      for (const auto& updater : step.updaters) updater->limit_step(substep, least_rungs_.data());
      if (is_shared_) rule.coarsest = std::max(rule.coarsest, deepest_limit());
      context_.run(kernels::change_steps, store_.size(), open.after, field_arguments(store_, substep.due),
                   store_[kSoftening], heavy_, store_.row_of_body(), least_rungs_, rule, rungs_, demands2_, counts_,
                   open.failed);
      for (const auto& updater : step.updaters) updater->kick(substep);
      const kernels::RungCounts counts = read_counts();
      too_deep_ = too_deep_ || counts.too_deep != 0;
      if (tick == kTicks) return true;

      unsigned deepest = kDeepestRung;
      while (counts.bodies[deepest] == 0) --deepest;
      const unsigned ticks = kTicks >> deepest;
      if (step.watcher) step.watcher(static_cast<double>(tick) / kTicks, static_cast<double>(tick + ticks) / kTicks);
      tick += ticks;
      substep.due = active_.data();
      rule.coarsest = kDeepestRung - std::countr_zero(tick);
      rule.opens = tick < kTicks ? 1 : 0;
      FieldRequest request = step.request_after(dt * (static_cast<double>(tick) / kTicks));
      context_.run(kernels::drift_and_wake, store_.size(), open.after,
                   dt * ticks / kTicks * expansion.drift_until(request.expansion), rungs_, rule.coarsest, active_,
                   open.failed);
      engine_.note_moves();
      expansion = request.expansion;
      request.active_count = std::reduce(std::begin(counts.bodies) + rule.coarsest, std::end(counts.bodies));
      evaluate_due(step, substep, request);
    }
  }

  std::string warning() override {
    if (!too_deep_) return {};
    return fmt::format(
        "a body needed a step below dt / 2^{}, the shortest there is; try a smaller step or more softening",
        int{kDeepestRung});
  }

 private:
  void evaluate_due(const Step& step, const Substep& substep, FieldRequest& request) {
    for (const auto& updater : step.updaters) request.active_count += updater->wake(substep);
    for (const auto& updater : step.updaters) updater->before_forces(substep);
    request.is_midway = true;
    for (const auto& updater : step.updaters) {
      if (substep.now == kTicks) updater->confine();
    }
    if (request.active_count < store_.size()) request.active = active_.data();
    if (request.profile != nullptr) request.profile->count("forces", request.active_count);
    engine_.evaluate(request);
    for (const auto& updater : step.updaters) updater->after_forces(substep);
  }

  unsigned deepest_limit() {
    context_.zero_words(least_rungs_.data(), 1, store_.size());
    context_.run(kernels::find_deepest_limit, store_.size(), least_rungs_);
    return context_.download(least_rungs_.data(), store_.size());
  }

  /// The stripes hold the changes since all were at rung 0.
  kernels::RungCounts read_counts() {
    std::vector<kernels::RungCounts> stripes(counts_.size());
    context_.download(stripes.data(), counts_.data(), stripes.size());
    kernels::RungCounts sum{{store_.size()}, stripes[0].too_deep};
    for (const kernels::RungCounts& stripe : stripes)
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
  Array<kernels::RungCounts> counts_;
  std::optional<double> finest_;
  Array<unsigned> least_rungs_;  // only where a module limits the steps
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
