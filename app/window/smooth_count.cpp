#include "app/window/smooth_count.hpp"

#include <algorithm>
#include <cmath>

#include "app/start_run.hpp"

namespace virial::app {

std::size_t find_smooth_count(const RunSpec& spec, double step_seconds) {
  constexpr std::size_t kMost = 4'000'000;  // more would keep the user waiting for the window
  RunSpec trial = spec;
  trial.source = "plummer";
  trial.physics = {
      .solver = spec.physics.solver, .precision = spec.physics.precision, .accuracy = spec.physics.accuracy};
  for (std::size_t count = 1000;; count *= 2) {
    trial.bodies = count;
    Simulation simulation = prepare_run(trial).simulation(trial);
    double fastest = HUGE_VAL;
    for (int repeat = 0; repeat < 4; ++repeat) {
      const Stopwatch stopwatch;
      simulation.step();
      fastest = std::min(fastest, stopwatch.seconds());
    }
    if (fastest > step_seconds / 2 || 2 * count > kMost) {
      const double growth = simulation.method().solver == Solver::direct ? 2 : 1;
      return std::min(kMost, round_count(static_cast<double>(count) * std::pow(step_seconds / fastest, 1 / growth)));
    }
  }
}

std::size_t round_count(double count) {
  const double unit = std::max(1.0, std::pow(10.0, std::floor(std::log10(count)) - 1));
  return static_cast<std::size_t>(std::max(1.0, std::round(count / unit) * unit));
}

}  // namespace virial::app
