#include "sim/integrate/block_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "common/errors.hpp"
#include "sim/integrate/block_kernels.inl"
#include "sim/integrate/gas_steps.hpp"

namespace virial {
namespace {

using kernels::kDeepestLevel;
constexpr unsigned kTicks = kernels::kTicks;
constexpr double kTolerance = 0.008;  // eta in dt = sqrt(2 eta softening / |a|)

/// The least positive one of the bodies up to this mass, or zero. A pair has the root mean square of its two, so a body
/// without any feels no less than that of the others.
double finest_softening(const Bodies& bodies, double most_mass) {
  double finest = HUGE_VAL;
  for (std::size_t i = 0; i < bodies.softening.size(); ++i) {
    if (bodies.softening[i] > 0 && bodies.mass[i] <= most_mass) finest = std::min(finest, bodies.softening[i]);
  }
  finest = -bodies.ranks().most(-finest);
  return is_finite(finest) ? finest : most_mass < HUGE_VAL ? finest_softening(bodies, HUGE_VAL) : 0;
}

/// As LevelRule::demand.
double demand_of(const FieldRequest& start, const Expansion& expansion, double dt) {
  return start.unit() * dt * dt / start.frame.length / (2 * kTolerance) * expansion.kick() * expansion.drift();
}

[[noreturn]] void fail_without_softening() {
  throw Error("the block integrator sets its steps by the softening, which must not be zero for all bodies");
}

class BlockSteps final : public Stepper {
 public:
  BlockSteps(Engine& engine, const Bodies& constants)
      : engine_(engine),
        context_(engine.context()),
        store_(engine.store()),
        levels_(context_, store_.size()),
        demands2_(context_, store_.size()),
        active_(context_, store_.size()),
        counts_(context_, std::bit_floor(std::clamp(store_.size() / 16384, 1U, 256U))) {
    constexpr std::size_t kMostHeavy = 64;
    const double heavy_mass = 30 * total_mass(constants) / static_cast<double>(constants.size());
    std::vector<unsigned> heavy;
    for (unsigned body = 0; body < constants.size(); ++body) {
      if (constants.mass[body] > heavy_mass) heavy.push_back(body);
    }
    if (store_[kSoftening] != nullptr) finest_ = finest_softening(constants, heavy_mass);
    if (heavy.empty() || heavy.size() > kMostHeavy) return;
    heavy_ = {context_, heavy.size()};
    context_.upload(heavy_.data(), heavy.data(), heavy.size());
  }

