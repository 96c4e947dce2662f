#include "app/measure/energy_watch.hpp"

#include <fmt/format.h>

#include "app/measure/survey.hpp"
#include "sim/integrate/extrapolation.hpp"
#include "sim/modules/fields/field_values.hpp"

namespace virial::app {

void EnergyWatch::start(Run& run, const std::stop_token& stop) {
  if (baseline_) return;
  Simulation& simulation = run.simulation();
  const Stopwatch stopwatch;
  const Diagnostics now = simulation.diagnostics(stop);
  suggested_dt_ = Survey(simulation, choose_markers(*simulation.constants()), stop).suggested_dt;
  if (!std::exchange(has_started_, true)) first_ = now;
  baseline_ = now;
  baseline_step_ = simulation.steps();
  seconds_ += stopwatch.seconds();
}

void EnergyWatch::apply_due_event(Run& run, const std::stop_token& stop) {
  Simulation& simulation = run.simulation();
  const Event& event = *run.due_event();
  start(run, stop);
  if (!event.changes_bodies() && same_energy(simulation.physics(), event.physics.over(simulation.physics())))
    return run.apply_due_event();
  allow(
      run, [&] { run.apply_due_event(); }, stop);
  start(run, stop);
}

void EnergyWatch::allow(Run& run, const std::function<void()>& change, const std::stop_token& stop) {
  Simulation& simulation = run.simulation();
  const Stopwatch stopwatch;
  const Drift drift = baseline_ && simulation.steps() != baseline_step_
                          ? drift_until(simulation, simulation.diagnostics(stop))
                          : earlier_;
  seconds_ += stopwatch.seconds();
  change();
  earlier_ = drift;
  baseline_.reset();
}

void EnergyWatch::apply_due_events(Run& run, const std::stop_token& stop) {
  start(run, stop);
  while (run.due_event() != nullptr) apply_due_event(run, stop);
}

EnergyWatch::Drift EnergyWatch::drift_until(const Simulation& simulation, const Diagnostics& end) const {
  if (!baseline_ || simulation.steps() == baseline_step_) return earlier_;
  const double error = energy_error(*baseline_, end);
  const auto [start, now] = telling(*baseline_, end);
  // A third of its parts is the total of a system in equilibrium. Where work is done, the scale is no less than that.
  const double parts = (start.kinetic_energy + start.thermal_energy + std::abs(start.potential_energy)) / 3;
  const double scale = std::max({std::abs(start.energy()), parts, std::abs(now.work - start.work)});
  const bool is_known = frame_of_fields(simulation.physics().gravity).has_value();
  const double judged = end.scale_factor > 0    ? error
                        : is_known && scale > 0 ? (now.balance() - start.balance()) / scale
                                                : 0;
  return {earlier_.error + error, earlier_.judged + judged};
}

std::string EnergyWatch::remedy_for(const Simulation& simulation) const {
  const Physics& physics = simulation.physics();
  std::string remedy = suggested_dt_ ? fmt::format("--dt {:g}", std::abs(*suggested_dt_)) : "a smaller --dt";
  if (physics.gravity.is_periodic())
    return remedy + (physics.integrator != Integrator::block ? ", or --integrator block" : "");
  remedy += ", or more --softening";
  const Integrator exact =
      global_count_massive(*simulation.constants()) <= kMostAdaptiveBodies ? Integrator::adaptive : Integrator::hybrid;
  if (physics.integrator != exact && !physics.gravity.has_gas() && !simulation.ranks().are_several())
    remedy += fmt::format(", or --integrator {} for close encounters", name_of(exact));
  return remedy;
}

EnergyWatch::Verdict EnergyWatch::judge(Simulation& simulation, const Diagnostics& end) const {
  const Drift drift = drift_until(simulation, end);
  Verdict verdict{drift.error, simulation.warnings()};
  const bool expands = end.scale_factor > 0;
  if (std::abs(drift.judged) <= (expands ? 0.05 : 0.01)) return verdict;
  const std::string remedy = remedy_for(simulation);
  verdict.warnings.push_back(
      expands ? fmt::format("the cosmic energy equation is off by {:.3g}%; try {}", 100 * drift.error, remedy)
              : fmt::format("the energy changed by {:.3g}%, so the step is too large to trust; try {}",
                            100 * std::abs(drift.error), remedy));
  return verdict;
}

}  // namespace virial::app
