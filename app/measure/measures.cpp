#include "app/measure/measures.hpp"

#include <numeric>

#include "sim/analysis/debris.hpp"

namespace virial::app {

void Measures::take(Run& run, const Appearance& appearance, const std::stop_token& stop) {
  Simulation& simulation = run.simulation();
  const Gravity& gravity = simulation.physics().gravity;
  const Diagnostics now = simulation.diagnostics(stop);
  survey = std::make_shared<Survey>(simulation, appearance.markers, stop);
  web = gravity.is_periodic() ? std::make_shared<WebSurvey>(simulation, run.info()->description) : nullptr;
  if (!baseline) baseline = now;
  const double mass = gravity.weightless.empty() ? appearance.total_mass : global_mass(simulation.sources());
  const double inner_motion = 2 * now.kinetic_energy - (mass > 0 ? dot(now.momentum, now.momentum / mass) : 0);
  const double support = inner_motion + 3 * (setting::kGamma.in(gravity)-1) * now.thermal_energy;
  const ClusterState cluster =
      simulation.physics().integrator == Integrator::hybrid && !appearance.scales.are_planetesimals
          ? measure_cluster(simulation.bodies(), gravity.constant)
          : ClusterState();
  double disc_mass = 0;
  if (gravity.has_rock()) {
    const std::vector<std::uint8_t> disc = find_disc(survey->sample, gravity.constant);
    disc_mass = std::inner_product(disc.begin(), disc.end(), survey->sample.mass.begin(), 0.0);
  }
  history = std::make_shared<std::vector<Reading>>(with_reading(
      *history,
      {simulation.time(), energy_error(*baseline, now), now.potential_energy < 0 ? support / -now.potential_energy : 0,
       survey->lagrangian_radii, now.star_formation_rate, cluster, survey->strain, disc_mass}));
  plots = std::make_shared<Plots>(make_plots(*this, run, appearance.scales));
}

}  // namespace virial::app
