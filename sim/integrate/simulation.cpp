#include "sim/integrate/simulation.hpp"

#include <algorithm>
#include <bit>

#include "common/errors.hpp"
#include "sim/compute/cpu/cpu_context.hpp"
#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "sim/forces/fields/field_values.hpp"
#include "sim/forces/gas/gas_columns.hpp"
#include "sim/integrate/box.hpp"
#include "sim/integrate/engine.hpp"
#include "sim/integrate/friction.hpp"
#include "sim/integrate/host_diagnostics.hpp"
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

/// Of 52 bits, which a float64 holds.
std::uint64_t id_of(const Bodies& bodies, const Physics& physics) {
  std::uint64_t hash = bodies.whole_size();
  const auto mix = [&](std::initializer_list<double> values) {
    for (const double value : values) hash = Random(hash ^ std::bit_cast<std::uint64_t>(value)).bits();
  };
  const Bodies sample = gather_evenly(bodies, 256).bodies;
  for (std::size_t i = 0; i < sample.size(); ++i)
    mix({sample.mass[i], norm(sample.position[i]), norm(sample.velocity[i])});
  mix({physics.dt, physics.gravity.constant, physics.gravity.softening, static_cast<double>(physics.integrator),
       static_cast<double>(physics.gravity.method.gas)});
  return (hash >> 12U) | 1U;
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
      steps_(saved ? saved->steps : 0),
      id_(saved ? saved->id : id_of(bodies, physics)) {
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
  // Neither what is parked nor `pulling` follows a share from rank to rank.
  if (device.id == device_.id && !bodies.is_share()) leave_device();
  const std::size_t massive = count_massive(*pulling);
  const ForceMethod resolved = resolve(method, device, bodies, massive);
  require_room(device, bodies.size(), further_bytes(resolved, physics_.integrator));
  std::optional<Bodies> lighter;
  if (!bodies.is_share() && bodies.mass != pulling->mass) lighter.emplace(bodies).mass = pulling->mass;
  auto engine = std::make_unique<Engine>(make_context(device, threads), lighter ? *lighter : bodies, resolved);
  if (method.gas != GasModel::off) {
    const std::vector<GasState> none(bodies.gas.empty() ? bodies.size() : 0);
    write_gas(engine->store(), bodies.gas.empty() ? none : bodies.gas, frame);
    engine->store().commit();
  }
  device_ = device;
  if (device.kind == DeviceKind::cpu) device_.name = cpu::describe_device(threads).name;
  threads_ = threads;
  engine_ = std::move(engine);
  pulling_ = std::move(pulling);
  massive_ = massive;
  parked_ = {};
  friction_.reset();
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
  // Bodies without a softening of their own were given the run's, and go on following it.
  const bool resoftens = wanted.own_softening && physics.gravity.softening != physics_.gravity.softening &&
                         ranks().any(std::ranges::count(constants_->softening, physics_.gravity.softening) > 0);
  if (!same_kind || resoftens || wanted.own_softening != method().own_softening) {
    Bodies now = bodies();
    if (resoftens) std::ranges::replace(now.softening, physics_.gravity.softening, physics.gravity.softening);
    if (physics.gravity.has_gas()) check_gas(now);
    std::shared_ptr<const Bodies> constants = physics_.gravity.has_gas() || resoftens ? constants_of(now) : constants_;
    rebuild(now, pulling_of(constants, physics.gravity), wanted, device_, threads_, frame_);
    constants_ = std::move(constants);
  } else if (wanted != method()) {
    accelerations_current_ = false;
    engine().use(wanted);
  }
  if (physics.integrator != physics_.integrator || physics.merging != physics_.merging) {
    earlier_warning_.clear();
    if (engine_) engine_->stepper().reset();
  }
  if (physics.gravity != physics_.gravity) {
    accelerations_current_ = false;
    friction_.reset();
  }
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
  friction_.reset();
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
  Checkpoint checkpoint{.constants = present_constants(), .time = time_, .run = saved(), .ledger = ledger_};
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
  const bool same_softening =
      constants_->softening.empty() || checkpoint.run.physics.gravity.softening == physics_.gravity.softening;
  if (checkpoint.constants == constants_ && same_softening && !elsewhere &&
      checkpoint.gas.empty() != physics_.gravity.has_gas()) {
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
  id_ = checkpoint.run.id;
  ledger_ = checkpoint.ledger;
  loss_rate_.reset();
}

Diagnostics Simulation::diagnostics(const std::stop_token& stop) {
  const Gravity& gravity = physics_.gravity;
  const FieldRequest now = request(Quantity::potential, stop);
  const bool on_host = !gravity.has_gas() && !gravity.is_periodic() &&
                       (tracers_keep_energy(*pulling_, gravity) || physics_.steps_on_host());
  Diagnostics sums = on_host ? sum_on_host(pulling_bodies(), gravity) : engine().diagnostics(now);
  if (gravity.has_gas()) sums = sums + sum_gas(engine().store(), now);
  sums.work =
      ledger_.work + frame_of_fields(gravity).value_or(TurningFrame()).work_for(sums.angular_momentum, sums.momentum);
  sums.tracer_work += ledger_.tracer_work;
  if (!gravity.expands()) return sums;
  sums.kinetic_energy *= time_;
  sums.potential_energy /= time_;
  sums.scale_factor = time_;
  sums.expansion_loss = ledger_.expansion_loss;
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
