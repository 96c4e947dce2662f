#include "app/commands/energy_watch.hpp"

#include <fmt/format.h>

#include "app/live/survey.hpp"
#include "app/tell_user.hpp"
#include "sim/integrate/extrapolation.hpp"

namespace virial::app {

void EnergyWatch::restart(Simulation& simulation, const std::stop_token& stop) {
  const Stopwatch stopwatch;
  baseline_ = simulation.diagnostics(stop);
  count_ = simulation.size();
  suggested_dt_ = Survey(simulation, choose_markers(*simulation.constants()), stop).suggested_dt;
  seconds_ += stopwatch.seconds();
}

void EnergyWatch::apply_due_events(Run& run, const std::stop_token& stop) {
  Simulation& simulation = run.simulation();
  if (!baseline_) {
    restart(simulation, stop);
    first_ = baseline_.value_or(first_);
  }
  const Physics physics = simulation.physics();
  const std::shared_ptr<const Bodies> bodies = simulation.constants();
  run.apply_due_events();
  if (bodies != simulation.constants() || count_ != simulation.size() || !same_energy(physics, simulation.physics()))
    restart(simulation, stop);
}

void EnergyWatch::judge(Simulation& simulation, const Diagnostics& end) const {
  if (const std::string warning = simulation.warning(); !warning.empty()) tell_user("warning: " + warning);
  if (std::ranges::any_of(simulation.physics().gravity.fields, &FixedField::does_work)) return;
  if (simulation.method().gas > GasModel::adiabatic) return;  // it radiates
  if (end.scale_factor > 0) {
    if (const double error = energy_error(baseline_.value_or(end), end); std::abs(error) > 0.05)
      tell_user(fmt::format(
          "warning: the cosmic energy equation is off by {:.3g}%; try a smaller --dt, or --integrator block",
          100 * error));
    return;
  }
  constexpr double kTolerated = 0.01;
  // The total may be near zero, as on a parabolic orbit.
  const Diagnostics start = baseline_.value_or(end).telling();
  const double change = std::abs(end.telling().energy() - start.energy());
  const double scale = start.kinetic_energy + start.thermal_energy + std::abs(start.potential_energy);
  if (change <= kTolerated * scale) return;

  const Physics& physics = simulation.physics();
  std::string remedy = suggested_dt_ ? fmt::format("--dt {:g}", std::abs(*suggested_dt_)) : "a smaller --dt";
  remedy += ", or more --softening";
  if (count_massive(*simulation.constants()) <= kMostAdaptiveBodies && physics.integrator != Integrator::adaptive)
    remedy += ", or --integrator adaptive for close encounters";
  tell_user(fmt::format("warning: the energy changed by {:.3g}%, so the step is too large to trust; try {}",
                        100 * change / scale, remedy));
}

}  // namespace virial::app