  bool step(const RequestAfter& request_after, double dt, const SubstepWatcher& watcher) override {
    const FieldRequest start = request_after(0);
    const double finest = finest_.value_or(start.gravity.softening);
    if (finest == 0 && start.gravity.constant > 0) fail_without_softening();
    const double per_length = 1 / start.frame.length;
    kernels::LevelRule rule{.per_length = per_length,
                            .per_mass = 1 / start.frame.mass,
                            .softening = start.gravity.softening * per_length,
                            .finest = finest * per_length,
                            .opens = 1,
                            .heavy = static_cast<unsigned>(heavy_.size()),
                            .is_softened = finest > 0 ? 1U : 0U,
                            .stripe_mask = static_cast<unsigned>(counts_.size() - 1)};
    context_.zero_words(counts_.data(), counts_.size() * sizeof(kernels::LevelCounts) / sizeof(unsigned));
    engine_.sort_rows();
    engine_.kick_drift(0, 0);  // from here on the open copy is changed in place
    const Engine::OpenStep open = engine_.open_step();
    if (start.gravity.has_gas() && !gas_) gas_.emplace(store_);
    if (gas_) gas_->open(start, dt);

    Expansion expansion = start.expansion;
    for (unsigned tick = 0;;) {
      rule.half_kick = start.unit() * dt / 2 * expansion.kick();
      rule.demand = demand_of(start, expansion, dt);
      const unsigned* due = tick > 0 ? active_.data() : nullptr;
      const unsigned* floors = gas_ ? gas_->find_levels(tick, due) : nullptr;
      context_.run(kernels::change_steps, store_.size(), open.after, field_arguments(store_, due), store_[kSoftening],
                   heavy_, store_.row_of_body(), floors, rule, levels_, demands2_, counts_, open.failed);
      if (gas_) gas_->kick(tick, due, levels_.data(), open.failed);
      const kernels::LevelCounts counts = read_counts();
      too_deep_ = too_deep_ || counts.too_deep != 0;
      if (tick == kTicks) return true;

      unsigned deepest = kDeepestLevel;
      while (counts.bodies[deepest] == 0) --deepest;
      const unsigned ticks = kTicks >> deepest;
      if (watcher) watcher(static_cast<double>(tick) / kTicks, static_cast<double>(tick + ticks) / kTicks);
      tick += ticks;
      rule.coarsest = kDeepestLevel - std::countr_zero(tick);
      rule.opens = tick < kTicks ? 1 : 0;
      FieldRequest request = request_after(dt * (static_cast<double>(tick) / kTicks));
      context_.run(kernels::drift_and_wake, store_.size(), open.after,
                   dt * ticks / kTicks * expansion.drift_until(request.expansion), levels_, rule.coarsest, active_,
                   open.failed);
      engine_.note_moves();
      expansion = request.expansion;
      request.active_count = std::reduce(std::begin(counts.bodies) + rule.coarsest, std::end(counts.bodies));
      if (gas_) request.active_count += gas_->wake(tick, expansion, levels_.data(), active_.data());
      request.is_midway = true;
      if (tick == kTicks) engine_.wrap(start.gravity);
      if (request.active_count < store_.size()) request.active = active_.data();
      if (request.profile != nullptr) request.profile->count("forces", request.active_count);
      engine_.evaluate(request);
    }
  }

  double radiated() override { return gas_ ? gas_->radiated() : 0; }

  std::string warning() override {
    if (!too_deep_) return {};
    return fmt::format(
        "a body needed a step below dt / 2^{}, the shortest there is; try a smaller step or more softening",
        int{kDeepestLevel});
  }

 private:
  /// The stripes hold the changes since all were at level 0.
  kernels::LevelCounts read_counts() {
    std::vector<kernels::LevelCounts> stripes(counts_.size());
    context_.download(stripes.data(), counts_.data(), stripes.size());
    kernels::LevelCounts sum{{store_.size()}, stripes[0].too_deep};
    for (const kernels::LevelCounts& stripe : stripes)
      std::ranges::transform(sum.bodies, stripe.bodies, std::begin(sum.bodies), std::plus());
    return sum;
  }

  Engine& engine_;
  Context& context_;
  Store& store_;
  Array<unsigned> levels_;
  Array<float> demands2_;
  Array<unsigned> active_;
  Array<unsigned> heavy_;
  Array<kernels::LevelCounts> counts_;
  std::optional<double> finest_;
  std::optional<GasSteps> gas_;
  bool too_deep_ = false;
};

}  // namespace

unsigned count_shared_substeps(Engine& engine, const Bodies& constants, const FieldRequest& start, double dt) {
  Store& store = engine.store();
  const double finest = store[kSoftening] != nullptr ? finest_softening(constants, HUGE_VAL) : start.gravity.softening;
  if (finest == 0) fail_without_softening();
  const double per_length = 1 / start.frame.length;
  const kernels::LevelRule rule{.per_length = per_length,
                                .softening = finest * per_length,
                                .finest = finest * per_length,
                                .demand = demand_of(start, start.expansion, dt)};
  const Array<unsigned> most(engine.context(), 1);
  engine.context().zero_words(most.data(), 1);
  engine.context().run(kernels::find_most_demand, store.size(), field_arguments(store), store[kSoftening], rule, most);
  const double demand2 = std::bit_cast<float>(store.ranks().most(engine.context().download(most.data())));
  return demand2 > 1 ? static_cast<unsigned>(std::min<double>(std::ceil(std::pow(demand2, 0.25)), kTicks)) : 1;
}

std::unique_ptr<Stepper> make_block_steps(Engine& engine, const Bodies& constants) {
  return std::make_unique<BlockSteps>(engine, constants);
}

}  // namespace virial
