#include "app/view/instant.hpp"

#include <utility>

#include "sim/analysis/structure.hpp"
#include "sim/modules/sph/gas_columns.hpp"

namespace virial::app {
namespace {

std::vector<Motion> motion_of_markers(Simulation& simulation, const Appearance& appearance) {
  std::vector<std::uint32_t> bodies;
  bodies.reserve(appearance.markers.size());
  for (const Marker& marker : appearance.markers) bodies.push_back(marker.body);
  return bodies.empty() ? std::vector<Motion>() : simulation.motion_of(bodies);
}

/// A body, or some thousands of a part. A core is sought among what shines.
Sample choose_followed(const std::string& text, const Bodies& bodies) {
  if (const std::optional<std::size_t> body = find_body(bodies, text)) {
    const std::vector places{static_cast<std::uint32_t>(*body)};
    return {gather_places(bodies, places), places};
  }
  const std::optional<Part> part = text == "core" || text == "centre" ? Part() : parse_part(text);
  const auto belongs = [&](std::size_t i) { return part && part->holds(bodies, i); };
  const auto shines = [&](std::size_t i) { return belongs(i) && bodies.type[i] != BodyType::halo; };
  const bool by_light = text != "centre" && global_count_where(bodies, shines) > 0;
  return gather_some(bodies, 4000, [&](std::size_t i) { return by_light ? shines(i) : belongs(i); });
}

}  // namespace

std::optional<Motion> Quarry::find(
    const std::string& text, const std::shared_ptr<const Bodies>& bodies,
    const std::function<std::vector<Motion>(std::span<const std::uint32_t>)>& motion_of) {
  if (text.empty()) return std::nullopt;
  if (chosen_among_.lock() != bodies) chosen_ = choose_followed(text, *bodies);
  chosen_among_ = bodies;
  if (chosen_.places.empty()) return std::nullopt;
  Bodies& sample = chosen_.bodies;
  const std::vector<Motion> motion = motion_of(chosen_.places);
  std::ranges::transform(motion, sample.position.begin(), &Motion::position);
  std::ranges::transform(motion, sample.velocity.begin(), &Motion::velocity);
  const Centre centre = text == "centre" ? Centre{global_centre_of_mass(sample), global_centre_of_mass_velocity(sample)}
                                         : find_centre(sample);
  return Motion{centre.position, centre.velocity};
}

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

const std::string& Observer::handle_for(const std::shared_ptr<const Bodies>& bodies, std::uint32_t body) {
  if (handled_among_.lock() != bodies || handled_ != body) handle_ = handle_of(*bodies, body);
  handled_among_ = bodies;
  handled_ = body;
  return handle_;
}

Instant Observer::capture(Run& run, const Appearance& appearance, float* vertices, Extras extras,
                          std::optional<std::uint32_t> tracked, double done) {
  Simulation& simulation = run.simulation();
  simulation.write_vertices(vertices);
  if (extras.velocities) simulation.write_velocities(vertices + 3 * simulation.own_size(), appearance.scales.speed);
  Instant instant{run.steps(),
                  simulation.physics().gravity.time_after(simulation.time(), done * simulation.physics().dt),
                  run.progress().seconds + done / (kFramesPerSecond * run.progress().steps_per_frame),
                  simulation.frame(),
                  motion_of_markers(simulation, appearance),
                  std::exchange(footprints_, {})};
  instant.gravity = simulation.physics().gravity.constant;
  instant.followed = quarry_.find(follow.value_or(run.info()->description.follow), simulation.constants(),
                                  [&](std::span<const std::uint32_t> some) { return simulation.motion_of(some); });
  if (appearance.has_live_gas()) {
    const Scales& scales = appearance.scales;
    write_gas_traits(simulation.store(), vertices + (extras.velocities ? 6 : 3) * simulation.size(),
                     scales.speed * scales.speed, instant.time, scales.megayear_at(instant.time),
                     extras.measure != nullptr ? extras.measure : appearance.measure_for(Colouring::population));
  }
  if (tracked && *tracked < simulation.size()) {
    const std::uint32_t body = *tracked;
    const Bodies& bodies = *simulation.constants();
    instant.tracked = {body,
                       bodies.id[body],
                       is_new_star(simulation.store(), body) ? BodyType::star : bodies.type[body],
                       bodies.mass[body],
                       bodies.names.contains(body) ? bodies.names.at(body) : "",
                       simulation.motion_of({&body, 1})[0],
                       handle_for(simulation.constants(), body),
                       bodies.globes.contains(body) ? std::optional(bodies.globes.at(body)) : std::nullopt};
  }
  return instant;
}

}  // namespace virial::app
