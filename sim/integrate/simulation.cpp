#include "sim/integrate/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "sim/compute/cpu/cpu_context.hpp"
#include "sim/devices.hpp"
#include "sim/forces/fields/field_values.hpp"
#include "sim/forces/gas/gas_columns.hpp"
#include "sim/integrate/block_steps.hpp"
#include "sim/integrate/box.hpp"
#include "sim/integrate/engine.hpp"
#include "sim/integrate/extrapolation.hpp"
#include "sim/integrate/host_diagnostics.hpp"
#include "sim/integrate/planets/merging.hpp"
#include "sim/integrate/planets/planet_steps.hpp"
#include "sim/integrate/suitability.hpp"
#include "sim/ranks/coverage.hpp"
#include "sim/ranks/domains.hpp"

namespace virial {
namespace {

ReferenceFrame frame_for(const Bodies& bodies, const Gravity& gravity) {
  return gravity.is_periodic() ? box_frame(bodies, gravity.box) : fit_frame(bodies, gravity);
}

std::shared_ptr<const Bodies> constants_of(const Bodies& bodies) {
  return std::make_shared<Bodies>(Bodies{.id = bodies.id,
                                         .type = bodies.type,
                                         .mass = bodies.mass,
                                         .lineage = bodies.lineage,
                                         .softening = bodies.softening,
                                         .gas = bodies.gas,
                                         .names = bodies.names,
                                         .globes = bodies.globes,
                                         .share = bodies.share});
}

/// Whether what gas remembers from a pass under one holds under the other.
bool same_gas(const Physics& a, const Physics& b) {
  Gravity gravity = a.gravity;
  if (!gravity.forms_stars()) gravity.gas_units = b.gravity.gas_units;
  return gravity == b.gravity && (a.dt < 0) == (b.dt < 0);
}

/// Of device memory for a body, beyond a plain run's.
std::size_t further_bytes(const ForceMethod& method, Integrator integrator) {
  return (method.own_softening ? 56 : 0) + (integrator == Integrator::block ? 18 : 0) +
         (method.gas != GasModel::off ? 200 : 0) + (method.boundary == Boundary::periodic ? 50 : 0);
}

constexpr std::array kLeapfrog{1.0};
/// Yoshida (1990): the outer shares are 1 / (2 - cbrt(2)), which cancels the third-order error.
constexpr std::array kYoshida4{1.3512071919596578, 1 - 2 * 1.3512071919596578, 1.3512071919596578};

}  // namespace

Simulation::Simulation(const Bodies& bodies, const Physics& physics, const Device& device, int threads,
                       const std::optional<SavedRun>& saved)
    : constants_(constants_of(bodies)),
      pulling_(pulling_of(constants_, physics.gravity)),
      massive_(count_massive(*pulling_)),
      physics_(physics),
      threads_(threads),
      frame_(saved ? saved->frame : frame_for(bodies, physics.gravity)),
      time_(bodies.time),
      time_remainder_(saved ? saved->time_remainder : 0),
      steps_(saved ? saved->steps : 0) {
  validate_for(physics, device, massive_);
  if (ranks().are_several()) require_covered(physics, size());
  if (size() == 0) throw Error("there are no bodies to simulate");
  if (physics.gravity.is_periodic() && !are_in_box(bodies, physics.gravity.box))
    throw Error("some bodies are outside the box");
  if (physics.gravity.expands() && !(time_ > 0 && physics.gravity.cosmos.reaches(std::max(time_, 1.0))))
    throw Error("this universe does not expand from a big bang to its scale factor and to today");
  if (physics.gravity.has_gas()) check_gas(bodies);
  rebuild(bodies, pulling_, physics.gravity.method, device, threads, frame_);
  if (physics.gravity.has_gas() && !(saved && same_gas(saved->physics, physics) && is_settled(bodies.gas, frame_)))
    settle_gas();
  if (ranks().are_several()) share_out(saved);
}

void Simulation::settle_gas() {
  accelerations_current_ = false;
  engine().settle(request(Quantity::acceleration, {}));
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::rebuild(const Bodies& bodies, std::shared_ptr<const Bodies> pulling, const ForceMethod& method,
                         const Device& device, int threads, const ReferenceFrame& frame) {
  if (device.id == device_.id && !bodies.is_share()) leave_device();
  const std::size_t massive = count_massive(*pulling);
  const ForceMethod resolved = resolve(method, device, bodies, massive);
  require_room(device, bodies.size(), further_bytes(resolved, physics_.integrator));
  std::optional<Bodies> lighter;
  if (!bodies.is_share() && bodies.mass != pulling->mass) lighter.emplace(bodies).mass = pulling->mass;
  auto engine = std::make_unique<Engine>(make_context(device, threads), lighter ? *lighter : bodies, resolved);
  if (method.gas != GasModel::off) {
    write_gas(engine->store(), bodies.gas, frame);
    engine->store().commit();
  }
  device_ = device;
  if (device.kind == DeviceKind::cpu) device_.name = cpu::describe_device(threads).name;
  threads_ = threads;
  engine_ = std::move(engine);
  pulling_ = std::move(pulling);
  massive_ = massive;
  parked_ = {};
  accelerations_current_ = false;
}

void Simulation::leave_device() {
  if (!engine_) return;
  try {
    read_state(parked_);
  } catch (const DeviceFailure&) {
    return;  // a lost device has nothing to give, and may still be replaced
  }
  engine_.reset();
}

Engine& Simulation::engine() {
  if (!engine_) {
    parked_.mass = pulling_->mass;
    parked_.softening = constants_->softening;
    rebuild(parked_, pulling_, physics_.gravity.method, device_, threads_, frame_);
  }
  return *engine_;
}

ForceMethod Simulation::method() const { return resolve(physics_.gravity.method, device_, *constants_, massive_); }

void Simulation::set_physics(const Physics& physics) {
  if (ranks().are_several()) require_covered(physics, size());
  const bool same_kind = physics.gravity.has_gas() == physics_.gravity.has_gas() &&
                         physics.gravity.weightless == physics_.gravity.weightless;
  const std::size_t massive = same_kind ? massive_ : count_massive(*pulling_of(constants_, physics.gravity));
  validate_for(physics, device_, massive);
  const ForceMethod wanted = resolve(physics.gravity.method, device_, *constants_, massive);
  if (!same_kind || wanted.own_softening != method().own_softening) {
    const Bodies now = bodies();
    if (physics.gravity.has_gas()) check_gas(now);
    std::shared_ptr<const Bodies> constants = physics_.gravity.has_gas() ? constants_of(now) : constants_;
    rebuild(now, pulling_of(constants, physics.gravity), wanted, device_, threads_, frame_);
    constants_ = std::move(constants);
  } else if (wanted != method()) {
    accelerations_current_ = false;
    engine().use(wanted);
  }
  if (physics.integrator != physics_.integrator) {
    earlier_warning_.clear();
    if (engine_) engine_->stepper().reset();
  }
  if (physics.gravity != physics_.gravity) accelerations_current_ = false;
  const bool unsettles = physics.gravity.has_gas() && !same_gas(physics, physics_);
  physics_ = physics;
  if (unsettles) settle_gas();
}

void Simulation::move_to(const Device& device, int threads) {
  validate_for(physics_, device, massive_);
  require_room(device, size());
  rebuild(bodies(), pulling_, physics_.gravity.method, device, threads, frame_);
}

void Simulation::adopt(const Bodies& all, const ReferenceFrame& frame) {
  std::shared_ptr<const Bodies> constants = constants_of(all);
  std::shared_ptr<const Bodies> pulling = pulling_of(constants, physics_.gravity);
  validate_for(physics_, device_, count_massive(*pulling));
  if (physics_.gravity.has_gas()) check_gas(all);
  rebuild(all, std::move(pulling), physics_.gravity.method, device_, threads_, frame);
  constants_ = std::move(constants);
  frame_ = frame;
  loss_rate_.reset();
  if (physics_.gravity.has_gas()) settle_gas();
}

void Simulation::replace(Bodies all) {
  if (all.size() == 0) throw Error("the last body cannot be removed");
  if (physics_.gravity.is_periodic()) wrap_into_box(all, physics_.gravity.box);
  complete_softenings(all, physics_.gravity.softening);
  adopt(all, frame_for(all, physics_.gravity));
}

void Simulation::add(const Bodies& newcomers) {
  const Gravity& gravity = physics_.gravity;
  require_room(device_, size() + newcomers.size());
  Bodies all = bodies();
  append(all, newcomers, all.lineage_of(size() - 1).origin + 1);
  const std::size_t massive = count_massive(all);
  const ForceMethod wanted = resolve(gravity.method, device_, all, massive);
  if (wanted.own_softening || gravity.has_gas() || gravity.is_periodic() || !gravity.weightless.empty())
    return replace(std::move(all));
  validate_for(physics_, device_, massive);
  complete_softenings(all, gravity.softening);
  std::shared_ptr<const Bodies> constants = constants_of(all);
  accelerations_current_ = false;
  engine().add(newcomers, wanted);
  massive_ = massive;
  pulling_ = constants_ = std::move(constants);
  frame_ = frame_for(all, gravity);
}

template <class State>
void Simulation::read_state(State& state) {
  state.position = engine_ ? engine_->transfer().read(Vectors::positions) : parked_.position;
  state.velocity = engine_ ? engine_->transfer().read(Vectors::velocities) : parked_.velocity;
  if (physics_.gravity.has_gas())
    state.gas = engine_ ? read_gas(engine_->store(), constants_->mass, frame_) : parked_.gas;
}

Checkpoint Simulation::checkpoint() {
  Checkpoint checkpoint{
      .constants = present_constants(), .time = time_, .run = saved(), .expansion_loss = expansion_loss_};
  read_state(checkpoint);
  return checkpoint;
}

void Simulation::restore(const Checkpoint& checkpoint, const std::optional<Device>& elsewhere) {
  std::shared_ptr<const Bodies> pulling = pulling_of(checkpoint.constants, checkpoint.run.physics.gravity);
  const Bodies state{.mass = pulling->mass,
                     .position = checkpoint.position,
                     .velocity = checkpoint.velocity,
                     .softening = checkpoint.constants->softening,
                     .gas = checkpoint.gas};
  if (checkpoint.constants == constants_ && !elsewhere && checkpoint.gas.empty() != physics_.gravity.has_gas()) {
    set_physics(checkpoint.run.physics);
    engine().set_state(state);
    if (physics_.gravity.has_gas()) write_gas(engine().store(), state.gas, checkpoint.run.frame);
    static_cast<void>(engine().commit());  // it was finite when it was taken
    accelerations_current_ = false;
  } else {
    rebuild(state, std::move(pulling), checkpoint.run.physics.gravity.method, elsewhere.value_or(device_), threads_,
            checkpoint.run.frame);
    constants_ = checkpoint.constants;
    physics_ = checkpoint.run.physics;
  }
  frame_ = checkpoint.run.frame;
  time_ = checkpoint.time;
  time_remainder_ = checkpoint.run.time_remainder;
  steps_ = checkpoint.run.steps;
  expansion_loss_ = checkpoint.expansion_loss;
  loss_rate_.reset();
}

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
    stepper = in_blocks ? make_block_steps(engine(), *pulling_) : make_planet_steps(engine(), pulling_->mass);
  if (in_blocks) {
    update_accelerations(stop);
  } else {
    accelerations_current_ = false;
    force_evaluations_ += 2 * size();
  }
  return stepper->step([&](double elapsed) { return request_after(elapsed, stop, profile); }, dt, watcher);
}

std::string Simulation::warning() {
  return earlier_warning_.empty() && engine_ && engine_->stepper() ? engine_->stepper()->warning() : earlier_warning_;
}

bool Simulation::extrapolate(double dt, const std::stop_token& stop) {
  Bodies state = pulling_bodies();
  force_evaluations_ += advance_adaptively(state, physics_.gravity, dt, stop);
  accelerations_current_ = false;
  engine().set_state(state);
  return is_finite(state);
}

void Simulation::advance(double dt, const std::stop_token& stop, Profile* profile, const SubstepWatcher& watcher) {
  const Gravity& gravity = physics_.gravity;
  const double end = gravity.time_after(time_, dt);
  if (gravity.expands() && !gravity.cosmos.reaches(end * std::exp(std::abs(dt))))
    throw Error(
        fmt::format("this universe stops expanding soon after the scale factor {:g}, so the run ends here", time_));
  double end_loss_rate = 0;
  try {
    if (gravity.expands() && !loss_rate_) loss_rate_ = loss_rate(time_, 1);
    bool finite = is_finite(end);
    if (physics_.integrator == Integrator::adaptive) {
      finite = extrapolate(dt, stop) && finite;
    } else if (physics_.integrator == Integrator::wisdom_holman || physics_.integrator == Integrator::block) {
      finite = use_stepper(dt, stop, profile, watcher) && finite;
    } else {
      update_accelerations(stop);
      throw_if_stopped(stop);
      if (ranks().are_several()) send_ahead(dt, profile);
      // Once bodies have changed ranks, the state before the step would no longer resume with the same bits.
      compose_leapfrogs(physics_.integrator == Integrator::yoshida4 ? std::span<const double>(kYoshida4) : kLeapfrog,
                        dt, ranks().are_several() ? std::stop_token() : stop, profile);
    }
    if (finite) engine().dissipate(request_after(dt, stop, profile), dt);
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
    expansion_loss_ += dt * (loss_rate_.value_or(0) + end_loss_rate) / 2;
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
  if (physics_.merging) merge_contacts(dt);
}

double Simulation::loss_rate(double scale_factor, double velocity_factor) {
  const Gravity& gravity = physics_.gravity;
  const double kinetic = scale_factor * engine().scale_velocities(velocity_factor);
  const double heat =
      gravity.has_gas() ? sum_gas(engine().store(), request(Quantity::potential, {})).thermal_energy : 0;
  return scale_factor * (kinetic + (3 * gravity.gamma - 4) * heat);
}

void Simulation::merge_contacts(double dt) {
  const std::vector<Contact> contacts = engine().contacts().find(*pulling_, physics_.gravity.constant, frame_, dt);
  if (contacts.empty()) return;
  earlier_warning_ = warning();
  adopt(merged(bodies(), contacts), frame_);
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

Diagnostics Simulation::diagnostics(const std::stop_token& stop) {
  if (!physics_.gravity.has_gas() && !physics_.gravity.is_periodic() &&
      (tracers_keep_energy(*pulling_, physics_.gravity) || physics_.steps_on_host()))
    return sum_on_host(pulling_bodies(), physics_.gravity);
  const FieldRequest now = request(Quantity::potential, stop);
  Diagnostics sums =
      engine().diagnostics(now) + (physics_.gravity.has_gas() ? sum_gas(engine().store(), now) : Diagnostics());
  if (!physics_.gravity.expands()) return sums;
  sums.kinetic_energy *= time_;
  sums.potential_energy /= time_;
  sums.scale_factor = time_;
  sums.expansion_loss = expansion_loss_;
  return sums;
}

Field Simulation::field() {
  update_accelerations({});
  engine().evaluate(request(Quantity::potential, {}));
  return engine().read_field();
}

std::vector<Motion> Simulation::accelerated_motion_of(std::span<const std::uint32_t> bodies,
                                                      const std::stop_token& stop) {
  update_accelerations(stop);
  return engine().read_motion(bodies, true);
}

std::vector<Motion> Simulation::motion_of(std::span<const std::uint32_t> bodies) {
  return engine().read_motion(bodies, false);
}

BodyType Simulation::type_of(std::uint32_t body) {
  if (!physics_.gravity.has_gas()) return constants_->type[body];
  const Store& store = engine().store();
  const kernels::Gas gas = context().download(store[kGas], context().download(store.row_of_body(), body));
  return gas.phase == kernels::kNewStar ? BodyType::star : constants_->type[body];
}

void Simulation::write_vertices(float* vertices) {
  engine().transfer().write_floats(vertices, Vectors::positions, frame_.origin, frame_.length);
}

void Simulation::write_velocities(float* vectors, double unit) {
  engine().transfer().write_floats(vectors, Vectors::velocities, frame_.velocity, unit);
}

void Simulation::write_traits(float* traits, double energy_unit, double time, double time_unit) {
  write_gas_traits(engine().store(), traits, energy_unit, time, time_unit);
}

std::size_t Simulation::own_size() { return engine().store().size(); }

Context& Simulation::context() { return engine().context(); }

std::size_t Simulation::bytes_in_use() const { return engine_ ? engine_->context().bytes_in_use() : 0; }

std::shared_ptr<const Bodies> Simulation::present_constants() {
  if (!ranks().are_several()) return constants_;
  return std::make_shared<Bodies>(read_constants(engine().store(), engine().transfer(), *constants_));
}

Bodies Simulation::pulling_bodies() {
  Bodies all = bodies();
  if (pulling_ != constants_) all.mass = pulling_->mass;
  return all;
}

Bodies Simulation::bodies() {
  Bodies bodies = *present_constants();
  bodies.time = time_;
  read_state(bodies);
  update_gas(bodies, std::move(bodies.gas));
  return bodies;
}

}  // namespace virial
