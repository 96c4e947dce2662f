#include "sim/integrate/hybrid/scales.hpp"

#include <algorithm>

#include "sim/core/parallel.hpp"

namespace virial {
namespace {

constexpr std::size_t kSamples = 64;
constexpr std::size_t kNeighbours = 8;
constexpr double kWithinChangeover = 0.6;  // of neighbours, for a usual body
// In a substep, neighbours cross so much of the changeover, and a body at that distance turns so far round the
// heaviest.
constexpr double kCrossing = 0.12;
constexpr double kTurn = 0.02;
constexpr double kTurnRoundSun = 0.2;  // paths count as straight in the search for pairs

using Nearest = std::array<std::pair<double, std::uint32_t>, kNeighbours>;

Nearest nearest_to(const Vec3& place, std::span<const Vec3> places) {
  Nearest nearest;
  nearest.fill({HUGE_VAL, kNoBody});
  for (std::uint32_t i = 0; i < places.size(); ++i) {
    const double distance2 = dot(places[i] - place, places[i] - place);
    if (distance2 >= nearest.back().first || distance2 == 0) continue;
    nearest.back() = {distance2, i};
    std::ranges::sort(nearest);
  }
  return nearest;
}

}  // namespace

Neighbourhoods::Neighbourhoods(const Swarm& swarm) {
  const std::vector<std::uint32_t>& active = swarm.active();
  std::vector<Vec3> places(active.size());
  parallel_for(active.size(), kBodiesInTask, [&](std::size_t k) { places[k] = swarm.particles[active[k]].position; });
  // One body alone has only its tracers to go by.
  const std::size_t count = active.size() > 1 ? active.size() : swarm.particles.size();
  const std::size_t samples = std::min(count, kSamples);
  const auto sampled = [&](std::size_t k) {
    return active.size() > 1 ? active[k * count / samples] : static_cast<std::uint32_t>(k * count / samples);
  };
  std::vector<Nearest> nearest(samples);
  parallel_for(samples, 1 + 8 * kLightWork / (places.size() + 1),
               [&](std::size_t k) { nearest[k] = nearest_to(swarm.particles[sampled(k)].position, places); });
  double sum = 0;
  double found = 0;
  for (std::size_t k = 0; k < samples; ++k) {
    samples_.push_back(sampled(k));
    double furthest2 = 0;
    for (const auto& [distance2, i] : nearest[k]) {
      if (i == kNoBody) break;
      furthest2 = distance2;
      neighbours_.emplace_back(sampled(k), active[i]);
    }
    if (furthest2 == 0) continue;
    sum += 1 / std::sqrt(furthest2);
    ++found;
  }
  // So few bodies are all one close group.
  if (sum > 0)
    changeover_ =
        found / sum * (swarm.particles.size() <= kNeighbours ? 40 : std::cbrt(kWithinChangeover / kNeighbours));
}

double Neighbourhoods::longest_step(const Swarm& swarm) const {
  double round_sun = kTurnRoundSun * swarm.shortest_time_round_sun();
  for (const std::uint32_t i : samples_)
    round_sun = std::min(round_sun, kTurnRoundSun * swarm.time_round_sun(swarm.particles[i]));
  if (std::ranges::all_of(neighbours_,
                          [&](const BodyPair& pair) { return swarm.particles[pair.first].partner == pair.second; }))
    return round_sun;
  double speed2 = 0;
  for (const auto& [i, j] : neighbours_) {
    const Vec3 velocity = swarm.centre_of(swarm.particles[i], &Particle::velocity) -
                          swarm.centre_of(swarm.particles[j], &Particle::velocity);
    speed2 += dot(velocity, velocity) / static_cast<double>(neighbours_.size());
  }
  const double gm = swarm.physics().gravity.constant * swarm.greatest_mass();
  return std::min(round_sun,
                  changeover_ / std::sqrt(speed2 / (kCrossing * kCrossing) + gm / changeover_ / (kTurn * kTurn)));
}

}  // namespace virial
