#include "app/view/instant.hpp"

#include <utility>

namespace virial::app {
namespace {

std::vector<Motion> motion_of_markers(Simulation& simulation, const Appearance& appearance) {
  std::vector<std::uint32_t> bodies;
  bodies.reserve(appearance.markers.size());
  for (const Marker& marker : appearance.markers) bodies.push_back(marker.body);
  return bodies.empty() ? std::vector<Motion>() : simulation.motion_of(bodies);
}

}  // namespace

void Observer::after_step(Run& run, const Appearance& appearance) {
  constexpr int kMostInFrame = 8;
  const std::uint64_t stride = (run.progress().steps_per_frame + kMostInFrame - 1) / kMostInFrame;
  if (appearance.markers.empty() || appearance.markers.size() > kFewBodies || run.steps() % stride != 0) return;
  // A film at a high speed takes any number of steps between two captures.
  if (!footprints_.empty() && footprints_.front().seconds < run.progress().seconds - 2 * Look::kLongestTrail) {
    footprints_.erase(footprints_.begin(), footprints_.begin() + std::ssize(footprints_) / 2);
  }
  Footprint& footprint = footprints_.emplace_back(Footprint{run.progress().seconds});
  for (const Motion& motion : motion_of_markers(run.simulation(), appearance))
    footprint.positions.push_back(motion.position);
}

Instant Observer::capture(Run& run, const Appearance& appearance, float* vertices, bool with_velocities,
                          std::optional<std::uint32_t> tracked, double done) {
  Simulation& simulation = run.simulation();
  simulation.write_vertices(vertices);
  if (with_velocities) simulation.write_velocities(vertices + 3 * simulation.size(), appearance.scales.speed);
  Instant instant{run.steps(),
                  simulation.physics().gravity.time_after(simulation.time(), done * simulation.physics().dt),
                  run.progress().seconds + done / (kFramesPerSecond * run.progress().steps_per_frame),
                  simulation.frame(),
                  motion_of_markers(simulation, appearance),
                  std::exchange(footprints_, {})};
  if (appearance.has_live_gas()) {
    const Scales& scales = appearance.scales;
    simulation.write_traits(vertices + (with_velocities ? 6 : 3) * simulation.size(), scales.speed * scales.speed,
                            instant.time, scales.megayear);
  }
  if (tracked && *tracked < simulation.size()) {
    const std::uint32_t body = *tracked;
    const Bodies& bodies = *simulation.constants();
    instant.tracked = {body,
                       bodies.id[body],
                       simulation.type_of(body),
                       bodies.mass[body],
                       bodies.names.contains(body) ? bodies.names.at(body) : "",
                       simulation.motion_of({&body, 1})[0]};
  }
  return instant;
}

}  // namespace virial::app
