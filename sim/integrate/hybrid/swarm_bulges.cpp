// The J2 of a swarm's oblate bodies, of which there are few.
#include <algorithm>
#include <numeric>

#include "sim/core/parallel.hpp"
#include "sim/integrate/bulge.hpp"
#include "sim/integrate/hybrid/swarm.hpp"
#include "sim/physics/physics.inl"

namespace virial {

void Swarm::list_bulges(const Bodies& bodies) {
  for (const auto& [number, globe] : bodies.globes) {
    if (!globe.is_oblate()) continue;
    const auto body = static_cast<std::uint32_t>(std::ranges::find(body_numbers_, number) - body_numbers_.begin());
    particles[body].bulge = bulges_.size();
    bulges_.push_back({body, &globe});
  }
}

// The sun's velocity follows from the others', and no changeover splits its attraction.
void Swarm::kick_by_bulges(double changeover, double dt) {
  for (const Bulge& bulge : bulges_) {
    if (!is_there(bulge.body)) continue;
    Particle& planet = particles[bulge.body];
    std::vector<Vec3> reactions(particles.size() / kBodiesInTask + 1);
    parallel_for(reactions.size(), 1, [&](std::size_t task) {
      for (std::size_t i = task * kBodiesInTask; i < std::min(particles.size(), (task + 1) * kBodiesInTask); ++i) {
        const Vec3 offset = particles[i].position - planet.position;
        const double distance2 = dot(offset, offset) + planet.half_softening2 + particles[i].half_softening2;
        if (offset == Vec3() || !is_there(i) || !feels_bulge_of(bulge.globe, distance2)) continue;
        const double whole = kernels::inverse_cube(distance2);
        const double share = i == sun_ || bulge.body == sun_
                                 ? 1
                                 : kernels::far_inverse_cube(whole, distance2, 1 / changeover, 1.0) / whole;
        const Vec3 gain = dt * gravity_ * share * attraction_of_bulge(bulge.globe, offset);
        if (i != sun_) particles[i].velocity += mass_of(bulge.body) * gain;
        reactions[task] -= mass_of(i) * gain;
      }
    });
    if (bulge.body != sun_) planet.velocity += std::accumulate(reactions.begin(), reactions.end(), Vec3());
  }
}

void Swarm::count_bulges(double sign, Passed& passed) const {
  for (const Bulge& bulge : bulges_) {
    for (std::size_t i = 0; i < particles.size() && is_there(bulge.body); ++i) {
      if (!is_there(i)) continue;
      const double potential = sign * gravity_ * mass_of(bulge.body) *
                               potential_of_bulge(bulge.globe, particles[i].position - particles[bulge.body].position);
      passed.work += mass_of(i) * potential;
      if (mass_of(i) == 0) passed.tracer_work += potential;
    }
  }
}

void Swarm::forget_bulges_between(std::uint32_t first, std::uint32_t second, Passed& passed) const {
  const Vec3 offset = particles[first].position - particles[second].position;
  for (const std::uint32_t body : {first, second})
    passed.work -= gravity_ * mass_of(first) * mass_of(second) * potential_of_bulge(oblate(particles[body]), offset);
}

}  // namespace virial
