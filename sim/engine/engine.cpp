#include "sim/engine/engine.hpp"

#include <bit>

#include "common/errors.hpp"
#include "sim/core/point.hpp"
#include "sim/core/shares.hpp"
#include "sim/engine/step_kernels.inl"
#include "sim/ranks/domains.hpp"
#include "sim/state/store_kernels.inl"

namespace virial {
namespace {

/// A class for each value if there are few and no other rank must agree, and else for each power of two.
std::vector<unsigned> classes_of(const Bodies& bodies) {
  const std::vector<double>& softenings = bodies.softening;
  constexpr std::size_t kClasses = 64;
  std::vector<double> values;
  std::vector<unsigned> classes(softenings.size());
  for (std::size_t i = 0; i < classes.size() && values.size() <= kClasses && !bodies.is_domain(); ++i) {
    classes[i] = std::ranges::find(values, softenings[i]) - values.begin();
    if (classes[i] == values.size()) values.push_back(softenings[i]);
  }
  if (values.size() > kClasses || bodies.is_domain())
    std::ranges::transform(softenings, classes.begin(),
                           [](double length) { return (kernels::bits_of(length) >> 52U) % kClasses; });
  return classes;
}

}  // namespace

Engine::Engine(std::unique_ptr<Context> context, unsigned count, const ForceMethod& method,
               std::vector<MakeTerm> makers, const Domain& domain)
    : context_(std::move(context)),
      store_(*context_, count, domain.ranks, domain.whole),
      transfer_(store_),
      tree_(store_),
      failed_(*context_, 1),
      makers_(std::move(makers)),
      method_(method) {
  store_.require(kPositionAndMass);
  store_.require(kVelocity);
}

Engine::Engine(std::unique_ptr<Context> context, const Bodies& bodies, const ForceMethod& method,
               std::vector<MakeTerm> makers, std::span<const ColumnDescription> declared)
    : Engine(std::move(context), static_cast<unsigned>(bodies.size()), method, std::move(makers), bodies.domain) {
  if (method.own_softening) {
    store_.require(kSoftening);
    store_.require(kSofteningClass);
    context_->upload(store_[kSoftening], bodies.softening.data(), bodies.size());
    context_->upload(store_[kSofteningClass], classes_of(bodies).data(), bodies.size());
  }
  if (bodies.is_domain()) write_identities(store_, bodies);
  for (const ColumnDescription& about : declared) store_.write(as_declared(about, bodies.columns, bodies.size()));
  for (const HostColumn& column : bodies.columns) {
    if (is_on_device(column, bodies) &&
        std::ranges::count(declared, column.about.dataset, &ColumnDescription::dataset) == 0)
      store_.write(column);
  }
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
  const bool in_float64 = method_.is_float64();
  in_float64 ? store_.require(kFloat64Field) : store_.require(kFloat32Field);
  in_float64 ? store_.drop(kFloat32Field) : store_.drop(kFloat64Field);
  return terms_ = std::move(made);
}

void Engine::drop_terms() {
  context_->wait();
  stepping_ = {};
  accelerations_current_ = false;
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

void Engine::remove(const Removal& removal, const Bodies& rest, const ForceMethod& method) {
  drop_terms();
  const Bodies& values = removal.values;
  std::vector<Point<double>> points(values.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t body =
        removal.changed[i] - (std::ranges::lower_bound(removal.lost, removal.changed[i]) - removal.lost.begin());
    points[i] = {values.position[i].x, values.position[i].y, values.position[i].z, rest.mass[body]};
  }
  std::vector<Store::Patch> patches{{kPositionAndMass.name, std::as_bytes(std::span(points))},
                                    {kVelocity.name, std::as_bytes(std::span(values.velocity))}};
  for (const HostColumn& column : values.columns) {
    if (column.about.lifetime == Lifetime::conserved)
      patches.push_back({column.about.name, std::as_bytes(std::span(column.words))});
  }
  // Classes go by the first body that has each softening, so they are found anew.
  const Array<unsigned> classes =
      method_.own_softening ? context_->uploaded<unsigned>(classes_of(rest)) : Array<unsigned>();
  const Array<unsigned> stays(*context_, store_.size());
  const Array<unsigned> lost = context_->uploaded<unsigned>(removal.lost);
  context_->run(kernels::flag_all, store_.size(), stays);
  context_->run(kernels::clear_flags, lost.size(), lost, store_.row_of_body(), stays);
  store_.keep(stays.data(), removal.changed, patches);
  method_ = method;
  context_->run(kernels::gather_rows, classes.size(), store_[kBodyOfRow], 1, classes, store_[kSofteningClass]);
  context_->wait();
}

void Engine::update_accelerations(const FieldRequest& request) {
  if (!accelerations_current_) evaluate(request);
  accelerations_current_ = true;
}

void Engine::evaluate(const FieldRequest& request) {
  context_->end_phase(request.profile, "kick and drift");
  throw_if_stopped(request.stop);
  (request.is_acceleration() ? acceleration_unit_ : potential_unit_) = request.unit();
  if (request.is_acceleration()) evaluations_ += request.active != nullptr ? request.active_count : store_.whole_size();
  bool adds = false;
  for (const std::unique_ptr<ForceTerm>& term : terms()) {
    if (term->acts(request.gravity) && (request.is_acceleration() || term->energy_share() != 0))
      term->evaluate(request, std::exchange(adds, true));
  }
}

void Engine::evaluate_both(const FieldRequest& request) {
  const FieldRequest potentials = request.for_quantity(Quantity::potential);
  const auto acts = [&](const std::unique_ptr<ForceTerm>& term) { return term->acts(request.gravity); };
  if (std::ranges::count_if(terms(), acts) == 1 &&
      (*std::ranges::find_if(terms(), acts))->evaluate_with_potentials(request)) {
    acceleration_unit_ = request.unit();
    potential_unit_ = potentials.unit();
    return;
  }
  evaluate(request);
  evaluate(potentials);
}

void Engine::settle(const FieldRequest& request) {
  try {
    for (const std::unique_ptr<Updater>& updater : stepping_.updaters) updater->settle(request);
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

void Engine::kick_drift(double kick, double drift, const FieldRequest* next) {
  const OpenStep step = open_step();
  const auto arguments =
      std::tuple_cat(step.before, field_arguments(store_), std::tuple(acceleration_unit_ * kick, drift), step.after,
                     std::tuple(step.failed));
  const std::optional<Tree::Filing> filing = next != nullptr ? tree_.start_filing(*next) : std::nullopt;
  if (!filing) return context_->run(kernels::kick_and_drift, store_.size(), arguments);
  context_->run(kernels::kick_and_drift_and_file, store_.size(), arguments, *filing);
}

void Engine::kick(double dt) {
  context_->run(kernels::kick_alone, store_.size(), store_[kVelocity], field_arguments(store_), acceleration_unit_ * dt,
                failed_);
}

void Engine::set_state(const Bodies& bodies) {
  tree_.outdate();
  shapes_at_sorting_ = 0;
  accelerations_current_ = false;
  kernels::Body* positions = store_.open(kPositionAndMass);
  transfer_.write(bodies, 0, positions, store_.open(kVelocity));
}

bool Engine::commit() {
  if (store_.ranks().all_reduce_or(!flag_is_stale_ && context_->download(failed_.data()) != 0)) return false;
  store_.commit();
  return true;
}

void Engine::sort_rows() {
  constexpr int kTreesBetween = 32;  // bodies stray slowly, and their rows matter to the caches alone
  tree_.forget_shape();
  if (tree_.shapes() < shapes_at_sorting_) return;
  tree_.sort_store();
  shapes_at_sorting_ = tree_.shapes() + kTreesBetween;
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
  return store_.ranks().all_reduce(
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

Bodies Engine::read_bodies(const Bodies& constants, std::span<const std::uint32_t> bodies) {
  Bodies some = gather_places(constants, bodies);
  const std::vector<Motion> motion = read_motion(bodies, false);
  std::ranges::transform(motion, some.position.begin(), &Motion::position);
  std::ranges::transform(motion, some.velocity.begin(), &Motion::velocity);
  if (!constants.is_domain()) update_columns(some.columns, store_.read_host_columns(bodies));
  return some;
}

std::vector<Motion> Engine::read_own_motion(std::span<const std::uint32_t> bodies, bool accelerations) {
  if (bodies.empty()) return {};
  const std::vector<Vec3> position = transfer_.read(Vectors::positions, 1, bodies);
  const std::vector<Vec3> velocity = transfer_.read(Vectors::velocities, 1, bodies);
  const std::vector<Vec3> acceleration = accelerations
                                             ? transfer_.read(Vectors::accelerations, acceleration_unit_, bodies)
                                             : std::vector<Vec3>(bodies.size());
  std::vector<Motion> motion(bodies.size());
  for (std::size_t i = 0; i < motion.size(); ++i) motion[i] = {position[i], velocity[i], acceleration[i]};
  return motion;
}

}  // namespace virial
