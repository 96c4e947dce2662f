#include <algorithm>
#include <vector>

#include "app/commands/commands.hpp"
#include "app/commands/progress_bar.hpp"
#include "app/commands/report.hpp"
#include "app/start/start_run.hpp"
#include "sim/core/random.hpp"
#include "sim/core/reference.hpp"
#include "sim/devices.hpp"
#include "sim/scene/scene_file.hpp"
#include "sim/settings/refusals.hpp"

namespace virial::app {
namespace {

RunSpec with_bench_count(RunSpec spec) {
  if (!spec.bodies && find_built_in_scene(spec.source) != nullptr && describe(spec).has_model()) {
    spec.bodies = find_device(spec.device).is_gpu ? 1'048'576 : 32'768;
  }
  return spec;
}

/// Sorted times of whole steps: as many as asked for, or else at least three and a second's worth.
std::vector<double> time_steps(Simulation& simulation, std::optional<std::uint64_t> steps) {
  simulation.step();  // loads kernels, and computes the forces twice
  std::vector<double> seconds;
  const Stopwatch total;
  ProgressBar progress;
  for (double done = 0; done < 1;) {
    const Stopwatch stopwatch;
    simulation.step();
    seconds.push_back(stopwatch.seconds());
    const auto taken = static_cast<double>(seconds.size());
    done = steps ? taken / static_cast<double>(*steps)
                 : std::min(taken / 3, simulation.ranks().all_reduce_max(total.seconds()));
    progress.show(done);
  }
  std::ranges::sort(seconds);
  return seconds;
}

}  // namespace

void bench(const RunSpec& spec, const CommandOptions& options) {
  if (options.scalar && spec.ranks.are_several()) refuse(Refused::command_on_ranks);
  Start start = prepare_run(with_bench_count(spec));
  print_notes(start.scene.info);
  if (options.unequal_masses) {
    Random random(start.scene.info.description.seed);
    for (double& mass : start.scene.bodies.mass) mass *= random.uniform(0.5, 1.5);
  }
  Simulation simulation = start.simulation();
  start.scene = {};

  const std::vector<double> seconds = time_steps(simulation, options.steps);
  const double median = seconds[seconds.size() / 2];
  const Ranks& ranks = spec.ranks;
  const int profiled_steps = ranks.are_several() ? 8 : median < 0.1 ? 5 : 1;  // ranks balance once in so many
  const std::uint64_t sent_before = ranks.bytes_sent();
  Profile profile;
  for (int step = 0; step < profiled_steps; ++step) simulation.step({}, &profile);

  const auto sent = static_cast<double>(ranks.all_reduce(ranks.bytes_sent() - sent_before));
  const std::size_t bytes = ranks.all_reduce(simulation.bytes_in_use());
  Physics without_gas = simulation.physics();  // the errors are gravity's
  without_gas.gravity.method.gas = GasModel::off;
  without_gas.integrator = Integrator::leapfrog;
  if (simulation.physics().gravity.has_gas()) simulation.set_physics(without_gas);
  const Gravity& gravity = simulation.physics().gravity;
  const Bodies bodies = simulation.bodies();
  const ForceErrors errors = measure_errors(bodies, gravity, simulation.field().acceleration, options.samples);
  const auto count = static_cast<double>(simulation.size());
  Report report{{"device", start.device.id},
                {"device_name", start.device.name},
                {"solver", name_of(simulation.method().solver)},
                {"precision", name_of(gravity.method.precision)},
                {"accuracy", name_of(gravity.method.accuracy)},
                {"bodies", simulation.size()},
                {"steps", seconds.size()},
                {"ms_per_step", 1e3 * median},
                {"ms_fastest", 1e3 * seconds.front()},
                {"ms_slowest", 1e3 * seconds.back()},
                {"error_p50", errors.median},
                {"error_p99", errors.p99},
                {"bytes_per_body", static_cast<double>(bytes) / count}};
  if (simulation.method().solver == Solver::direct) report["g_interactions_per_second"] = 1e-9 * count * count / median;
  if (options.scalar) report["scalar_g_interactions_per_second"] = 1e-9 * measure_scalar_rate(bodies, gravity);
  report["phase_ms"] = to_report(profile.seconds(), 1e3 / profiled_steps);
  Profile::Totals work = profile.counts();
  for (auto& [name, amount] : work) amount = ranks.all_reduce(amount);
  report["work_per_body"] = to_report(work, 1 / count / profiled_steps);
  if (ranks.network != nullptr) {
    report["ranks"] = ranks.count;
    report["most_bodies_on_a_rank"] = ranks.all_reduce_max(bodies.size());
    report["bytes_exchanged_per_body"] = sent / count / profiled_steps;
  }
  print_report(report, options.json);
}

}  // namespace virial::app
