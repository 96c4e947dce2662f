#include "app/live/smooth_count.hpp"

#include <algorithm>
#include <cmath>

#include "app/start_run.hpp"
#include "sim/core/numbers.hpp"
#include "sim/devices.hpp"
#include "sim/room.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

std::size_t find_smooth_count(const RunSpec& spec, double step_seconds) {
  constexpr std::size_t kMost = 4'000'000;  // more would keep the user waiting for the window
  RunSpec trial = spec;
  trial.source = "plummer";
  trial.amounts = {};
  trial.physics = {
      .solver = spec.physics.solver, .precision = spec.physics.precision, .accuracy = spec.physics.accuracy};
  for (std::size_t count = 1000;; count *= 2) {
    trial.bodies = count;
    Simulation simulation = prepare_run(trial).simulation();
    double fastest = HUGE_VAL;
    for (int repeat = 0; repeat < 4; ++repeat) {
      const Stopwatch stopwatch;
      simulation.step();
      fastest = std::min(fastest, stopwatch.seconds());
    }
    if (!lack_of_room(simulation.device(), 4 * count).empty() && fastest < step_seconds) return count;
    if (fastest > step_seconds / 2 || 2 * count > kMost) {
      const double growth = simulation.method().solver == Solver::direct ? 2 : 1;
      const double smooth = static_cast<double>(count) * std::pow(step_seconds / fastest, 1 / growth);
      return std::clamp<std::size_t>(std::llround(round_to_two_digits(smooth)), 300, kMost);
    }
  }
}

}  // namespace

RunSpec with_smooth_count(RunSpec spec) {
  if (spec.bodies || find_built_in_scene(spec.source) == nullptr) return spec;
  const Description scene = describe(spec);
  if (!scene.has_model()) return spec;
  constexpr double kSecondsForSteps = 0.009;  // of a frame, which they share with drawing and measuring
  constexpr double kCostOfGas = 5;
  spec.bodies = find_smooth_count(spec, kSecondsForSteps / scene.steps_per_frame / (scene.has_gas() ? kCostOfGas : 1));
  return spec;
}

RunSpec with_finest_scene(const RunSpec& spec) {
  constexpr std::size_t kEnough = 500'000;
  if (!find_device(spec.device).is_gpu) return spec;
  RunSpec finest = spec;
  finest.source = "gas-spiral";
  finest = with_smooth_count(finest);
  return finest.bodies >= kEnough ? finest : spec;
}

}  // namespace virial::app
