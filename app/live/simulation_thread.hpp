#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "app/live/live_run.hpp"

namespace virial::app {

inline constexpr double kToday = 1 - 1e-9;  ///< as a scale factor, at which an expanding box pauses

/// Runs a LiveRun on a thread of its own. No call here waits for a step.
///
/// The run is paced by the frames: it takes at most its steps per frame for each buffer that it is lent, or a few times
/// that where frames are too slow to keep up with the scene's clock.
class SimulationThread {
 public:
  static constexpr std::size_t kUsualTimelineBytes = 2'000'000'000;

  /// Loads the run, and throws if that fails. Later failures show in the status, and leave the run as it was.
  explicit SimulationThread(const RunSpec& spec, bool paused = false, std::size_t timeline_bytes = kUsualTimelineBytes);
  ~SimulationThread();

  /// As LiveRun::change. The latest spec wins.
  void submit(const RunSpec& spec);
  void reset();
  void set_paused(bool paused);
  void step_once();
  void throw_in(const Component& part);
  void edit(const BodyEdit& change);
  void resample(std::size_t count);
  void set_edits(const std::vector<Event>& edits);
  /// Goes to a moment of the scene's clock as fast as it can, and is then paused or not. The latest wins.
  void seek(double seconds, bool paused = true);
  /// The scene's clock runs at so many times the wall's, as far as the device can.
  void set_speed(double speed);
  /// A file is named when its turn comes, so that those before it have taken their names.
  using NameFile = std::function<std::filesystem::path()>;
  void save_snapshot(const NameFile& name);
  void save_take(const NameFile& name, const Staging& staging);
  /// Runs on the thread after all earlier commands and before any later one, also at quitting. It returns the file that
  /// it wrote, if any.
  using Errand = std::function<std::filesystem::path(LiveRun&)>;
  void post(Errand errand);
  void dismiss_error();
  /// In lockstep, frames are exactly the steps per frame apart, however long that takes.
  void set_lockstep(bool lockstep);
  /// Plots over the picture get more of the time.
  void set_shows_plots(bool shows_plots);
  /// The body that each Instant reads.
  void track(std::optional<std::uint32_t> body);
  void note(const ViewSample& sample, const SceneInfo* info) { run_.note(sample, info); }

  [[nodiscard]] RunStatus status() const;

  /// Offers memory for the next vertices. It is only written while `shown_bodies` is the run's.
  void lend(float* vertices, Extras extras, std::shared_ptr<const ShownBodies> shown_bodies,
            float* comparison_run_vertices = nullptr);
  /// Ends the loan if it has been filled.
  std::optional<Instant> collect();
  /// Ends the loan in any case.
  void revoke();

 private:
  enum class Task : std::uint8_t { none, change, rewind, errand, write_frame, checkpoint, measure, step };
  struct Loan {
    float* vertices;
    Extras extras;
    std::shared_ptr<const ShownBodies> shown_bodies;
    float* comparison_run_vertices;
    std::optional<Instant> filled;
  };
  /// Work beside the steps, which gets a small share of the time.
  struct Chore {
    Stopwatch since;
    double cost = 0;

    [[nodiscard]] bool due(double least_gap, double share) const {
      return since.seconds() > std::max(least_gap, cost / share);
    }
  };
  using Lock = std::unique_lock<std::mutex>;

  void command(const std::function<void()>& give);
  void act(const std::function<void(LiveRun&)>& action);
  void work(const std::stop_token& quit);
  [[nodiscard]] Task next_task() const;
  void perform(Task task, Lock& lock);
  void perform_or_recover(Task task, Lock& lock);
  /// `done` is the share of a step that is under way.
  void write_frame(Lock& lock, double done);
  void show_substep(Lock& lock, double done);
  [[nodiscard]] bool is_loan_ready() const;
  /// What the next frame is allowed, with a fraction.
  [[nodiscard]] double steps_for_frame() const;
  void take_step(Lock& lock, const std::stop_token& stop);
  void publish_status();

  // Only the thread touches these.
  LiveRun run_;
  Chore measuring_;
  Chore checkpointing_;
  Stopwatch since_frame_;
  Stopwatch since_rate_;
  int steps_since_rate_ = 0;
  bool shows_open_step_ = false;

  mutable std::mutex mutex_;  // guards the rest, and is never held across long work
  std::condition_variable_any wake_;
  RunStatus status_;
  std::optional<RunSpec> submitted_;
  bool restart_ = false;
  std::optional<double> wanted_moment_;
  std::deque<Errand> errands_;  // all older than the three above
  int single_steps_ = 0;
  bool lockstep_ = false;
  bool shows_plots_ = false;
  std::optional<std::uint32_t> tracked_;
  std::optional<Loan> loan_;
  bool writing_ = false;    // the loan, which revoke() waits for
  bool frame_owed_ = true;  // what the GL side shows is outdated
  int steps_since_frame_ = 0;
  Stopwatch since_loan_;
  int frames_per_loan_ = 1;
  double speed_ = 1;
  double step_in_hand_ = 0;  // the fraction that the last frame left over
  Task running_ = Task::none;
  std::stop_source interrupt_;

  std::jthread thread_;
};

}  // namespace virial::app
