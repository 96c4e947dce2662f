#include "sim/integrate/engine.hpp"

#include <bit>

#include "common/errors.hpp"
#include "sim/forces/gas/gas_columns.hpp"
#include "sim/integrate/box_kernels.inl"
#include "sim/integrate/step_kernels.inl"
#include "sim/ranks/domains.hpp"

namespace virial {
namespace {

/// A class for each value if there are few and no other rank must agree, and else for each power of two.
std::vector<unsigned> classes_of(const Bodies& bodies) {
  const std::vector<double>& softenings = bodies.softening;
  constexpr std::size_t kClasses = 64;
  std::vector<double> values;
  std::vector<unsigned> classes(softenings.size());
  for (std::size_t i = 0; i < classes.size() && values.size() <= kClasses && !bodies.is_share(); ++i) {
    classes[i] = std::ranges::find(values, softenings[i]) - values.begin();
    if (classes[i] == values.size()) values.push_back(softenings[i]);
  }
  if (values.size() > kClasses || bodies.is_share())
    std::ranges::transform(softenings, classes.begin(),
                           [](double length) { return (kernels::bits_of(length) >> 52U) % kClasses; });
  return classes;
}

}  // namespace

Engine::Engine(std::unique_ptr<Context> context, unsigned count, const ForceMethod& method,
               std::vector<MakeTerm> makers, const Share& share)
    : context_(std::move(context)),
      store_(*context_, count, share.ranks, share.whole),
      transfer_(store_),
      tree_(store_),
      failed_(*context_, 1),
      makers_(std::move(makers)),
      method_(method) {
  store_.require(kPositionAndMass);
  store_.require(kVelocity);
}

Engine::Engine(std::unique_ptr<Context> context, const Bodies& bodies, const ForceMethod& method,
               std::vector<MakeTerm> makers)
    : Engine(std::move(context), static_cast<unsigned>(bodies.size()), method, std::move(makers), bodies.share) {
  if (method.own_softening) {
    store_.require(kSoftening);
    store_.require(kSofteningClass);
    context_->upload(store_[kSoftening], bodies.softening.data(), bodies.size());
    context_->upload(store_[kSofteningClass], classes_of(bodies).data(), bodies.size());
  }
  if (method.gas != GasModel::off) store_.require(kGas);
  if (bodies.is_share()) write_identities(store_, bodies);
  set_state(bodies);
  store_.commit();
  terms();
}

const std::vector<std::unique_ptr<ForceTerm>>& Engine::terms() {
  if (!terms_.empty()) return terms_;
  std::vector<std::unique_ptr<ForceTerm>> made;
  for (const MakeTerm& make : makers_) {
    if (std::unique_ptr<ForceTerm> term = make(store_, tree_, method_)) made.push_back(std::move(term));
  }
  const bool wide = method_.is_wide();
  wide ? store_.require(kWideField) : store_.require(kNarrowField);
  wide ? store_.drop(kNarrowField) : store_.drop(kWideField);
  return terms_ = std::move(made);
}

void Engine::drop_terms() {
  context_->wait();
  stepper_.reset();
  terms_.clear();
  tree_.release();
}

void Engine::use(const ForceMethod& method) {
  drop_terms();
  const ForceMethod former = std::exchange(method_, method);
  try {
    terms();
  } catch (...) {
    method_ = former;
    throw;
  }
}

void Engine::add(const Bodies& newcomers, const ForceMethod& method) {
  drop_terms();
  const unsigned first = store_.size();
  store_.append(static_cast<unsigned>(newcomers.size()));
  try {
    transfer_.write(newcomers, first, store_[kPositionAndMass], store_[kVelocity]);
    use(method);
  } catch (...) {
    store_.undo_append(first);
    throw;
  }
}

void Engine::keep(const unsigned* flags) {
  drop_terms();
  store_.keep(flags);
}

void Engine::evaluate(const FieldRequest& request) {
  context_->end_phase(request.profile, "kick and drift");
  throw_if_stopped(request.stop);
  (request.pull() ? acceleration_unit_ : potential_unit_) = request.unit();
  if (request.pull()) evaluations_ += request.active != nullptr ? request.active_count : store_.whole_size();
  bool adds = false;
  for (const std::unique_ptr<ForceTerm>& term : terms()) {
    if (term->acts(request.gravity) && (request.pull() || term->energy_share() != 0))
      term->evaluate(request, std::exchange(adds, true));
  }
}

void Engine::evaluate_both(const FieldRequest& request) {
  const FieldRequest depths = request.for_quantity(Quantity::potential);
  const auto acts = [&](const std::unique_ptr<ForceTerm>& term) { return term->acts(request.gravity); };
  if (std::ranges::count_if(terms(), acts) == 1 &&
      (*std::ranges::find_if(terms(), acts))->evaluate_with_depths(request)) {
    acceleration_unit_ = request.unit();
    potential_unit_ = depths.unit();
    return;
  }
  evaluate(request);
  evaluate(depths);
}

void Engine::settle(const FieldRequest& request) {
  try {
    for (const std::unique_ptr<ForceTerm>& term : terms()) term->settle(request);
    context_->wait();
  } catch (...) {
    store_.roll_back();
    throw;
  }
  store_.commit();
}

Engine::OpenStep Engine::open_step() {
  if (std::exchange(flag_is_stale_, false)) context_->zero_words(failed_.data(), 1);
  const auto from = std::tuple(store_[kPositionAndMass], store_[kVelocity]);
  const auto to = std::tuple{store_.open(kPositionAndMass), store_.open(kVelocity)};
  tree_.outdate();
  return {from, to, failed_.data()};
}

void Engine::kick_drift(double kick, double drift) {
  const OpenStep step = open_step();
  context_->run(kernels::kick_and_drift, store_.size(), step.before, field_arguments(store_), acceleration_unit_ * kick,
                drift, step.after, step.failed);
}

void Engine::kick(double dt) {
  context_->run(kernels::kick_alone, store_.size(), store_[kVelocity], field_arguments(store_), acceleration_unit_ * dt,
                failed_);
}

void Engine::wrap(const Gravity& gravity) {
  if (gravity.is_periodic())
    context_->run(kernels::wrap_positions, store_.size(), store_[kPositionAndMass], gravity.box, 1 / gravity.box);
}

double Engine::scale_velocities(double factor) {
  const unsigned sharers =
      std::bit_floor(std::clamp(store_.size() / 64, 1U, context_->device().is_gpu ? 1U << 18U : 64U));
  totals_.fit(*context_, sharers);
  context_->run(kernels::scale_velocities, {sharers, 1}, store_.size(), store_[kPositionAndMass], store_[kVelocity],
                factor, totals_);
  for (unsigned half = sharers / 2; half > 0; half /= 2) context_->run(kernels::fold_totals, half, totals_);
  return store_.ranks().reduce(context_->download(totals_.data())) / 2;
}

void Engine::set_state(const Bodies& bodies) {
  tree_.outdate();
  steps_to_sorting_ = 0;
  kernels::Body* positions = store_.open(kPositionAndMass);
  transfer_.write(bodies, 0, positions, store_.open(kVelocity));
}

bool Engine::commit() {
  if (store_.ranks().any(!flag_is_stale_ && context_->download(failed_.data()) != 0)) return false;
  store_.commit();
  return true;
}

void Engine::sort_rows() {
  constexpr int kStepsBetween = 32;  // bodies stray slowly, and their rows matter to the caches alone
  tree_.forget_shape();
  if (steps_to_sorting_-- > 0) return;
  tree_.sort_store();
  steps_to_sorting_ = kStepsBetween - 1;
}

void Engine::sort_rows_now(const FieldRequest& request) {
  if (store_.size() == 0) return;
  tree_.update(request);
  tree_.sort_store();
}

void Engine::roll_back() {
  store_.roll_back();
  tree_.outdate();
  flag_is_stale_ = true;
}

Diagnostics Engine::sum_bodies(double unit) {
  const unsigned sharers =
      std::bit_floor(std::clamp(store_.size() / 64, 1U, context_->device().is_gpu ? 1U << 16U : 1U << 10U));
  totals_.fit(*context_, kernels::kTotals * sharers);
  context_->run(kernels::sum_bodies, {sharers, 64}, store_.size(), store_.row_of_body(), store_[kPositionAndMass],
                store_[kVelocity], field_arguments(store_), unit, totals_);
  for (unsigned half = sharers / 2; half > 0; half /= 2)
    context_->run(kernels::fold_totals, kernels::kTotals * half, totals_);
  std::array<double, kernels::kTotals> sums{};
  context_->download(sums.data(), totals_.data(), sums.size());
  return store_.ranks().reduce(
      Diagnostics{sums[0] / 2, sums[1], {sums[2], sums[3], sums[4]}, {sums[5], sums[6], sums[7]}});
}

Diagnostics Engine::diagnostics(FieldRequest request) {
  request.quantity = Quantity::potential;
  Diagnostics sum;
  for (const std::unique_ptr<ForceTerm>& term : terms()) {
    if (!term->acts(request.gravity) || term->energy_share() == 0) continue;
    term->evaluate(request, false);
    const double before = sum.potential_energy;
    sum = sum_bodies(request.unit());
    sum.potential_energy = before + term->energy_share() * sum.potential_energy;
  }
  return sum;
}

Field Engine::read_field() {
  return {transfer_.read(Vectors::accelerations, acceleration_unit_), transfer_.read_potentials(potential_unit_)};
}

std::vector<Motion> Engine::read_motion(std::span<const std::uint32_t> bodies, bool accelerations) {
  const auto read = [&](std::span<const std::uint32_t> own) { return read_own_motion(own, accelerations); };
  return store_.ranks().are_several() ? gather_motion(store_, bodies, read) : read(bodies);
}

std::vector<Motion> Engine::read_own_motion(std::span<const std::uint32_t> bodies, bool accelerations) {
  if (bodies.empty()) return {};
  const std::vector<Vec3> position = transfer_.read(Vectors::positions, 1, bodies);
  const std::vector<Vec3> velocity = transfer_.read(Vectors::velocities, 1, bodies);
  const std::vector<Vec3> pull = accelerations ? transfer_.read(Vectors::accelerations, acceleration_unit_, bodies)
                                               : std::vector<Vec3>(bodies.size());
  std::vector<Motion> motion(bodies.size());
  for (std::size_t i = 0; i < motion.size(); ++i) motion[i] = {position[i], velocity[i], pull[i]};
  return motion;
}

}  // namespace virial
