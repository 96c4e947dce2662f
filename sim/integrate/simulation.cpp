#include "sim/integrate/simulation.hpp"

#include <algorithm>
#include <bit>

#include "common/errors.hpp"
#include "sim/compute/cpu/cpu_context.hpp"
#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "sim/integrate/host_diagnostics.hpp"
#include "sim/integrate/hybrid/hybrid_steps.hpp"
#include "sim/integrate/steppers.hpp"
#include "sim/integrate/suitability.hpp"
#include "sim/modules/all_settings.hpp"
#include "sim/modules/gravity/gravity.hpp"
#include "sim/ranks/domains.hpp"

namespace virial {
namespace {

ReferenceFrame frame_for(const Bodies& bodies, const Physics& physics, const Modules& used) {
  std::optional<ReferenceFrame> frame;
  for (auto module = used.rbegin(); module != used.rend() && !frame; ++module)
    frame = (*module)->frame_for(bodies, physics);
  return frame ? *frame : fit_frame(bodies);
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
  for (const SettingDescription* setting : all_settings()) {
    if (const SettingValue value = setting->read(physics); std::holds_alternative<double>(value))
      mix({std::get<double>(value)});
  }
  return (hash >> 12U) | 1U;
}

/// Of device memory for a body, beyond a plain run's.
std::size_t further_bytes(const Bodies& bodies, const ForceMethod& method, Integrator integrator, const Modules& used) {
  std::size_t words = 0;
  for (const HostColumn& column : bodies.columns) words += is_on_device(column, bodies) ? column.about.words() : 0;
  for (const ColumnDescription& about : columns_of(used))
    words += find_column(bodies.columns, about.dataset) == nullptr ? about.words() : 0;
  std::size_t bytes = 2 * sizeof(unsigned) * words + stepper_bytes(integrator);
  for (const auto& module : used) bytes += module->working_bytes(bodies, method);
  return bytes;
}

bool memory_holds(const Modules& used, const Physics& before, const Physics& after) {
  return std::ranges::all_of(used, [&](const auto& module) { return module->memory_holds(before, after); });
}

}  // namespace

Simulation::Simulation(const Bodies& bodies, const Physics& physics, const Device& device, int threads,
                       const std::optional<SavedRun>& saved)
    : modules_(standard_modules()),
      constants_(std::make_shared<Bodies>(constants_of(bodies))),
      sources_(sources_of(constants_, physics.gravity)),
      massive_(global_count_massive(*sources_)),
      physics_(physics),
      threads_(threads),
      frame_(saved ? saved->frame : frame_for(bodies, physics, used())),
      time_(bodies.time),
      time_remainder_(saved ? saved->time_remainder : 0),
      steps_(saved ? saved->steps : 0),
      id_(saved ? saved->id : id_of(bodies, physics)) {
  check_for(physics, device, massive_);
  if (size() == 0) throw Error("there are no bodies to simulate");
  for (const auto& module : used()) module->check_bodies(bodies, physics);
  rebuild(bodies, sources_, {physics, modules_, device, threads, frame_});
  const auto is_settled = [&](const auto& module) { return module->is_settled(bodies, frame_); };
  if (!(saved && memory_holds(used(), saved->physics, physics) && std::ranges::all_of(used(), is_settled))) settle();
  if (ranks().are_several()) share_out(saved);
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

Modules Simulation::used() const { return used_by(physics_, modules_); }

void Simulation::check_for(const Physics& physics, const Device& device, std::size_t massive) const {
  validate_for(physics, device, massive, modules_, ranks(), size());
}

void Simulation::settle() {
  if (std::ranges::none_of(used(), &Module::has_memory)) return;
  prepare_stepping();
  engine().settle(request(Quantity::acceleration, {}));
}

void Simulation::share_out(const std::optional<SavedRun>& saved) {
  if (ranks().all_reduce_or(device_.is_gpu) && ranks().all_reduce_or(!device_.is_gpu))
    throw Error("some ranks have a GPU and some have none; give all one kind of --device");
  if (saved && saved->splitters.size() == 2 * std::size_t{ranks().count - 1}) {
    decomposition_.splitters = saved->splitters;
    return;
  }
  engine().sort_rows_now(request(Quantity::acceleration, {}));
  decomposition_.splitters = balance(store(), frame_, store().size());
  Migrants(store(), decomposition_.splitters, frame_).send_home();
}

void Simulation::rebuild(const Bodies& state, std::shared_ptr<const Bodies> sources, const Setup& setup) {
  // Neither what is parked nor `sources` follows a domain from rank to rank.
  if (setup.device.id == device_.id && !state.is_domain()) leave_device();
  const Modules modules = used_by(setup.physics, setup.modules);
  const std::size_t massive = global_count_massive(*sources);
  const ForceMethod resolved = resolve(setup.physics.gravity.method, setup.device, state, massive);
  require_room(setup.device, state.size(), further_bytes(state, resolved, setup.physics.integrator, modules));
  std::optional<Bodies> lighter;
  if (!state.is_domain() && state.mass != sources->mass) lighter.emplace(state).mass = sources->mass;
  auto engine = std::make_unique<Engine>(make_context(setup.device, setup.threads), lighter ? *lighter : state,
                                         resolved, terms_of(modules), columns_of(modules));
  for (const auto& module : modules) module->write_state(engine->store(), state, setup.frame);
  engine->store().commit();
  device_ = setup.device;
  if (device_.kind == DeviceKind::cpu) device_.name = cpu::describe_device(setup.threads).name;
  threads_ = setup.threads;
  engine_ = std::move(engine);
  sources_ = std::move(sources);
  massive_ = massive;
  parked_ = {};
}

void Simulation::leave_device() {
  if (!engine_) return;
  try {
    keep_warning();
    parked_ = read_state();
  } catch (const DeviceFailure&) {
    return;  // a lost device has nothing to give, and may still be replaced
  }
  engine_.reset();
}

Engine& Simulation::engine() {
  if (!engine_) {
    parked_.mass = sources_->mass;
    parked_.softening = constants_->softening;
    rebuild(parked_, sources_, {physics_, modules_, device_, threads_, frame_});
  }
  return *engine_;
}

ForceMethod Simulation::method() const { return resolve(physics_.gravity.method, device_, *constants_, massive_); }

void Simulation::adopt(const Bodies& all, const Setup& setup) {
  std::shared_ptr<const Bodies> constants = std::make_shared<Bodies>(constants_of(all));
  std::shared_ptr<const Bodies> sources = sources_of(constants, setup.physics.gravity);
  validate_for(setup.physics, device_, global_count_massive(*sources), setup.modules, ranks(), all.whole_size());
  for (const auto& module : used_by(setup.physics, setup.modules)) module->check_bodies(all, setup.physics);
  rebuild(all, std::move(sources), setup);
  constants_ = std::move(constants);
  physics_ = setup.physics;
  modules_ = setup.modules;
  frame_ = setup.frame;
  settle();
}

void Simulation::set_physics(const Physics& physics) {
  const bool is_new_method = physics.integrator != physics_.integrator;
  if (used_by(physics, modules_) != used() || changes_sources(*constants_, physics_.gravity, physics.gravity)) {
    Bodies now = bodies();
    adapt_sources(now, physics_.gravity, physics.gravity);
    adopt(now, {physics, modules_, device_, threads_, frame_});
  } else {
    check_for(physics, device_, massive_);
    const ForceMethod wanted = resolve(physics.gravity.method, device_, *constants_, massive_);
    Physics but_for_step = physics;
    but_for_step.dt = physics_.dt;
    if (but_for_step != physics_) {
      keep_warning();
      if (wanted != method()) engine().use(wanted);
      if (engine_) engine_->stepping() = {};
      if (engine_ && physics.gravity != physics_.gravity) engine_->outdate_accelerations();
    }
    if (!memory_holds(used(), std::exchange(physics_, physics), physics)) settle();
  }
  if (is_new_method) warnings_.erase("");
}

void Simulation::attach(std::shared_ptr<const Module> module) {
  Modules more = modules_;
  more.insert(more.end() - 1, std::move(module));
  use(more);
}

void Simulation::detach_all() { use(standard_modules()); }

void Simulation::use(const Modules& modules) {
  validate_for(physics_, device_, massive_, modules, ranks(), size());
  const Bodies now = bodies();
  for (const auto& module : used_by(physics_, modules)) module->check_bodies(now, physics_);
  rebuild(now, sources_, {physics_, modules, device_, threads_, frame_});
  modules_ = modules;
}

void Simulation::move_to(const Device& device, int threads) {
  check_for(physics_, device, massive_);
  require_room(device, size());
  rebuild(bodies(), sources_, {physics_, modules_, device, threads, frame_});
}

void Simulation::replace(Bodies all) {
  if (all.size() == 0) throw Error("the last body cannot be removed");
  all.time = time_;
  for (const auto& module : used()) module->admit(all, physics_);
  adopt(all, {physics_, modules_, device_, threads_, frame_for(all, physics_, used())});
}

void Simulation::add(const Bodies& newcomers) {
  require_room(device_, size() + newcomers.size());
  Bodies all = bodies();
  append(all, newcomers, all.lineage_of(size() - 1).origin + 1);
  const std::size_t massive = global_count_massive(all);
  const ForceMethod wanted = resolve(physics_.gravity.method, device_, all, massive);
  // Only bodies that are no more than their masses and motion can join those on the device.
  if (wanted.own_softening || sources_ != constants_ || !all.columns.empty() ||
      !std::ranges::all_of(used(), &Module::works_on_host))
    return replace(std::move(all));
  check_for(physics_, device_, massive);
  for (const auto& module : used()) module->admit(all, physics_);
  std::shared_ptr<const Bodies> constants = std::make_shared<Bodies>(constants_of(all));
  keep_warning();
  engine().add(newcomers, wanted);
  massive_ = massive;
  sources_ = constants_ = std::move(constants);
  frame_ = frame_for(all, physics_, used());
}

Bodies Simulation::read_state() {
  if (!engine_) return parked_;
  Bodies state{.time = time_,
               .position = engine_->transfer().read(Vectors::positions),
               .velocity = engine_->transfer().read(Vectors::velocities),
               .columns = engine_->store().read_host_columns()};
  for (const auto& module : used()) module->read_state(engine_->store(), *constants_, frame_, state);
  return state;
}

Checkpoint Simulation::checkpoint() {
  return {.constants = present_constants(), .bodies = read_state(), .run = saved(), .ledger = ledger_};
}

void Simulation::restore(const Checkpoint& checkpoint, const std::optional<Device>& elsewhere) {
  const SavedRun& run = checkpoint.run;
  std::shared_ptr<const Bodies> sources = sources_of(checkpoint.constants, run.physics.gravity);
  Bodies state = checkpoint.bodies;
  state.mass = sources->mass;
  state.softening = checkpoint.constants->softening;
  if (checkpoint.constants == constants_ && !elsewhere && used_by(run.physics, modules_) == used() &&
      !changes_sources(*constants_, physics_.gravity, run.physics.gravity)) {
    set_physics(run.physics);
    engine().set_state(state);
    for (const auto& module : used()) module->write_state(store(), state, run.frame);
    for (const HostColumn& column : state.columns) store().write(column);
    static_cast<void>(engine().commit());  // it was finite when it was taken
  } else {
    rebuild(state, std::move(sources), {run.physics, modules_, elsewhere.value_or(device_), threads_, run.frame});
    constants_ = checkpoint.constants;
    physics_ = run.physics;
  }
  frame_ = run.frame;
  time_ = state.time;
  time_remainder_ = run.time_remainder;
  steps_ = run.steps;
  id_ = run.id;
  ledger_ = checkpoint.ledger;
}

Diagnostics Simulation::diagnostics(const std::stop_token& stop) {
  const Gravity& gravity = physics_.gravity;
  const Modules modules = used();
  const FieldRequest now = request(Quantity::potential, stop);
  const bool on_host = std::ranges::all_of(modules, &Module::works_on_host) &&
                       (tracers_keep_energy(*sources_, gravity) || physics_.steps_on_host());
  Diagnostics sums = on_host                                     ? sum_on_host(sources_bodies(), gravity)
                     : physics_.integrator == Integrator::hybrid ? sum_with_close_pairs(engine(), sources_bodies(), now)
                                                                 : engine().diagnostics(now);
  for (const auto& module : modules) module->add_sums({engine(), physics_, *constants_, *sources_}, now, sums);
  sums.work += ledger_.work;
  sums.tracer_work += ledger_.tracer_work;
  sums.expansion_loss = ledger_.expansion_loss;
  return sums;
}

Field Simulation::field() {
  engine().update_accelerations(request(Quantity::acceleration, {}));
  engine().evaluate(request(Quantity::potential, {}));
  Field field = engine().read_field();
  for (const auto& module : used())
    module->add_accelerations({engine(), physics_, *constants_, *sources_}, request(Quantity::acceleration, {}),
                              field.acceleration);
  return field;
}

std::vector<Motion> Simulation::accelerated_motion_of(std::span<const std::uint32_t> bodies,
                                                      const std::stop_token& stop) {
  engine().update_accelerations(request(Quantity::acceleration, stop));
  return engine().read_motion(bodies, true);
}

std::vector<Motion> Simulation::motion_of(std::span<const std::uint32_t> bodies) {
  return engine().read_motion(bodies, false);
}

void Simulation::write_vertices(float* vertices) {
  engine().transfer().write_floats(vertices, Vectors::positions, frame_.origin, frame_.length);
}

void Simulation::write_velocities(float* vectors, double unit) {
  engine().transfer().write_floats(vectors, Vectors::velocities, frame_.velocity, unit);
}

std::size_t Simulation::own_size() { return engine().store().size(); }

Context& Simulation::context() { return engine().context(); }

Store& Simulation::store() { return engine().store(); }

std::size_t Simulation::bytes_in_use() const { return engine_ ? engine_->context().bytes_in_use() : 0; }

std::shared_ptr<const Bodies> Simulation::present_constants() {
  if (!ranks().are_several()) return constants_;
  return std::make_shared<Bodies>(read_constants(engine().store(), engine().transfer(), *constants_));
}

Bodies Simulation::sources_bodies() {
  Bodies all = bodies();
  if (sources_ != constants_) all.mass = sources_->mass;
  return all;
}

Bodies Simulation::bodies() { return with_state(*present_constants(), read_state()); }

}  // namespace virial
