// How a simulation takes a step, under each integrator.

#include <fmt/format.h>

#include <cmath>

#include "common/errors.hpp"
#include "sim/core/part.hpp"
#include "sim/forces/fields/field_values.hpp"
#include "sim/forces/gas/gas_columns.hpp"
#include "sim/integrate/block_steps.hpp"
#include "sim/integrate/engine.hpp"
#include "sim/integrate/extrapolation.hpp"
#include "sim/integrate/friction.hpp"
#include "sim/integrate/planets/merging.hpp"
#include "sim/integrate/planets/planet_steps.hpp"
#include "sim/integrate/simulation.hpp"

namespace virial {
namespace {

/// Yoshida (1990): the outer shares are 1 / (2 - cbrt(2)), which cancels the third-order error.
constexpr std::array kYoshida4{1.3512071919596578, 1 - 2 * 1.3512071919596578, 1.3512071919596578};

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
    if (time_ != end && physics_.gravity.has_fields()) accelerations_current_ = false;
    time_ = end;
    time_remainder_ = 0;
  }
}

// Kick-drift-kick leapfrogs, each over its share of dt: symplectic and reversible, for one force pass a share.
void Simulation::compose_leapfrogs(std::span<const double> shares, double dt, const std::stop_token& stop,
                                   Profile* profile) {
  engine().sort_rows();
  double before = 0;
  double elapsed = 0;
  Expansion expansion = physics_.gravity.expansion(time_, time_);
  for (const double& share : shares) {
    elapsed = &share == &shares.back() ? dt : elapsed + share * dt;
    const FieldRequest next = request_after(elapsed, stop, profile);
    engine().kick_drift((before + share) * dt / 2 * expansion.kick(),
                        share * dt * expansion.drift_until(next.expansion));
    engine().wrap(physics_.gravity);
    engine().evaluate(next);
    before = share;
    expansion = next.expansion;
  }
  engine().kick(before * dt / 2 * expansion.kick());
}

bool Simulation::use_stepper(double dt, const std::stop_token& stop, Profile* profile, const SubstepWatcher& watcher) {
  const bool in_blocks = physics_.integrator == Integrator::block;
  std::unique_ptr<Stepper>& stepper = engine().stepper();
  if (!stepper)
    stepper =
        in_blocks ? make_block_steps(engine(), *pulling_) : make_planet_steps(engine(), *pulling_, physics_.merging);
  if (in_blocks) {
    update_accelerations(stop);
  } else {
    accelerations_current_ = false;
    force_evaluations_ += 2 * size();
  }
  return stepper->step([&](double elapsed) { return request_after(elapsed, stop, profile); }, dt, watcher);
}

std::string Simulation::stepper_warning() {
  return earlier_warning_.empty() && engine_ && engine_->stepper() ? engine_->stepper()->warning() : earlier_warning_;
}

std::vector<std::string> Simulation::warnings() {
  std::vector<std::string> all{stepper_warning(), contact_warning_};
  std::erase(all, "");
  return all;
}

bool Simulation::extrapolate(double dt, const std::stop_token& stop) {
  Bodies state = pulling_bodies();
  force_evaluations_ += advance_adaptively(state, physics_, dt, stop);
  accelerations_current_ = false;
  engine().set_state(state);
  return is_finite(state);
}

bool Simulation::take_step(double dt, const std::stop_token& stop, Profile* profile, const SubstepWatcher& watcher) {
  const Integrator integrator = physics_.integrator;
  if (integrator == Integrator::adaptive) return extrapolate(dt, stop);
  if (integrator == Integrator::wisdom_holman || (integrator == Integrator::block && !ranks().are_several()))
    return use_stepper(dt, stop, profile, watcher);
  update_accelerations(stop);
  throw_if_stopped(stop);
  std::vector shares(kYoshida4.begin(), kYoshida4.end());
  if (integrator != Integrator::yoshida4) {
    const unsigned count = integrator == Integrator::block
                               ? count_shared_substeps(engine(), *pulling_, request(Quantity::acceleration, {}), dt)
                               : 1;
    shares.assign(count, 1.0 / count);
  }
  if (ranks().are_several()) send_ahead(integrator == Integrator::block ? shares[0] * dt : dt, profile);
  // Once bodies have changed ranks, the state before the step would no longer resume with the same bits.
  compose_leapfrogs(shares, dt, ranks().are_several() ? std::stop_token() : stop, profile);
  return true;
}

double Simulation::apply_friction(const FieldRequest& request, double dt) {
  if (!friction_) friction_ = std::make_unique<Friction>(*pulling_, physics_.gravity);
  const TurningFrame turning = frame_of_fields(physics_.gravity).value_or(TurningFrame());
  const auto energy = [&] {
    const Diagnostics sums = engine().sum_motion();
    return sums.kinetic_energy - turning.work_for(sums.angular_momentum, sums.momentum);
  };
  const double before = energy();
  friction_->slow(engine(), request, dt, method().is_wide());
  return energy() - before;
}

Diagnostics Simulation::sums_before_step() {
  const Bodies after = pulling_bodies();
  engine().roll_back();
  const Diagnostics sums = diagnostics();
  engine().set_state(after);
  return sums;
}

