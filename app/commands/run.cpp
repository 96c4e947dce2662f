#include <fmt/format.h>

#include <cmath>

#include "app/commands/commands.hpp"
#include "app/commands/interrupt.hpp"
#include "app/commands/progress_bar.hpp"
#include "app/commands/report.hpp"
#include "app/commands/snapshot_series.hpp"
#include "app/start_run.hpp"
#include "sim/core/errors.hpp"
#include "sim/io/formats.hpp"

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

void advance(Run& run, const CommandOptions& options, const std::stop_token& stop) {
  const Simulation& simulation = run.simulation();
  const double start = simulation.time();
  SnapshotSeries series(options.output);
  for (ProgressBar progress;;) {
    run.apply_due_events();
    if (options.every && simulation.steps() % *options.every == 0) series.add(run, stop);
    if (simulation.time() == options.until || run.steps() == options.steps) return;
    throw_if_stopped(stop);
    if (options.until && (*options.until - simulation.time()) * simulation.physics().dt < 0) {
      throw Error(
          fmt::format("the scene turns time away from {:g} at step {}; use --steps", *options.until, run.steps()));
    }
    run.step(stop, options.until);
    progress.show(options.until ? (simulation.time() - start) / (*options.until - start)
                                : static_cast<double>(run.steps()) / static_cast<double>(*options.steps));
  }
}

/// A run that is interrupted or fails saves its last whole step, and never under the finished run's name.
void advance_or_save(Run& run, const CommandOptions& options, const std::stop_token& stop) {
  try {
    advance(run, options, stop);
  } catch (const std::exception& failure) {
    const std::string cause =
        stop.stop_requested() ? fmt::format("interrupted at time {:g}", run.simulation().time()) : message_for(failure);
    if (options.output.empty()) throw Error(cause);
    const std::filesystem::path path = with_suffix(options.output, "last_good");
    try {
      run.save(path);
    } catch (const Error& second) {
      throw Error(fmt::format("{}. Saving failed too: {}", cause, second.what()));
    }
    throw Error(fmt::format("{}. The last good state is in {}", cause, path.string()));
  }
}

}  // namespace

void run(const RunSpec& spec, const CommandOptions& options) {
  CommandOptions plan = options;
  if (!plan.steps && !plan.until) plan.steps = describe(spec).film.steps;
  if (!plan.steps && !plan.until) throw UsageError("run needs --steps N or --until T");
  if (!plan.output.empty()) check_snapshot_path(plan.output);
  const Interrupt interrupt;
  Run run = start_run(spec);
  Simulation& simulation = run.simulation();
  if (plan.until) aim_at(simulation, *plan.until);

  const Diagnostics first = simulation.diagnostics(interrupt.token());
  const Stopwatch stopwatch;
  advance_or_save(run, plan, interrupt.token());
  const double seconds = stopwatch.seconds();
  if (!plan.output.empty()) run.save(plan.output);
  const Diagnostics last = run.steps() > 0 ? simulation.diagnostics(interrupt.token()) : first;

  print_report({{"device", simulation.device().id},
                {"solver", name_of(simulation.method().solver)},
                {"bodies", simulation.size()},
                {"dt", simulation.physics().dt},
                {"softening", simulation.physics().gravity.softening},
                {"steps", run.steps()},
                {"time", simulation.time()},
                {"energy_start", first.energy()},
                {"energy_end", last.energy()},
                {"energy_error", energy_error(first, last)},
                {"momentum_start", to_report(first.momentum)},
                {"momentum_end", to_report(last.momentum)},
                {"angular_momentum_start", to_report(first.angular_momentum)},
                {"angular_momentum_end", to_report(last.angular_momentum)},
                {"seconds", seconds}},
               options.json);
}

}  // namespace virial::app
