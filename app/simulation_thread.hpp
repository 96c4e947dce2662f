#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "app/appearance.hpp"
#include "sim/integrate/simulation.hpp"

namespace virial::app {

/// What the GL side builds its buffers for. A new one appears when the bodies or their device change.
struct Cast {
  std::shared_ptr<const Appearance> appearance;
  Device device;
};

struct RunStatus {
  RunSpec spec;  ///< in effect
  SceneInfo info;
  Physics physics;
  ForceMethod method;
  std::shared_ptr<const Cast> cast;
  double time = 0;
  std::uint64_t steps = 0;
  double steps_per_second = 0;
  std::optional<double> energy_error;
  bool paused = false;
  bool changing = false;  ///< a submitted spec or a reset is not yet in effect
  std::string error;      ///< the latest failure, until the user acts again

  [[nodiscard]] std::size_t bodies() const { return cast->appearance->lights.size(); }
  [[nodiscard]] int steps_per_frame() const { return spec.steps_per_frame.value_or(info.steps_per_frame); }
};

/// Runs a Simulation on a thread of its own. No call here waits for a step.
///
/// The run is paced by the frames: it takes at most steps_per_frame() steps for each buffer that it is lent.
class SimulationThread {
 public:
  /// Loads the run, and throws if that fails. Later failures show in the status, and leave the run as it was.
  explicit SimulationThread(const RunSpec& spec, bool paused = false);
  ~SimulationThread();

  /// A new source, count or seed starts afresh; all else carries the bodies over. The latest spec wins.
  void submit(const RunSpec& spec);
  void reset();
  void set_paused(bool paused);
  void step_once();
  /// In lockstep, frames are exactly steps_per_frame() steps apart, however long that takes.
  void set_lockstep(bool lockstep);

  [[nodiscard]] RunStatus status() const;

  /// Offers memory for the next positions. It is only written while `cast` is the run's.
  void lend(float* vertices, std::shared_ptr<const Cast> cast);
  /// Ends the loan if it has been filled, and gives the step whose positions it holds.
  std::optional<std::uint64_t> collect();
  /// Ends the loan in any case.
  void revoke();

 private:
  enum class Task : std::uint8_t { none, change, write_frame, step, measure_energy };
  struct Loan {
    float* vertices;
    std::shared_ptr<const Cast> cast;
    std::optional<std::uint64_t> filled_at_step;
  };
  using Lock = std::unique_lock<std::mutex>;

  void work(const std::stop_token& quit);
  [[nodiscard]] Task next_task() const;
  void perform(Task task, Lock& lock);
  void change(const RunSpec& spec, bool restart);
  void load(const RunSpec& spec);
  void measure_energy(const std::stop_token& stop);
  void publish_status();

  // Only the thread touches these.
  std::optional<Simulation> simulation_;
  RunStatus draft_;
  std::optional<Diagnostics> baseline_;
  bool energy_current_ = false;
  double energy_cost_ = 0;  // seconds
  Stopwatch since_energy_;
  Stopwatch since_frame_;
  Stopwatch since_rate_;
  int steps_since_rate_ = 0;

  mutable std::mutex mutex_;  // guards the rest, and is never held across long work
  std::condition_variable_any wake_;
  RunStatus status_;
  std::optional<RunSpec> submitted_;
  bool restart_ = false;
  int single_steps_ = 0;
  bool lockstep_ = false;
  std::optional<Loan> loan_;
  bool frame_owed_ = true;  // the GL side has nothing to show
  int steps_since_frame_ = 0;
  Task running_ = Task::none;
  std::stop_source interrupt_;

  std::jthread thread_;
};

}  // namespace virial::app
