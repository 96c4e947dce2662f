#include "app/live/simulation_thread.hpp"

#include "app/start/tell_user.hpp"
#include "common/errors.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {

SimulationThread::SimulationThread(const RunSpec& spec, bool paused, std::size_t timeline_bytes)
    : run_(spec, timeline_bytes) {
  status_.paused = paused;
  publish_status();
  thread_ = std::jthread([this](const std::stop_token& quit) { work(quit); });
}

SimulationThread::~SimulationThread() {
  thread_.request_stop();
  const Lock lock(mutex_);
  interrupt_.request_stop();
}

void SimulationThread::command(const std::function<void()>& give) {
  const Lock lock(mutex_);
  give();
  status_.changing = status_.changing || submitted_ || restart_ || wanted_moment_ || !errands_.empty();
  status_.error.clear();
  wake_.notify_all();
}

void SimulationThread::submit(const RunSpec& spec) {
  command([&] {
    // Dragging the step size must not starve the run, so a step is only given up when its forces are outdated,
    // or when it is an adaptive or hybrid one, which takes the longer the larger it is.
    const bool same_forces = !needs_new_bodies(spec, status_.spec) && spec.device == status_.spec.device &&
                             spec.physics.over(status_.scene_physics).gravity == status_.physics.gravity;
    if (!same_forces || status_.physics.integrator == Integrator::adaptive ||
        status_.physics.integrator == Integrator::hybrid)
      interrupt_.request_stop();
    submitted_ = spec;
  });
}

void SimulationThread::reset() {
  command([&] {
    interrupt_.request_stop();
    restart_ = true;
    status_.sought = wanted_moment_ = std::nullopt;
  });
}

void SimulationThread::set_paused(bool paused) {
  command([&] {
    if (paused && running_ == Task::step) interrupt_.request_stop();
    status_.paused = paused;
    status_.sought.reset();
    single_steps_ = 0;
  });
}

void SimulationThread::step_once() {
  command([&] {
    status_.paused = true;
    ++single_steps_;
  });
}

void SimulationThread::post(Errand errand) {
  command([&] {
    interrupt_.request_stop();
    if (submitted_ || restart_ || wanted_moment_) {
      errands_.emplace_back([spec = std::exchange(submitted_, {}), restart = std::exchange(restart_, false),
                             moment = std::exchange(wanted_moment_, {})](LiveRun& run) {
        if (spec || restart) run.change(spec.value_or(run.state().spec), restart);
        if (moment) run.approach(*moment);
        return std::filesystem::path();
      });
    }
    errands_.push_back(std::move(errand));
  });
}

void SimulationThread::act(const std::function<void(LiveRun&)>& action) {
  post([action](LiveRun& run) {
    action(run);
    return std::filesystem::path();
  });
}

void SimulationThread::throw_in(const Component& part) {
  act([part](LiveRun& run) { run.throw_in(part); });
}

void SimulationThread::edit(const BodyEdit& change) {
  act([change](LiveRun& run) { run.edit(change); });
}

void SimulationThread::resample(std::size_t count) {
  act([count](LiveRun& run) { run.resample(count); });
}

void SimulationThread::set_edits(const std::vector<Event>& edits) {
  act([edits](LiveRun& run) { run.set_edits(edits); });
}

void SimulationThread::seek(double seconds, bool paused) {
  command([&] {
    if (seconds < status_.progress.seconds) interrupt_.request_stop();
    status_.paused = paused;
    single_steps_ = 0;
    status_.sought = wanted_moment_ = seconds;
  });
}

void SimulationThread::set_speed(double speed) {
  const Lock lock(mutex_);
  speed_ = speed;
}

void SimulationThread::save_snapshot(const NameFile& name) {
  post([name](LiveRun& run) {
    std::filesystem::path path = name();
    run.save(path);
    return path;
  });
}

void SimulationThread::save_take(const NameFile& name, const Staging& staging) {
  post([name, staging](LiveRun& run) {
    std::filesystem::path path = name();
    write_scene_file(path, run.take(staging));
    return path;
  });
}

void SimulationThread::dismiss_error() {
  command([] {});
}

void SimulationThread::set_lockstep(bool lockstep) {
  const Lock lock(mutex_);
  lockstep_ = lockstep;
  wake_.notify_all();
}