void Simulation::advance(double dt, const std::stop_token& stop, Profile* profile, const SubstepWatcher& watcher) {
  const Gravity& gravity = physics_.gravity;
  const double end = gravity.time_after(time_, dt);
  if (gravity.expands() && !gravity.cosmos.reaches(end * std::exp(std::abs(dt))))
    throw Error(
        fmt::format("this universe stops expanding soon after the scale factor {:g}, so the run ends here", time_));
  double end_loss_rate = 0;
  double work = 0;
  std::vector<Contact> contacts;
  std::optional<Diagnostics> before_mergers;
  try {
    if (gravity.expands() && !loss_rate_) loss_rate_ = loss_rate(time_, 1);
    const bool finite = take_step(dt, stop, profile, watcher) && is_finite(end);
    if (finite && gravity.has_gas()) work -= engine().stepper()->radiated();
    if (finite && std::ranges::any_of(gravity.fields, &FixedField::has_friction))
      work += apply_friction(request_after(dt, stop, profile), dt);
    // The host's integrators have already brought together the bodies that touched on the way.
    if (finite && physics_.merging)
      contacts = engine().contacts().find(*pulling_, gravity.constant, frame_, physics_.steps_on_host() ? 0 : dt);
    if (!contacts.empty() && physics_.steps_on_host()) before_mergers = sums_before_step();
    if (finite && gravity.expands()) end_loss_rate = loss_rate(end, std::exp(-1.5 * dt));
    if (!finite || !engine().commit()) {
      throw Error(
          fmt::format("the step from time {:g} gave a position or velocity that is not finite; try a smaller step or "
                      "more softening",
                      time_));
    }
  } catch (...) {
    accelerations_current_ = false;
    if (engine_) engine_->roll_back();
    throw;
  }
  if (profile != nullptr) profile->end_phase("kick and drift");

  frame_ = frame_.after(dt);
  if (gravity.expands()) {
    ledger_.expansion_loss += dt * (loss_rate_.value_or(0) + end_loss_rate) / 2 - work * (time_ + end) / 2;
    loss_rate_ = end_loss_rate;
    time_ = end;
  } else {
    const double increment = dt + time_remainder_;  // Kahan's sum: ten steps of 0.1 make 1
    const double next_time = time_ + increment;
    time_remainder_ = increment - (next_time - time_);
    time_ = next_time;
  }
  ++steps_;
  force_evaluations_ += engine().take_evaluations();
  ledger_.work += work;
  if (!contacts.empty()) merge(contacts, before_mergers);
  if (!physics_.merging && contact_warning_.empty() && constants_->globes.size() > 1) note_contacts(dt);
}

double Simulation::loss_rate(double scale_factor, double velocity_factor) {
  const Gravity& gravity = physics_.gravity;
  const double kinetic = scale_factor * engine().scale_velocities(velocity_factor);
  const double heat =
      gravity.has_gas() ? sum_gas(engine().store(), request(Quantity::potential, {})).thermal_energy : 0;
  return scale_factor * (kinetic + (3 * gravity.gamma - 4) * heat);
}

void Simulation::merge(std::span<const Contact> contacts, const std::optional<Diagnostics>& before_step) {
  earlier_warning_ = stepper_warning();
  const Diagnostics before = before_step ? *before_step : diagnostics();
  adopt(merged(bodies(), contacts), frame_);
  const Diagnostics after = diagnostics();
  ledger_.work += after.balance() - before.balance();
  ledger_.tracer_work += after.of_tracers().balance() - before.of_tracers().balance();
}

void Simulation::note_contacts(double dt) {
  std::vector<std::uint32_t> places;
  for (const auto& [place, globe] : constants_->globes) {
    if (globe.radius > 0) places.push_back(place);
  }
  if (places.size() < 2) return;
  Bodies solids = gather_places(*pulling_, places);
  const std::vector<Motion> motion = motion_of(places);
  std::ranges::transform(motion, solids.position.begin(), &Motion::position);
  std::ranges::transform(motion, solids.velocity.begin(), &Motion::velocity);
  if (const std::optional<Contact> contact = first_contact(solids, physics_.gravity.constant, dt)) {
    contact_warning_ = fmt::format("{} and {} passed through each other by time {:g}; --merging makes one body of them",
                                   handle_of(solids, contact->first), handle_of(solids, contact->second), time_);
  }
}

FieldRequest Simulation::request(Quantity quantity, const std::stop_token& stop) {
  return {.quantity = quantity,
          .gravity = physics_.gravity,
          .frame = frame_,
          .stop = stop,
          .time = time_,
          .dt = physics_.dt,
          .expansion = physics_.gravity.expansion(time_, time_),
          .work = ranks().are_several() && quantity == Quantity::acceleration ? &work_ : nullptr};
}

FieldRequest Simulation::request_after(double elapsed, const std::stop_token& stop, Profile* profile) {
  FieldRequest later = request(Quantity::acceleration, stop);
  later.frame = frame_.after(elapsed);
  later.profile = profile;
  later.time = physics_.gravity.time_after(time_, elapsed + time_remainder_);
  later.expansion = physics_.gravity.expansion(time_, later.time);
  return later;
}

void Simulation::update_accelerations(const std::stop_token& stop) {
  Engine& present = engine();  // coming back to the device outdates them
  if (!accelerations_current_) present.evaluate(request(Quantity::acceleration, stop));
  accelerations_current_ = true;
}

}  // namespace virial
