#include "app/commands/batch_run.hpp"

#include <fmt/format.h>
#include <cmath>

#include "app/commands/keep_inputs.hpp"
#include "app/commands/progress_bar.hpp"
#include "app/commands/run_log.hpp"
#include "app/commands/snapshot_series.hpp"
#include "app/start/cause.hpp"
#include "app/start/tell_user.hpp"
#include "common/errors.hpp"

namespace virial::app {
namespace {

void aim_at(Simulation& simulation, double end) {
  Physics physics = simulation.physics();
  physics.dt = std::copysign(physics.dt, end - simulation.time());
  if (end + physics.dt == end || simulation.time() + physics.dt == simulation.time()) {
    throw UsageError(
        fmt::format("steps of {:g} are too small to go from time {:g} to {:g}", physics.dt, simulation.time(), end));
  }
  simulation.set_physics(physics);
}

void fit_to_box(CommandOptions& plan, const Gravity& gravity) {
  if (!gravity.is_periodic() && !(plan.spectrum.empty() && plan.haloes.empty()))
    throw UsageError("--spectrum and --haloes need a periodic box; give --boundary periodic");
  if (plan.until_redshift && !gravity.expands())
    throw UsageError("--until-redshift needs an expanding box: a cosmological source that is not isolated");
  if (!gravity.expands()) return;
  if (plan.every_time.amount || plan.log.every.amount)
    throw UsageError("in an expanding box intervals are of the scale factor, and take no unit");
  if (plan.until_amount) throw UsageError("in an expanding box --until is a scale factor, and takes no unit");
  if (plan.until_redshift) plan.until = 1 / (1 + *plan.until_redshift);
  if (plan.until && !(*plan.until > 0 && is_finite(*plan.until)))
    throw UsageError("the scale factor must be positive, and the redshift above -1");
  if (plan.until && !gravity.cosmos.reaches(*plan.until))
    throw UsageError(fmt::format("this universe recollapses before the scale factor {:g}", *plan.until));
}

EnergyWatch advance(Run& run, const CommandOptions& options, RunLog& log, const std::stop_token& stop,
                    std::optional<Checkpoint>& checkpoint) {
  constexpr double kLeastGap = 30;  // seconds
  Stopwatch since_checkpoint;
  double gap = 0;
  const Simulation& simulation = run.simulation();
  const double start = simulation.time();
  SnapshotSeries series(options.output, options.elements);
  std::optional<TimeAlarm> alarm;
  if (const std::optional<double> interval = options.every_time.in(run.info()->units))
    alarm.emplace(simulation, *interval);
  if (options.every || alarm) series.start(run);
  EnergyWatch watch;
  for (ProgressBar progress;;) {
    if (run.info()->obstacle.empty()) {
      watch.apply_due_events(run, stop);
    } else {
      watch.start(run, stop);  // of a conversion, which keeps the events for later
    }
    if (alarm ? alarm->rings() : options.every && simulation.steps() % *options.every == 0) series.add(run, stop);
    log.tend(is_done(run, options), stop);
    if (is_done(run, options)) return watch;
    throw_if_stopped(stop);
    if (!options.output.empty() && run.ranks().all_reduce_or(!checkpoint || since_checkpoint.seconds() > gap)) {
      since_checkpoint.lap();
      checkpoint = run.checkpoint();
      gap = std::max(kLeastGap, 100 * since_checkpoint.lap());
    }
    progress.show(step_by_plan(run, options, start, stop));
  }
}

Checkpoint last_good(Run& run, std::optional<Checkpoint>& checkpoint) {
  std::optional<Checkpoint> now;
  try {
    now = run.checkpoint();
  } catch (const DeviceFailure&) {
    if (!checkpoint) throw;
  }
  std::optional<Checkpoint>& latest = run.ranks().all_reduce_or(!now) ? checkpoint : now;
  if (!latest) throw Cancelled();
  return std::move(*latest);
}

}  // namespace

void settle_end(Run& run, CommandOptions& plan) {
  fit_to_box(plan, run.simulation().physics().gravity);
  if (plan.until_amount) plan.until = run.info()->units.convert(*plan.until_amount, kOfTime);
  if (plan.until_date) plan.until = run.info()->units.time_at(*plan.until_date);
  if (plan.until) aim_at(run.simulation(), *plan.until);
}

double step_by_plan(Run& run, const CommandOptions& plan, double start, const std::stop_token& stop) {
  const Simulation& simulation = run.simulation();
  if (plan.until && (*plan.until - simulation.time()) * simulation.physics().dt < 0) {
    throw Error(fmt::format("the scene turns time away from {:g} at step {}; use --steps", *plan.until, run.steps()));
  }
  run.step(stop, plan.until);
  return plan.until ? (simulation.time() - start) / (*plan.until - start)
                    : static_cast<double>(run.steps()) / static_cast<double>(plan.steps.value_or(1));
}

std::filesystem::path make_way_for_last_good(const std::filesystem::path& output, const Ranks& ranks) {
  std::filesystem::path path = with_suffix(output, "last_good");
  keep_earlier(path, ranks);
  return path;
}

EnergyWatch advance_or_save(Run& run, const CommandOptions& options, const std::stop_token& stop) {
  std::optional<Checkpoint> checkpoint;
  RunLog log(run, options);
  if (const std::optional<double> interval = options.every_time.in(run.info()->units); interval && *interval <= 0)
    throw UsageError("--every-time must be positive");
  try {
    EnergyWatch watch = advance(run, options, log, stop, checkpoint);
    log.finish();
    return watch;
  } catch (const std::exception& failure) {
    const std::string cause = agree_on_cause(failure, stop, run.ranks());
    if (options.output.empty()) throw Error(fmt::format("{} (at time {:g})", cause, run.simulation().time()));
    const std::filesystem::path path = make_way_for_last_good(options.output, run.ranks());
    double time = 0;
    try {
      Checkpoint state = last_good(run, checkpoint);
      time = state.bodies.time;
      Run::save(path, std::move(state));
    } catch (const Error& second) {
      throw Error(fmt::format("{}. Saving failed too: {}", cause, second.what()));
    }
    throw Error(fmt::format("{}. The last good state, of time {:g}, is in {}", cause, time, path.string()));
  }
}

}  // namespace virial::app
