#include <fmt/format.h>

#include <cmath>

#include "app/commands/commands.hpp"
#include "app/commands/progress_bar.hpp"
#include "app/commands/report.hpp"
#include "app/start_run.hpp"
#include "sim/core/errors.hpp"
#include "sim/io/formats.hpp"

namespace virial::app {
namespace {

/// "out.csv" and "7" give "out_7.csv".
std::filesystem::path with_suffix(const std::filesystem::path& path, std::string_view suffix) {
  return path.parent_path() / fmt::format("{}_{}{}", path.stem().string(), suffix, path.extension().string());
}

void aim_at(Simulation& simulation, double end) {
  Physics physics = simulation.physics();
  physics.dt = std::copysign(physics.dt, end - simulation.time());
  if (end + physics.dt == end || simulation.time() + physics.dt == simulation.time()) {
    throw UsageError(
        fmt::format("steps of {:g} are too small to go from time {:g} to {:g}", physics.dt, simulation.time(), end));
  }
  simulation.set_physics(physics);
}

void step_or_save(Simulation& simulation, const CommandOptions& options) {
  try {
    if (options.until) {
      simulation.step_toward(*options.until);
    } else {
      simulation.step();
    }
  } catch (const Error& failure) {
    if (options.output.empty()) throw;
    const std::filesystem::path path = with_suffix(options.output, "last_good");
    write_snapshot(path, simulation.bodies());
    throw Error(fmt::format("{}. The last good state is in {}", failure.what(), path.string()));
  }
}

void advance(Simulation& simulation, const CommandOptions& options) {
  const double start = simulation.time();
  for (ProgressBar progress;;) {
    if (options.every && simulation.steps() % *options.every == 0) {
      write_snapshot(with_suffix(options.output, fmt::format("{:06}", simulation.steps())), simulation.bodies());
    }
    if (simulation.time() == options.until || simulation.steps() == options.steps) return;
    step_or_save(simulation, options);
    progress.show(options.until ? (simulation.time() - start) / (*options.until - start)
                                : static_cast<double>(simulation.steps()) / static_cast<double>(*options.steps));
  }
}

}  // namespace

void run(const RunSpec& spec, const CommandOptions& options) {
  if (!options.steps && !options.until) throw UsageError("run needs --steps N or --until T");
  if (!options.output.empty()) check_snapshot_path(options.output);
  Simulation simulation = start_simulation(spec);
  if (options.until) aim_at(simulation, *options.until);

  const Diagnostics first = simulation.diagnostics();
  const Stopwatch stopwatch;
  advance(simulation, options);
  const double seconds = stopwatch.seconds();
  if (!options.output.empty()) write_snapshot(options.output, simulation.bodies());
  const Diagnostics last = simulation.steps() > 0 ? simulation.diagnostics() : first;

  print_report({{"device", simulation.device().id},
                {"solver", name_of(simulation.method().solver)},
                {"bodies", simulation.size()},
                {"dt", simulation.physics().dt},
                {"softening", simulation.physics().gravity.softening},
                {"steps", simulation.steps()},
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
