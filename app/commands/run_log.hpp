#pragma once

#include "app/commands/commands.hpp"
#include "app/commands/log_file.hpp"
#include "sim/scene/run.hpp"

namespace virial::app {

/// Rings at the first step on or past each multiple of an interval from the start. Steps are never cut short for it.
class TimeAlarm {
 public:
  /// Throws UsageError unless the interval is positive.
  TimeAlarm(const Simulation& simulation, double interval);

  bool rings();

 private:
  const Simulation& simulation_;
  double start_;
  double interval_;
  std::optional<double> last_;
};

/// The tables of --log, --profiles and --tracks. With several ranks its calls are collective, and the first writes
/// them.
class RunLog {
 public:
  /// Throws for a part or a body that the run will never have.
  RunLog(Run& run, const CommandOptions& plan);

  /// At the start and after each step.
  void tend(bool is_last, const std::stop_token& stop);
  /// For a run that has ended well.
  void finish();

 private:
  void add_part(const Part& part, const Bodies& all, const std::stop_token& stop);
  void add_tracks();

  Run& run_;
  LogOptions options_;
  bool with_elements_;
  std::optional<TimeAlarm> alarm_;
  std::uint64_t steps_between_ = 1;
  double star_formation_rate_ = 0;  // of the whole run, at the latest entry
  std::optional<LogFile> summary_;
  std::optional<LogFile> profiles_;
  std::optional<LogFile> tracks_;
  std::weak_ptr<const Bodies> tracked_among_;
  std::vector<std::uint32_t> tracked_;
  Bodies tracked_bodies_;
  std::vector<std::uint32_t> primaries_;
};

}  // namespace virial::app
