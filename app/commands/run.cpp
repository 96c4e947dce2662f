#include <fmt/format.h>

#include <cmath>

#include "app/commands/batch_run.hpp"
#include "app/commands/keep_inputs.hpp"
#include "app/commands/report.hpp"
#include "app/start/cause.hpp"
#include "app/start/start_run.hpp"
#include "app/start/tell_user.hpp"
#include "common/errors.hpp"
#include "common/os/interrupt.hpp"
#include "common/output_file.hpp"
#include "sim/core/shares.hpp"
#include "sim/io/csv.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/periodic.hpp"
#include "sim/settings/refusals.hpp"

namespace virial::app {
namespace {

/// Of several ranks, the first measures all bodies.
void require_room_to_measure(const CommandOptions& plan, const Simulation& simulation) {
  const bool measures =
      !(plan.spectrum.empty() && plan.haloes.empty() && plan.log.summary.empty() && plan.log.profiles.empty());
  if (measures && simulation.ranks().are_several() &&
      simulation.ranks().all_reduce_or(simulation.size() > most_readable_bodies() / 2))
    refuse(Refused::large_analysis_on_ranks);
}

void save_web(Run& run, const CommandOptions& plan) {
  if (plan.spectrum.empty() && plan.haloes.empty()) return;
  const Bodies bodies = gather_on_first(run.simulation().bodies());
  const Gravity& gravity = run.simulation().physics().gravity;
  if (run.ranks().is_first() && !plan.spectrum.empty()) {
    write_spectrum_csv(plan.spectrum, power_spectrum(bodies, gravity.box, spectrum_side(bodies.size())),
                       linear_power(run.info()->description, bodies.time));
  }
  if (run.ranks().is_first() && !plan.haloes.empty())
    write_haloes_csv(plan.haloes, find_haloes(bodies, gravity.box, gravity.cosmos), bodies);
}

Diagnostics measure_end(Simulation& simulation, const CommandOptions& plan, const std::stop_token& stop) {
  try {
    return simulation.diagnostics(stop);
  } catch (const Cancelled& failure) {
    throw Error(agree_on_cause(failure, stop, simulation.ranks()) + " after the last step" +
                (plan.output.empty() ? "" : ", which is in " + plan.output.string()));
  }
}

/// A snapshot may take the place of its input, but a table cannot be meant to.
void refuse_inputs(const CommandOptions& plan, const SceneInfo& info) {
  for (const std::filesystem::path& path :
       {plan.spectrum, plan.haloes, plan.log.summary, plan.log.profiles, plan.log.tracks}) {
    if (is_one_of(path, info.inputs))
      throw UsageError(fmt::format("{} is an input of this run; give the table another name", path.string()));
  }
}

}  // namespace

void run(const RunSpec& spec, const CommandOptions& options) {
  CommandOptions plan = options;
  const bool timed = plan.until || plan.until_amount || plan.until_date || plan.until_redshift;
  if (!plan.steps && !timed) plan.steps = describe(spec).film.steps;
  if (!plan.steps && !timed) throw UsageError("run needs --steps N or --until T");
  if (!plan.output.empty()) check_snapshot_path(plan.output);
  if (plan.elements && plan.log.tracks.empty() && extension_of(plan.output) != ".csv")
    throw UsageError("--elements needs --tracks, or an output that ends in .csv");
  for (const std::filesystem::path& path : {plan.spectrum, plan.haloes}) {
    if (!path.empty()) require_writable(path);
  }
  const os::Interrupt interrupt;
  Run run = start_run(spec, plan.steps != 0);
  refuse_inputs(plan, *run.info());
  Simulation& simulation = run.simulation();
  require_room_to_measure(plan, simulation);
  settle_end(run, plan);
  if (!plan.output.empty()) check_snapshot_size(plan.output, *simulation.constants());

  const Stopwatch stopwatch;
  const EnergyWatch watch = advance_or_save(run, plan, interrupt.token());
  const double seconds = stopwatch.seconds() - watch.seconds();
  if (!plan.output.empty()) {
    keep_inputs(plan.output, run.info()->inputs, run.ranks());
    run.save(plan.output, plan.elements);
  }
  save_web(run, plan);
  const Diagnostics& first = watch.first();
  const Diagnostics last = run.steps() > 0 ? measure_end(simulation, plan, interrupt.token()) : first;
  const EnergyWatch::Verdict verdict = watch.judge(simulation, last);
  for (const std::string& warning : verdict.warnings) tell_user("warning: " + warning);
  const bool was_chosen = run.info()->is_resumed || run.info()->description.physics[setting::kMerging];
  if (simulation.merged() > 0 && simulation.physics().merging && !was_chosen) {
    tell_user(fmt::format("note: {} of the bodies collided and merged; under --no-merging they pass through each other",
                          simulation.merged()));
  }

  Report report{{"device", simulation.device().id},
                {"solver", name_of(simulation.method().solver)},
                {"bodies", simulation.size()},
                {"dt", simulation.physics().dt},
                {"softening", simulation.physics().gravity.softening},
                {"steps", run.steps()},
                {"force_evaluations", simulation.force_evaluations()},
                {"time", simulation.time()},
                {"energy_start", first.energy()},
                {"energy_end", last.energy()},
                {"energy_error", verdict.energy_error},
                {"kinetic_start", first.kinetic_energy},
                {"kinetic_end", last.kinetic_energy},
                {"potential_start", first.potential_energy},
                {"potential_end", last.potential_energy},
                {"thermal_start", first.thermal_energy},
                {"thermal_end", last.thermal_energy},
                {"new_star_mass", last.new_star_mass},
                {"star_formation_rate", last.star_formation_rate},
                {"momentum_start", to_report(first.momentum)},
                {"momentum_end", to_report(last.momentum)},
                {"angular_momentum_start", to_report(first.angular_momentum)},
                {"angular_momentum_end", to_report(last.angular_momentum)},
                {"seconds", seconds}};
  add_date(report, run.info()->units, simulation.time());
  print_report(report, options.json);
}

}  // namespace virial::app