void SimulationThread::set_shows_plots(bool shows_plots) {
  const Lock lock(mutex_);
  shows_plots_ = shows_plots;
}

void SimulationThread::track(std::optional<std::uint32_t> body) {
  const Lock lock(mutex_);
  tracked_ = body;
  frame_owed_ = frame_owed_ || status_.paused;
  wake_.notify_all();
}

RunStatus SimulationThread::status() const {
  const Lock lock(mutex_);
  return status_;
}

void SimulationThread::lend(float* vertices, Extras extras, std::shared_ptr<const ShownBodies> shown_bodies,
                            float* comparison_run_vertices) {
  const Lock lock(mutex_);
  frames_per_loan_ = static_cast<int>(std::clamp(kFramesPerSecond * since_loan_.seconds() + 0.2, 1.0, 3.0));
  since_loan_.lap();
  loan_ = Loan{vertices, extras, std::move(shown_bodies), comparison_run_vertices, std::nullopt};
  wake_.notify_all();
}

std::optional<Instant> SimulationThread::collect() {
  const Lock lock(mutex_);
  std::optional<Instant> instant = loan_ ? std::move(loan_->filled) : std::nullopt;
  if (instant) loan_.reset();
  return instant;
}

void SimulationThread::revoke() {
  Lock lock(mutex_);
  wake_.wait(lock, [this] { return !writing_; });
  loan_.reset();
  frame_owed_ = true;
}

SimulationThread::Task SimulationThread::next_task() const {
  if (!errands_.empty()) return Task::errand;
  if (submitted_ || restart_) return Task::change;
  if (wanted_moment_) return Task::rewind;

  const bool is_resting = status_.paused && !status_.sought;
  const bool frame_complete = !status_.sought && !status_.paused && steps_since_frame_ + 1 > steps_for_frame();
  const bool show_progress =
      is_resting || ((!lockstep_ || status_.sought) && since_frame_.seconds() > 1 / kFramesPerSecond);
  if (is_loan_ready() && (frame_owed_ || frame_complete || (steps_since_frame_ > 0 && show_progress)))
    return Task::write_frame;
  if (frame_owed_) return Task::none;

  const bool resting = is_resting && single_steps_ == 0;
  const double plot_gap = status_.physics.relativity ? 0.01 : 0.08;  // a wave needs many points
  if (!run_.measured() &&
      (!run_.has_baseline() || resting || (shows_plots_ ? measuring_.due(plot_gap, 0.2) : measuring_.due(0.25, 0.025))))
    return Task::measure;
  if (!run_.checkpointed() && (status_.steps == 0 || checkpointing_.due(0.4, 0.02))) return Task::checkpoint;
  return (is_resting ? single_steps_ > 0 : !frame_complete) ? Task::step : Task::none;
}

void SimulationThread::work(const std::stop_token& quit) {
  Lock lock(mutex_);
  while (wake_.wait(lock, quit, [this] { return (running_ = next_task()) != Task::none; })) {
    const Task task = running_;
    if (quit.stop_requested() && task != Task::errand) break;  // files that were asked for are still written
    interrupt_ = {};
    std::string failure;
    try {
      perform_or_recover(task, lock);
    } catch (const Cancelled&) {
      // The command that cancelled the task is up next.
    } catch (const std::exception& error) {
      failure = message_for(error);
    }
    if (!lock.owns_lock()) lock.lock();
    if (!failure.empty()) {
      if (quit.stop_requested()) tell_user(failure);
      status_.error = failure;
      if (task > Task::errand) status_.paused = true;
      status_.sought.reset();
      single_steps_ = 0;
    }
    running_ = Task::none;
    writing_ = false;
    if (std::exchange(shows_open_step_, false)) frame_owed_ = true;  // that step was given up
    publish_status();
    wake_.notify_all();
  }
  running_ = Task::none;
}

void SimulationThread::perform_or_recover(Task task, Lock& lock) {
  try {
    perform(task, lock);
  } catch (const DeviceFailure& failure) {
    if (task <= Task::errand) throw;  // what was asked for failed, and the run is as it was
    const std::string outcome = run_.recover(failure);
    lock.lock();
    status_.error = outcome;
  }
}

