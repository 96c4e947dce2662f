#pragma once

#include <mutex>

#include "app/live/series_player.hpp"
#include "app/live/timeline.hpp"
#include "app/start/start_run.hpp"
#include "app/view/comparison_run.hpp"
#include "app/view/instant.hpp"
#include "common/errors.hpp"

namespace virial::app {

/// What the GL side builds its buffers for. A new one appears when the bodies or their device change.
struct ShownBodies {
  std::shared_ptr<const Appearance> appearance;
  Device device;
  std::shared_ptr<const Appearance> comparison_run;  ///< of a comparison
};

/// All that the panels show of a live run.
struct RunStatus : LiveState {
  std::shared_ptr<const SceneInfo> info;  ///< a new one for each start
  std::shared_ptr<const ShownBodies> shown_bodies;
  std::shared_ptr<const Bodies> constants;
  Physics physics;
  ForceMethod method;
  Progress progress;
  double time = 0;
  std::uint64_t steps = 0;
  std::optional<double> energy_error;
  std::vector<Event> edits;  ///< the user's changes to the bodies, also those that a rewind has left ahead
  bool is_series = false;
  std::shared_ptr<const std::vector<TimelineMark>> marks;
  std::size_t timeline_bytes = 0;

  // The SimulationThread's.
  double steps_per_second = 0;
  double step_seconds = 0;       ///< what one takes
  std::optional<double> sought;  ///< where on the scene's clock it is hurrying to
  bool paused = false;
  bool changing = false;        ///< a command is not yet in effect
  std::string error;            ///< the latest failure, until the user acts again
  std::filesystem::path saved;  ///< the latest file that was written
  std::uint64_t version = 0;    ///< grows with every task

  [[nodiscard]] std::size_t bodies() const { return appearance->count(); }
};

/// A run that a user changes, rewinds and measures. If a call throws, the run is as it was.
/// One thread makes all calls but note().
class LiveRun {
 public:
  LiveRun(const RunSpec& spec, std::size_t timeline_budget);

  /// A new source, count, seed or encounter starts afresh; all else carries the bodies over. A new built-in scene
  /// without a count gets one that runs smoothly.
  void change(RunSpec spec, bool restart);
  /// A black hole among many bodies brings block steps with it.
  void throw_in(const Component& part);
  void edit(const BodyEdit& change);
  /// Thins or splits the bodies where they are.
  void resample(std::size_t count);
  void step(const std::stop_token& stop, const SubstepWatcher& watcher = {});
  /// In place of the user's changes to the bodies. It goes back as far as they differ.
  void set_edits(std::vector<Event> edits);
  /// Goes to the last checkpoint before a moment of the scene's clock, unless the present is nearer. A series gets
  /// there at once.
  void approach(double seconds);
  [[nodiscard]] bool has_reached(double seconds) const;
  [[nodiscard]] bool has_ended() const { return series_ && series_->has_ended(run_); }
  /// Going on from there forgets the later checkpoints, and meets the user's edits again.
  void rewind(std::uint64_t mark);
  /// Goes on with the best device that has not failed: from the present state if that can still be read, else from the
  /// last checkpoint, else from the start. Returns what to tell the user.
  std::string recover(const DeviceFailure& failure);
  void measure(const std::stop_token& stop);
  /// Making room for it never costs the mark `spared`.
  void keep_checkpoint(std::uint64_t spared = 0);
  void save(const std::filesystem::path& path) { run_.save(path); }
  Instant capture(float* vertices, Extras extras, std::optional<std::uint32_t> tracked, double done = 0,
                  float* comparison_run_vertices = nullptr);

  Simulation& simulation() { return run_.simulation(); }
  [[nodiscard]] double time() const { return run_.simulation().time(); }
  [[nodiscard]] bool measured() const { return measured_; }
  [[nodiscard]] bool has_baseline() const { return live_.baseline.has_value(); }
  [[nodiscard]] bool checkpointed() const { return checkpointed_; }
  [[nodiscard]] std::shared_ptr<const ShownBodies> shown_bodies() const;
  /// `status` with all that is the run's brought up to date.
  [[nodiscard]] RunStatus state(RunStatus status = {}) const;

  /// From any thread. It is dropped unless `info` is the run's.
  void note(const ViewSample& sample, const SceneInfo* info);
  [[nodiscard]] Description take(std::optional<Staging> staging = {}) const;

 private:
  struct Loaded {
    Run run;
    LiveState live;
    std::optional<ComparisonRun> comparison_run;
    std::unique_ptr<SeriesPlayer> series;
  };

  LiveRun(Loaded loaded, std::size_t timeline_budget);
  /// `on_ready` is called before the device is used.
  static Loaded load(
      RunSpec spec, const std::function<void()>& on_ready = [] {});
  void start_over(RunSpec spec);
  void start_over_with_edits();
  void add_edit(const Event& event);
  void apply_edit(const Event& event);
  void apply_due_edits();
  void show_series(double seconds);
  void apply(const Event& event, bool scripted, const std::stop_token& stop = {});

  void update_marks();
  void go_on();
  void return_to(const Timeline::Entry& entry, const std::optional<Device>& elsewhere);
  void go_on_with(const Device& device);
  void replace_run(Loaded loaded);
  void follow_bodies(bool changed);
  void open_journal(std::shared_ptr<Journal> journal, std::optional<std::size_t> visible);

  Run run_;
  LiveState live_;
  std::optional<ComparisonRun> comparison_run_;
  std::unique_ptr<SeriesPlayer> series_;
  std::vector<Event> edits_;
  Timeline timeline_;
  Observer observer_;
  mutable std::shared_ptr<const ShownBodies> shown_bodies_;  // the last that was handed out
  std::shared_ptr<const std::vector<TimelineMark>> marks_;
  std::optional<std::uint64_t> rewound_to_;
  std::vector<std::string> failed_devices_;
  bool measured_ = false;
  bool checkpointed_ = false;
  bool last_mark_is_now_ = false;

  mutable std::mutex journal_mutex_;  // guards the rest
  std::shared_ptr<Journal> journal_;
  std::optional<std::size_t> rewound_journal_size_;
  const SceneInfo* journal_owner_ = nullptr;
};

/// Whether both stem from one opening of one source, however they were changed since.
bool is_same_opening(const RunSpec& a, const RunSpec& b);
/// Whether a change from one to the other starts afresh.
bool needs_new_bodies(const RunSpec& a, const RunSpec& b);

}  // namespace virial::app
