#pragma once

#include <map>

#include "app/start/series.hpp"
#include "app/start/start_run.hpp"

namespace virial::app {

/// Puts the states of a series of snapshots into a run, in place of its steps. It holds two snapshots at a time.
class SeriesPlayer {
 public:
  explicit SeriesPlayer(const std::string& folder) : files_(list_snapshots({folder})) {}
  SeriesPlayer(const SeriesPlayer&) = delete;
  SeriesPlayer& operator=(const SeriesPlayer&) = delete;

  /// Of the first snapshot, with a step that plays the series in kSeriesSeconds.
  Start prepare(RunSpec spec);
  /// At a moment of the scene's clock.
  void show(Run& run, double seconds);

  /// A step on, in the run's direction.
  [[nodiscard]] double next_moment(const Run& run) const;
  [[nodiscard]] bool has_ended(const Run& run) const { return next_moment(run) == run.progress().seconds; }

 private:
  Bodies read(std::size_t file);
  /// Of the way through the series.
  double share_of(std::size_t file);
  void load_pair(std::size_t first);

  std::vector<std::filesystem::path> files_;
  Numbers numbers_ = Numbers::in_units;
  SeriesClock clock_;
  std::map<std::size_t, double> times_;  // of the files that have been read

  std::size_t first_ = 0;  // of the two
  Bodies earlier_;
  Bodies later_;
  std::optional<Interpolation> interpolation_;
  std::optional<Checkpoint> state_;
};

}  // namespace virial::app
