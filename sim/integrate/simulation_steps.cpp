// How a simulation takes a step.

#include <fmt/format.h>

#include <cmath>

#include "common/errors.hpp"
#include "sim/integrate/host_diagnostics.hpp"
#include "sim/integrate/simulation.hpp"
#include "sim/integrate/steppers.hpp"
#include "sim/modules/gravity/gravity.hpp"

namespace virial {
namespace {

/// Of those that stay.
Bodies constants_after(const Bodies& constants, const Removal& removal) {
  std::vector<std::size_t> staying;
  staying.reserve(constants.size());
  for (std::size_t body = 0; body < constants.size(); ++body) {
    if (!std::ranges::binary_search(removal.lost, body)) staying.push_back(body);
  }
  Bodies rest = select(constants, staying);
  for (std::size_t i = 0; i < removal.changed.size(); ++i) {
    const std::size_t body = std::ranges::lower_bound(staying, removal.changed[i]) - staying.begin();
    rest.mass[body] = removal.values.mass[i];
    if (removal.values.globes.contains(i)) rest.globes[body] = removal.values.globes.at(i);
  }
  return rest;
}

}  // namespace

void Simulation::step(const std::stop_token& stop, Profile* profile, const SubstepWatcher& watcher) {
  advance(physics_.dt, stop, profile, watcher);
}

void Simulation::step_toward(double end, const std::stop_token& stop) {
  const double remaining = physics_.gravity.step_between(time_, end);
  const double steps_left = remaining / physics_.dt;
  constexpr double kRounding = 1e-9;  // a step this close to whole is taken whole, and leaves no sliver
  advance(steps_left < 1 - kRounding ? remaining : physics_.dt, stop, nullptr, {});
  if (steps_left <= 1 + kRounding) {
    if (time_ != end && engine().depends_on_time()) engine().outdate_accelerations();
    time_ = end;
    time_remainder_ = 0;
  }
}

void Simulation::keep_warning() {
  if (!engine_ || !engine_->stepping().stepper) return;
  if (std::string warning = engine_->stepping().stepper->warning(); !warning.empty())
    warnings_.try_emplace("", std::move(warning));
}

std::vector<std::string> Simulation::warnings() {
  keep_warning();
  std::vector<std::string> all;
  for (const auto& [kind, warning] : warnings_) all.push_back(warning);
  return all;
}

void Simulation::prepare_stepping() {
  if (engine().stepping().stepper) return;
  Engine::Stepping made;
  for (const auto& module : used()) {
    if (auto updater = module->make_updater({engine(), physics_, *constants_, *sources_}))
      made.updaters.push_back(std::move(updater));
  }
  made.stepper =
      make_stepper(engine(), physics_, *sources_, std::ranges::any_of(made.updaters, &Updater::has_substeps));
  engine().stepping() = std::move(made);
}

Diagnostics Simulation::sums_before_step() {
  const Bodies after = sources_bodies();
  engine().roll_back();
  const Diagnostics sums = diagnostics();
  engine().set_state(after);
  return sums;
}

void Simulation::advance(double dt, const std::stop_token& stop, Profile* profile, const SubstepWatcher& watcher) {
  prepare_stepping();
  const auto& [stepper, updaters] = engine().stepping();
  const FieldRequest start = request(Quantity::acceleration, stop);
  Ledger gains;
  const Step step{dt,
                  steps_,
                  [&](double elapsed) { return request_after(elapsed, stop, profile); },
                  start,
                  updaters,
                  watcher,
                  decomposition_,
                  gains};
  const FieldRequest end = step.request_after(dt);
  std::optional<Diagnostics> before_removal;
  try {
    engine().mergers().clear();
    stepper->prepare(step);
    for (const auto& updater : updaters) updater->open_step(start, dt, gains);
    const bool finite = stepper->advance(step) && is_finite(end.time);
    for (const auto& updater : updaters) {
      if (finite) updater->close_step(end, dt, gains);
    }
    // Bodies that the host has brought together have no energy that could be compared.
    if (finite && physics_.steps_on_host() && std::ranges::any_of(updaters, &Updater::will_remove))
      before_removal = sums_before_step();
    if (!finite || !engine().commit()) {
      throw Error(
          fmt::format("the step from time {:g} gave a position or velocity that is not finite; try a smaller step or "
                      "more softening",
                      time_));
    }
  } catch (...) {
    engine().outdate_accelerations();
    engine().roll_back();
    throw;
  }
  if (profile != nullptr) profile->end_phase("kick and drift");

  frame_ = frame_.after(dt);
  physics_.gravity.advance_clock(time_, time_remainder_, dt);
  ++steps_;
  force_evaluations_ += engine().take_evaluations();
  ledger_.work += gains.work;
  ledger_.tracer_work += gains.tracer_work;
  ledger_.expansion_loss += gains.expansion_loss;
  for (const auto& updater : updaters) {
    if (const std::optional<Removal> removal = updater->after_step(request(Quantity::acceleration, {}), dt, warnings_))
      return remove(*removal, before_removal);
  }
}

void Simulation::remove(const Removal& removal, const std::optional<Diagnostics>& before_step) {
  keep_warning();
  // A hybrid step has booked its mergers, and two points in one place have no energy that could be lost.
  const Gravity& gravity = physics_.gravity;
  const bool is_booked = physics_.integrator == Integrator::hybrid && gravity.softening == 0 &&
                         !gravity.method.own_softening && !tracers_keep_energy(*sources_, gravity);
  const Diagnostics before = is_booked ? Diagnostics() : before_step ? *before_step : diagnostics();
  std::shared_ptr<const Bodies> constants = std::make_shared<Bodies>(constants_after(*constants_, removal));
  std::shared_ptr<const Bodies> sources = sources_of(constants, physics_.gravity);
  const std::size_t massive = global_count_massive(*sources);
  engine().remove(removal, *sources, resolve(physics_.gravity.method, device_, *constants, massive));
  constants_ = std::move(constants);
  sources_ = std::move(sources);
  massive_ = massive;
  merged_ += removal.lost.size();
  settle();
  if (is_booked) return;
  const Diagnostics after = diagnostics();
  const double gain = after.balance() - before.balance();
  after.scale_factor > 0 ? ledger_.expansion_loss -= gain : ledger_.work += gain;
  ledger_.tracer_work += after.of_tracers().balance() - before.of_tracers().balance();
}

FieldRequest Simulation::request(Quantity quantity, const std::stop_token& stop) {
  return {.quantity = quantity,
          .gravity = physics_.gravity,
          .frame = frame_,
          .stop = stop,
          .time = time_,
          .dt = physics_.dt,
          .expansion = physics_.gravity.expansion(time_, time_),
          .work = ranks().are_several() && quantity == Quantity::acceleration ? &decomposition_.work : nullptr};
}

FieldRequest Simulation::request_after(double elapsed, const std::stop_token& stop, Profile* profile) {
  FieldRequest later = request(Quantity::acceleration, stop);
  later.frame = frame_.after(elapsed);
  later.profile = profile;
  later.time = physics_.gravity.time_after(time_, elapsed + time_remainder_);
  later.expansion = physics_.gravity.expansion(time_, later.time);
  return later;
}

}  // namespace virial
