#include "app/simulation_thread.hpp"

#include "app/start_run.hpp"
#include "sim/core/errors.hpp"
#include "sim/devices.hpp"

namespace virial::app {
namespace {

bool needs_new_bodies(const RunSpec& a, const RunSpec& b) {
  return a.source != b.source || a.bodies != b.bodies || a.seed != b.seed;
}

}  // namespace

SimulationThread::SimulationThread(const RunSpec& spec, bool paused) {
  load(spec);
  status_.paused = paused;
  publish_status();
  thread_ = std::jthread([this](const std::stop_token& quit) { work(quit); });
}

SimulationThread::~SimulationThread() {
  thread_.request_stop();
  const Lock lock(mutex_);
  interrupt_.request_stop();
}

void SimulationThread::submit(const RunSpec& spec) {
  const Lock lock(mutex_);
  // Dragging the step size must not starve the run, so a step is only given up when its forces are outdated.
  const bool same_forces = !needs_new_bodies(spec, status_.spec) && spec.device == status_.spec.device &&
                           spec.physics.over(status_.info.physics).gravity == status_.physics.gravity;
  if (!same_forces) interrupt_.request_stop();
  submitted_ = spec;
  status_.changing = true;
  status_.error.clear();
  wake_.notify_all();
}

void SimulationThread::reset() {
  const Lock lock(mutex_);
  interrupt_.request_stop();
  restart_ = status_.changing = true;
  status_.error.clear();
  wake_.notify_all();
}

void SimulationThread::set_paused(bool paused) {
  const Lock lock(mutex_);
  if (paused && running_ == Task::step) interrupt_.request_stop();
  status_.paused = paused;
  single_steps_ = 0;
  status_.error.clear();
  wake_.notify_all();
}

void SimulationThread::step_once() {
  const Lock lock(mutex_);
  status_.paused = true;
  ++single_steps_;
  status_.error.clear();
  wake_.notify_all();
}

void SimulationThread::set_lockstep(bool lockstep) {
  const Lock lock(mutex_);
  lockstep_ = lockstep;
  wake_.notify_all();
}

RunStatus SimulationThread::status() const {
  const Lock lock(mutex_);
  return status_;
}

void SimulationThread::lend(float* vertices, std::shared_ptr<const Cast> cast) {
  const Lock lock(mutex_);
  loan_ = Loan{vertices, std::move(cast), std::nullopt};
  wake_.notify_all();
}

std::optional<std::uint64_t> SimulationThread::collect() {
  const Lock lock(mutex_);
  const std::optional<std::uint64_t> step = loan_ ? loan_->filled_at_step : std::nullopt;
  if (step) loan_.reset();
  return step;
}

void SimulationThread::revoke() {
  Lock lock(mutex_);
  wake_.wait(lock, [this] { return running_ != Task::write_frame; });
  loan_.reset();
  frame_owed_ = true;
}

SimulationThread::Task SimulationThread::next_task() const {
  if (submitted_ || restart_) return Task::change;

  const bool frame_complete = steps_since_frame_ >= status_.steps_per_frame();
  const bool show_progress = status_.paused || (!lockstep_ && since_frame_.seconds() > 1.0 / 60);
  const bool loan_ready = loan_ && !loan_->filled_at_step && loan_->cast == status_.cast;
  if (loan_ready && (frame_owed_ || frame_complete || (steps_since_frame_ > 0 && show_progress)))
    return Task::write_frame;
  if (frame_owed_) return Task::none;

  // Energy costs a force pass, so it gets a tenth of the time at most.
  const bool energy_due = !baseline_ || (status_.paused && single_steps_ == 0) ||
                          since_energy_.seconds() > std::max(0.25, 10 * energy_cost_);
  if (!energy_current_ && energy_due) return Task::measure_energy;
  return (status_.paused ? single_steps_ > 0 : !frame_complete) ? Task::step : Task::none;
}

void SimulationThread::work(const std::stop_token& quit) {
  Lock lock(mutex_);
  while (wake_.wait(lock, quit, [this] { return (running_ = next_task()) != Task::none; }) && !quit.stop_requested()) {
    const Task task = running_;
    interrupt_ = {};
    std::string failure;
    try {
      perform(task, lock);
    } catch (const Cancelled&) {
      // The command that cancelled the task is up next.
    } catch (const std::exception& error) {
      failure = message_for(error);
    }
    if (!lock.owns_lock()) lock.lock();
    if (!failure.empty()) {
      status_.error = failure;
      if (task != Task::change) status_.paused = true;
      single_steps_ = 0;
    }
    running_ = Task::none;
    publish_status();
    wake_.notify_all();
  }
  running_ = Task::none;
}

// A task is struck off before it starts, so one that fails is not tried for ever.
void SimulationThread::perform(Task task, Lock& lock) {
  const std::stop_token stop = interrupt_.get_token();
  if (task == Task::change) {
    const RunSpec spec = std::exchange(submitted_, std::nullopt).value_or(status_.spec);
    const bool restart = std::exchange(restart_, false);
    lock.unlock();
    change(spec, restart);
  } else if (task == Task::write_frame) {
    float* vertices = loan_->vertices;
    frame_owed_ = false;
    steps_since_frame_ = 0;
    since_frame_.lap();
    lock.unlock();
    simulation_->write_vertices(vertices);
    lock.lock();
    loan_->filled_at_step = simulation_->steps();
  } else if (task == Task::step) {
    lock.unlock();
    simulation_->step(stop);
    energy_current_ = false;
    ++steps_since_rate_;
    lock.lock();
    ++steps_since_frame_;
    single_steps_ = std::max(0, single_steps_ - 1);
  } else {
    lock.unlock();
    measure_energy(stop);
  }
}

void SimulationThread::change(const RunSpec& spec, bool restart) {
  if (restart || needs_new_bodies(spec, draft_.spec)) return load(spec);

  if (spec.device != draft_.spec.device || spec.threads != draft_.spec.threads) {
    simulation_->move_to(choose_device(list_devices(), spec.device), spec.threads);
    draft_.cast = std::make_shared<Cast>(Cast{draft_.cast->appearance, simulation_->device()});
    draft_.spec.device = spec.device;
    draft_.spec.threads = spec.threads;
  }
  const Physics physics = spec.physics.over(draft_.info.physics);
  const bool new_gravity = physics.gravity != simulation_->physics().gravity;
  simulation_->set_physics(physics);
  draft_.spec = spec;
  if (new_gravity) {
    baseline_.reset();
    energy_current_ = false;
  }
}

void SimulationThread::load(const RunSpec& spec) {
  const Start start = prepare_run(spec);
  Simulation simulation = start.simulation(spec);
  auto cast = std::make_shared<Cast>(Cast{std::make_shared<Appearance>(start.scene, simulation.frame()), start.device});
  simulation_.emplace(std::move(simulation));
  draft_ = {.spec = spec, .info = start.scene.info, .cast = std::move(cast)};
  baseline_.reset();
  energy_current_ = false;
}

void SimulationThread::measure_energy(const std::stop_token& stop) {
  const Stopwatch cost;
  energy_current_ = true;
  try {
    const Diagnostics now = simulation_->diagnostics(stop);
    if (!baseline_) baseline_ = now;
    draft_.energy_error = energy_error(*baseline_, now);
  } catch (const Cancelled&) {
    energy_current_ = false;
    throw;
  }
  energy_cost_ = cost.seconds();
  since_energy_.lap();
}

void SimulationThread::publish_status() {
  if (status_.paused || (since_rate_.seconds() > 0.5 && steps_since_rate_ > 0)) {
    draft_.steps_per_second = std::exchange(steps_since_rate_, 0) / since_rate_.lap();
  }
  if (!baseline_) draft_.energy_error.reset();
  if (draft_.cast != status_.cast) frame_owed_ = true;
  draft_.physics = simulation_->physics();
  draft_.method = simulation_->method();
  draft_.time = simulation_->time();
  draft_.steps = simulation_->steps();
  draft_.paused = status_.paused;
  draft_.error = status_.error;
  draft_.changing = submitted_ || restart_;
  status_ = draft_;
}

}  // namespace virial::app
