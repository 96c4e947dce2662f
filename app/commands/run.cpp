#include <fmt/format.h>

#include <cmath>

#include "app/commands/commands.hpp"
#include "app/commands/interrupt.hpp"
#include "app/commands/progress_bar.hpp"
#include "app/commands/report.hpp"
#include "app/start_run.hpp"
#include "sim/core/errors.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/output_file.hpp"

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

void save(const std::filesystem::path& path, Simulation& simulation) {
  write_snapshot(path, simulation.bodies(), simulation.saved());
}

/// The snapshots of --every, and a row of diagnostics for each.
class Series {
 public:
  explicit Series(const std::filesystem::path& output) : output_(output) {}

  void add(Simulation& simulation, const std::stop_token& stop) {
    save(with_suffix(output_, fmt::format("{:06}", simulation.steps())), simulation);
    const Diagnostics now = simulation.diagnostics(stop);
    const Vec3& p = now.momentum;
    const Vec3& l = now.angular_momentum;
    rows_ += fmt::format("{},{},{},{},{},{},{},{},{},{},{}\n", simulation.steps(), simulation.time(), now.energy(),
                         now.kinetic_energy, now.potential_energy, p.x, p.y, p.z, l.x, l.y, l.z);
    if (since_written_.seconds() > 5) write_diagnostics();
  }

  void write_diagnostics() {
    if (rows_.empty()) return;
    OutputFile file(with_suffix(output_, "diagnostics").replace_extension(".csv"));
    file.write("step,time,energy,kinetic,potential,px,py,pz,lx,ly,lz\n");
    file.write(rows_);
    file.commit();
    since_written_.lap();
  }

 private:
  std::filesystem::path output_;
  std::string rows_;
  Stopwatch since_written_;
};

void advance(Simulation& simulation, const CommandOptions& options, Series& series, const std::stop_token& stop) {
  const double start = simulation.time();
  for (ProgressBar progress;;) {
    if (options.every && simulation.steps() % *options.every == 0) series.add(simulation, stop);
    if (simulation.time() == options.until || simulation.steps() == options.steps) return;
    throw_if_stopped(stop);
    if (options.until) {
      simulation.step_toward(*options.until, stop);
    } else {
      simulation.step(stop);
    }
    progress.show(options.until ? (simulation.time() - start) / (*options.until - start)
                                : static_cast<double>(simulation.steps()) / static_cast<double>(*options.steps));
  }
}

/// A run that is interrupted or fails saves its last whole step, and never under the finished run's name.
void advance_or_save(Simulation& simulation, const CommandOptions& options, const std::stop_token& stop) {
  Series series(options.output);
  try {
    advance(simulation, options, series, stop);
  } catch (const std::exception& failure) {
    const std::string cause =
        stop.stop_requested() ? fmt::format("interrupted at time {:g}", simulation.time()) : message_for(failure);
    if (options.output.empty()) throw Error(cause);
    const std::filesystem::path path = with_suffix(options.output, "last_good");
    try {
      save(path, simulation);
      series.write_diagnostics();
    } catch (const Error& second) {
      throw Error(fmt::format("{}. Saving failed too: {}", cause, second.what()));
    }
    throw Error(fmt::format("{}. The last good state is in {}", cause, path.string()));
  }
  series.write_diagnostics();
}

}  // namespace

void run(const RunSpec& spec, const CommandOptions& options) {
  if (!options.steps && !options.until) throw UsageError("run needs --steps N or --until T");
  if (!options.output.empty()) check_snapshot_path(options.output);
  const Interrupt interrupt;
  Simulation simulation = start_simulation(spec);
  if (options.until) aim_at(simulation, *options.until);

  const Diagnostics first = simulation.diagnostics(interrupt.token());
  const Stopwatch stopwatch;
  advance_or_save(simulation, options, interrupt.token());
  const double seconds = stopwatch.seconds();
  if (!options.output.empty()) save(options.output, simulation);
  const Diagnostics last = simulation.steps() > 0 ? simulation.diagnostics(interrupt.token()) : first;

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
