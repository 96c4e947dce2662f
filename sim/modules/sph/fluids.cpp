#include "sim/modules/sph/fluids.hpp"

#include "sim/modules/sph/density_kernels.inl"
#include "sim/modules/sph/fluid_kernels.inl"
#include "sim/modules/sph/force_kernels.inl"
#include "sim/modules/sph/gas_task_kernels.inl"
#include "sim/modules/sph/gas_tree_kernels.inl"

namespace virial {
namespace {

using kernels::kCluster;
using kernels::kFan;

/// Far below both the softening and the mean spacing, so that it holds only for a pile of bodies in one place.
float shortest_smoothing(const Store& store, const FieldRequest& request) {
  const double softening = request.gravity.softening / request.frame.length;
  const double least = 0.02 / std::cbrt(store.size());
  if (store[kSoftening] != nullptr) return static_cast<float>(least / 10);
  return static_cast<float>(std::clamp(softening > 0 ? softening / 10 : least, 1e-6, least));
}

unsigned team_for(const Context& context) { return context.device().kind == DeviceKind::cuda ? 8 : 1; }

unsigned subgroups_for(const Context& context, unsigned fluids) {
  const unsigned resident = context.device().is_gpu ? kernels::kResidentWarps : 1;
  return std::max(std::min(fluids / 2, resident * context.units()) / team_for(context), 1U) * team_for(context);
}

kernels::GasPlan plan_for(const Store& store, const FieldRequest& start, double dt) {
  const Gravity& gravity = start.gravity;
  const Expansion& first = start.expansion;
  const double end = gravity.time_after(start.time, dt);
  const double middle_drift =
      gravity.expansion(start.time, gravity.time_after(start.time, dt / 2)).drift() / first.drift();
  const double last_drift = gravity.expansion(start.time, end).drift() / first.drift();
  const double tick = dt / kernels::kTicks;
  // Without a step no tick passes, and any length will do that is finite and not zero.
  const double tick_in_frame =
      dt != 0 ? std::abs(tick) * first.conformal() * start.speed_unit() / start.frame.length : 1;
  const double period = gravity.is_periodic() ? gravity.box / start.frame.length : 0;
  return {.scales = gas_scales(start),
          .origin = to_kernel(start.frame.origin),
          .speed = start.dt < 0 ? -start.speed_unit() : start.speed_unit(),
          .drift = tick * first.drift(),
          .start = start.time,
          .end = end,
          .softening = gravity.softening,
          .least = pressure_floor(start),
          .tick = static_cast<float>(tick_in_frame),
          .growth = static_cast<float>(first.expands() ? dt : 0),
          .drift_terms = {static_cast<float>(4 * middle_drift - last_drift - 3),
                          static_cast<float>(2 * (last_drift + 1) - 4 * middle_drift)},
          .period = static_cast<float>(period),
          .per_period = static_cast<float>(period > 0 ? 1 / period : 0),
          .shortest = shortest_smoothing(store, start),
          .longest = static_cast<float>(period > 0 ? 0.2 * period : 1024),
          .is_stepping = dt != 0 ? 1U : 0U,
          .idle_tickets = store.context().device().is_gpu ? 3072U : 0U};
}

}  // namespace

Fluids::Fluids(Store& store, bool has_matter)
    : store_(store),
      context_(store.context()),
      tree_{.count = store.size_of(kGas)},
      first_cells_{0},
      clock_(context_, 1),
      parts_(context_, std::size_t{kernels::kFluidParts} * size()),
      rows_(context_, size()),
      steps_(context_, size()),
      tasks_(context_, size()),
      mailboxes_(context_, subgroups_for(context_, size())) {
  context_.zero_words(mailboxes_.data(), mailboxes_.size() * sizeof(kernels::Mailbox) / sizeof(unsigned));
  for (unsigned cells = size() / kCluster;; cells = divide_up(cells, kFan)) {
    tree_.first_cell[tree_.tree_levels++] = first_cells_.back();
    first_cells_.push_back(first_cells_.back() + kFan * divide_up(cells, kFan));
    if (cells <= kFan) break;
  }
  tree_.root = first_cells_.back() / kFan - 1;
  clusters_ = {context_, size() / kCluster};
  groups_ = {context_, size() / kernels::kGroup};
  boxes_ = {context_, first_cells_.back() / kFan};
  if (has_matter) matter_ = {context_, store.size()};
}

void Fluids::load(const FieldRequest& start, double dt) {
  plan_ = plan_for(store_, start, dt);
  plan_.team = tree_.tree_levels > 1 ? team_for(context_) : 1;
  context_.zero_words(clock_.data(), sizeof(kernels::GasClock) / sizeof(unsigned));
  sort(store_[kGas], 0);
}

void Fluids::unload() {
  order_by_slots(0, false);
  context_.copy_bytes(store_.open(kGas), parts_.data(), sizeof(kernels::Gas) * size());
}

void Fluids::plan_between(unsigned from, unsigned until) {
  plan_.from = from;
  plan_.until = until;
}

void Fluids::sort_anew() {
  const unsigned start = size() / 2;  // beyond the keys
  sort(order_by_slots(start, true), start);
}

kernels::Gas* Fluids::order_by_slots(unsigned start, bool with_steps) {
  auto* table = reinterpret_cast<kernels::Gas*>(parts_.data());
  context_.run(kernels::find_fluids_of_slots, size(), arguments(), store_[kGasSlot]);
  context_.run(kernels::return_gas, size(), arguments(), table, start, with_steps);
  return table;
}

void Fluids::sort(const kernels::Gas* table, unsigned start) {
  auto* words = reinterpret_cast<std::uint64_t*>(parts_.data());
  context_.run(kernels::clear_gas_words, size(), words);
  context_.run(kernels::take_lower_gas_keys, {store_.size(), 1024}, arguments(), store_[kGasSlot], table, start, words);
  context_.sort(words, size());
  context_.run(kernels::take_upper_gas_keys, {size(), 1024}, arguments(), words);
  context_.sort(words, size());
  context_.run(kernels::gather_gas, size(), arguments(), store_[kGasSlot], table, start, words);
}

void Fluids::renew_paths(const unsigned* rungs) {
  context_.run(kernels::renew_paths, {size(), 1024}, arguments(), gravity(rungs));
}

void Fluids::guess_smoothings() { context_.run(kernels::guess_smoothings, size(), arguments()); }

void Fluids::fit_tree(unsigned now) {
  tree_.fitted = kernels::drifted_until(&plan_, now);
  context_.run(kernels::fit_clusters, {first_cells_[1], 256}, arguments(), clusters_);
  for (unsigned tree_level = 1; tree_level < tree_.tree_levels; ++tree_level) {
    const unsigned first = first_cells_[tree_level];
    const unsigned first_child = first_cells_[tree_level - 1];
    context_.run(kernels::fit_gas_cells, {first_cells_[tree_level + 1] - first, 256}, boxes_, first, first_child / kFan,
                 (first - first_child) / kFan);
  }
}

void Fluids::list_due() {
  context_.run(kernels::advance_gas_clock, 1, plan_, clock_);
  context_.run(kernels::list_gas_tasks, {size() / kernels::kGroup, 1024}, arguments(), clusters_);
}

// A display's driver resets a GPU whose launch lasts two seconds. A slice takes a small one some tens of milliseconds.
void Fluids::run_tasks(const auto& kernel, unsigned pass) {
  const unsigned for_unit = plan_.is_stepping != 0 ? 65536 : 8192;  // guessed smoothing lengths take many rounds
  plan_.slice_size = context_.device().kind == DeviceKind::cpu ? size() : for_unit * context_.units();
  for (plan_.slice_first = 0; plan_.slice_first < size(); plan_.slice_first += plan_.slice_size) {
    if (plan_.slice_first > 0)
      context_.zero_words(clock_.data(), 1, offsetof(kernels::GasClock, tickets) / sizeof(unsigned) + pass);
    context_.run(kernel, {mailboxes_.size(), 1}, arguments(), mailboxes_);
  }
}

void Fluids::find_densities(Profile* profile) {
  context_.end_phase(profile, "gas tasks");
  run_tasks(kernels::find_densities, 0);
  context_.end_phase(profile, "gas densities");
}

void Fluids::find_forces(Profile* profile) {
  matter_.size() > 0 ? run_tasks(kernels::accelerate_matter, 1) : run_tasks(kernels::accelerate_gas, 1);
  context_.end_phase(profile, "gas forces");
}

Items Fluids::sharers() const {
  return context_.device().kind == DeviceKind::cpu ? Items(size() > 2048 ? context_.units() : 1, 1)
                                                   : Items(std::min(size(), 1024 * context_.units()));
}

}  // namespace virial