// A task is struck off before it starts, so one that fails is not tried for ever.
void SimulationThread::perform(Task task, Lock& lock) {
  const std::stop_token stop = interrupt_.get_token();
  if (task == Task::change) {
    const RunSpec spec = std::exchange(submitted_, std::nullopt).value_or(status_.spec);
    const bool restart = std::exchange(restart_, false);
    lock.unlock();
    run_.change(spec, restart);
  } else if (task == Task::rewind) {
    const double moment = std::exchange(wanted_moment_, std::nullopt).value_or(0);
    frame_owed_ = true;
    lock.unlock();
    run_.approach(moment);
  } else if (task == Task::errand) {
    const auto errand = std::move(errands_.front());
    errands_.pop_front();
    frame_owed_ = frame_owed_ || status_.paused;
    lock.unlock();
    const std::filesystem::path written = errand(run_);
    lock.lock();
    if (!written.empty()) status_.saved = written;
  } else if (task == Task::write_frame) {
    frame_owed_ = false;
    const double left = steps_for_frame() - std::exchange(steps_since_frame_, 0);
    if (!status_.paused) step_in_hand_ = left > 1e-6 && left < 1 ? left - 1e-9 : 0;
    write_frame(lock, 0);
  } else if (task == Task::step) {
    take_step(lock, stop);
  } else {
    lock.unlock();
    Chore& chore = task == Task::measure ? measuring_ : checkpointing_;
    const Stopwatch cost;
    task == Task::measure ? run_.measure(stop) : run_.keep_checkpoint();
    chore = {.cost = cost.seconds()};
  }
}

double SimulationThread::steps_for_frame() const {
  return step_in_hand_ + speed_ * status_.progress.steps_per_frame * (lockstep_ ? 1 : frames_per_loan_) + 1e-9;
}

void SimulationThread::take_step(Lock& lock, const std::stop_token& stop) {
  lock.unlock();
  const Stopwatch cost;
  run_.step(stop, [&](double done, double /*next*/) { show_substep(lock, done); });
  ++steps_since_rate_;
  lock.lock();
  status_.step_seconds = std::lerp(status_.step_seconds, cost.seconds(), status_.steps < 2 ? 1 : 0.1);
  shows_open_step_ = false;
  ++steps_since_frame_;
  single_steps_ = std::max(0, single_steps_ - 1);
  if (!run_.has_ended() && !(status_.physics.gravity.expands() && status_.time < kToday && run_.time() >= kToday))
    return;
  status_.paused = true;
  status_.sought.reset();
}

void SimulationThread::write_frame(Lock& lock, double done) {
  if (!loan_) return;
  Loan& loan = *loan_;
  const std::optional<std::uint32_t> tracked = tracked_;
  since_frame_.lap();
  writing_ = true;
  lock.unlock();
  Instant instant = run_.capture(loan.vertices, loan.extras, tracked, done, loan.comparison_run_vertices);
  lock.lock();
  loan.filled = std::move(instant);
  writing_ = false;
}

// A block step may last many frames.
void SimulationThread::show_substep(Lock& lock, double done) {
  if (done == 0 || since_frame_.seconds() < 1 / kFramesPerSecond) return;
  lock.lock();
  if (run_.shown_bodies() != status_.shown_bodies) publish_status();  // an event at its start has changed them
  if (!lockstep_ && is_loan_ready()) {
    shows_open_step_ = true;
    write_frame(lock, done);
    wake_.notify_all();
  }
  lock.unlock();
}

bool SimulationThread::is_loan_ready() const {
  return loan_ && !loan_->filled && loan_->shown_bodies == status_.shown_bodies;
}

void SimulationThread::publish_status() {
  if (status_.paused || (since_rate_.seconds() > 0.5 && steps_since_rate_ > 0)) {
    status_.steps_per_second = std::exchange(steps_since_rate_, 0) / since_rate_.lap();
  }
  const RunStatus before = std::exchange(status_, run_.state(status_));
  if (before.shown_bodies != status_.shown_bodies) frame_owed_ = true;
  if (!wanted_moment_ && !submitted_ && errands_.empty() && status_.sought && run_.has_reached(*status_.sought))
    status_.sought.reset();
  status_.changing = submitted_ || restart_ || wanted_moment_ || !errands_.empty();
  ++status_.version;
}

}  // namespace virial::app
