#include "app/commands/batch_run.hpp"

#include <fmt/format.h>

#include "app/commands/keep_inputs.hpp"
#include "app/commands/progress_bar.hpp"
#include "app/commands/snapshot_series.hpp"
#include "common/errors.hpp"

namespace virial::app {
namespace {

EnergyWatch advance(Run& run, const CommandOptions& options, const std::stop_token& stop,
                    std::optional<Checkpoint>& checkpoint) {
  constexpr double kLeastGap = 30;  // seconds
  Stopwatch since_checkpoint;
  double gap = 0;
  const Simulation& simulation = run.simulation();
  const double start = simulation.time();
  SnapshotSeries series(options.output);
  if (options.every) series.start(run);
  EnergyWatch watch;
  for (ProgressBar progress;;) {
    watch.apply_due_events(run, stop);
    if (options.every && simulation.steps() % *options.every == 0) series.add(run, stop);
    if (simulation.time() == options.until || run.steps() == options.steps) return watch;
    throw_if_stopped(stop);
    if (!options.output.empty() && (!checkpoint || since_checkpoint.seconds() > gap)) {
      since_checkpoint.lap();
      checkpoint = run.checkpoint();
      gap = std::max(kLeastGap, 100 * since_checkpoint.lap());
    }
    if (options.until && (*options.until - simulation.time()) * simulation.physics().dt < 0) {
      throw Error(
          fmt::format("the scene turns time away from {:g} at step {}; use --steps", *options.until, run.steps()));
    }
    run.step(stop, options.until);
    progress.show(options.until ? (simulation.time() - start) / (*options.until - start)
                                : static_cast<double>(run.steps()) / static_cast<double>(*options.steps));
  }
}

Checkpoint last_good(Run& run, std::optional<Checkpoint>& checkpoint) {
  try {
    return run.checkpoint();
  } catch (const DeviceFailure&) {
    if (!checkpoint) throw;
    return std::move(*checkpoint);
  }
}

}  // namespace

std::filesystem::path make_way_for_last_good(const std::filesystem::path& output) {
  std::filesystem::path path = with_suffix(output, "last_good");
  keep_earlier(path);
  return path;
}

EnergyWatch advance_or_save(Run& run, const CommandOptions& options, const std::stop_token& stop) {
  std::optional<Checkpoint> checkpoint;
  try {
    return advance(run, options, stop, checkpoint);
  } catch (const std::exception& failure) {
    const std::string cause = stop.stop_requested() ? "interrupted" : message_for(failure);
    if (options.output.empty()) throw Error(fmt::format("{} (at time {:g})", cause, run.simulation().time()));
    const std::filesystem::path path = make_way_for_last_good(options.output);
    double time = 0;
    try {
      Checkpoint state = last_good(run, checkpoint);
      time = state.time;
      Run::save(path, std::move(state));
    } catch (const Error& second) {
      throw Error(fmt::format("{}. Saving failed too: {}", cause, second.what()));
    }
    throw Error(fmt::format("{}. The last good state, of time {:g}, is in {}", cause, time, path.string()));
  }
}

}  // namespace virial::app
