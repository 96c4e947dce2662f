#include "app/live/smooth_count.hpp"

#include <algorithm>
#include <cmath>

#include "app/start/start_run.hpp"
#include "sim/core/numbers.hpp"
#include "sim/devices.hpp"
#include "sim/room.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

std::size_t find_smooth_count(const RunSpec& spec, double step_seconds, std::size_t most = 4'000'000) {
  constexpr std::size_t kMost = 4'000'000;  // more would keep the user waiting for the window
  RunSpec trial = spec;
  trial.source = "plummer";
  trial.amounts = {};
  trial.date.reset();
  trial.system.clear();
  trial.physics = {};
  trial.physics.set(setting::kSolver, spec.physics[setting::kSolver]);
  trial.physics.set(setting::kPrecision, spec.physics[setting::kPrecision]);
  trial.physics.set(setting::kAccuracy, spec.physics[setting::kAccuracy]);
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
      return std::clamp<std::size_t>(std::llround(round_to_two_digits(smooth)), 300, most);
    }
  }
}

/// A web needs many bodies more than it needs a smooth picture.
RunSpec with_universe_in_a_minute(RunSpec spec, const Description& scene, const Cosmology& cosmology) {
  constexpr double kSeconds = 45;  // for the steps; drawing and measuring take the rest
  constexpr double kCostOfBox = 2.5;
  constexpr double kCostWithGas = 15;  // for a body of each kind
  constexpr double kTrialSeconds = 0.02;
  const double seconds_for_body = (cosmology.has_gas ? kCostWithGas : kCostOfBox) * kTrialSeconds /
                                  static_cast<double>(find_smooth_count(spec, kTrialSeconds, kMaxBodies));
  const double steps = std::log1p(cosmology.redshift) / std::abs(scene.physics[setting::kDt].value_or(0.02));
  std::size_t side = 16;
  for (const std::size_t next : {20, 24, 32, 40, 48, 64, 96, 128, 192, 256}) {
    const std::size_t count = next * next * next;
    const double substeps = 1 + static_cast<double>(next) / cosmology.box;  // finer haloes need more
    if (steps * substeps * static_cast<double>(count) * seconds_for_body < kSeconds &&
        lack_of_room(find_device(spec.device), 2 * scene.lattices() * count).empty())
      side = next;
  }
  spec.bodies = scene.lattices() * side * side * side;
  return spec;
}

}  // namespace

RunSpec with_smooth_count(RunSpec spec) {
  if (spec.bodies || find_built_in_scene(spec.source) == nullptr) return spec;
  const Description scene = describe(spec);
  // How many real bodies there are decides what they do.
  const auto has_real_bodies = [](const Component& part) { return part.stars.are_drawn() || part.density; };
  if (!scene.has_model() || std::ranges::any_of(scene.components, has_real_bodies)) return spec;
  if (scene.is_universe() && scene.cosmology) return with_universe_in_a_minute(spec, scene, *scene.cosmology);
  constexpr double kSecondsForSteps = 0.009;  // of a frame, which they share with drawing and measuring
  constexpr double kCostOfGas = 5;
  if (scene.has_rock()) {
    // Sound crosses a smaller body sooner, so the cost goes as the power 4/3.
    constexpr double kBodiesForUnitCost = 0.28;
    const auto plain =
        static_cast<double>(find_smooth_count(spec, 2 * kSecondsForSteps / scene.steps_per_frame, kMaxBodies));
    spec.bodies = std::max(2500LL, std::llround(round_to_two_digits(std::pow(plain * kBodiesForUnitCost, 0.75))));
    return spec;
  }
  spec.bodies = find_smooth_count(
      spec, kSecondsForSteps / scene.steps_per_frame / (scene.has_gas() ? kCostOfGas : 1) / (scene.comparison ? 2 : 1));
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
