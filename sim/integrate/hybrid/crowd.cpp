#include "sim/integrate/hybrid/crowd.hpp"

#include <numeric>

#include "sim/core/parallel.hpp"
#include "sim/integrate/hybrid/shell.hpp"

namespace virial {
namespace {

constexpr std::size_t kGrain = 256;

}  // namespace

std::unique_ptr<const Crowd> Crowd::of(const Swarm& swarm, const CloseGroups::Group& group, double changeover,
                                       double dt, int depth) {
  constexpr double kMargin = 1.25;  // as the inner pairs are listed once for all of dt
  std::vector<std::uint8_t> is_inner(group.pairs.size());
  parallel_for(is_inner.size(), 2 * kGrain, [&](std::size_t i) {
    const Particle& a = swarm.particles[group.pairs[i].first];
    const Sweep one = swarm.sweep_of(a, dt);
    const Sweep other = swarm.sweep_of(swarm.particles[group.pairs[i].second], dt);
    const double reach = one.radius + other.radius + kMargin * changeover / 2;
    is_inner[i] = a.partner == group.pairs[i].second || least_distance2(one, other) < reach * reach ? 1 : 0;
  });
  CloseGroups::Group inner{.bodies = group.bodies};
  for (std::size_t i = 0; i < is_inner.size(); ++i) {
    if (is_inner[i] != 0) inner.pairs.push_back(group.pairs[i]);
  }
  if (3 * inner.pairs.size() > 2 * group.pairs.size()) return nullptr;
  return std::make_unique<Crowd>(swarm, group.pairs, inner, changeover, dt, depth);
}

Crowd::Crowd(const Swarm& swarm, std::span<const BodyPair> pairs, const CloseGroups::Group& inner, double changeover,
             double dt, int depth)
    : per_changeover_(1 / changeover),
      bodies_(inner.bodies),
      first_neighbour_(swarm.particles.size() + 1),
      neighbours_(2 * pairs.size()),
      inner_(swarm, inner, changeover / 2, dt, depth + 1) {
  for (const auto& [first, second] : pairs) {
    ++first_neighbour_[first];
    ++first_neighbour_[second];
  }
  std::inclusive_scan(first_neighbour_.begin(), first_neighbour_.end(), first_neighbour_.begin());
  for (const auto& [first, second] : pairs) {
    neighbours_[--first_neighbour_[first]] = second;
    neighbours_[--first_neighbour_[second]] = first;
  }
}

template <bool IsShifted>
Vec3 Crowd::acceleration_of(const Swarm& swarm, std::uint32_t body, double interval) const {
  const auto felt_by = [&](std::uint32_t i) {
    const Particle& target = swarm.particles[i];
    Vec3 sum;
    for (std::uint32_t k = first_neighbour_[i]; k < first_neighbour_[i + 1]; ++k) {
      const Particle& source = swarm.particles[neighbours_[k]];
      if (neighbours_[k] != target.partner)
        sum += source.mass * shell_attraction<IsShifted>(swarm, target, source, per_changeover_, interval);
    }
    return swarm.physics().gravity.constant * sum;
  };
  const Particle& own = swarm.particles[body];
  if (!own.is_tight(interval)) return felt_by(body);
  const double other_mass = swarm.particles[own.partner].mass;
  return (own.mass * felt_by(body) + other_mass * felt_by(own.partner)) / (own.mass + other_mass);
}

Passed Crowd::advance(Swarm& swarm, double dt) const {
  const double interval = dt / kShellSubsteps;
  Passed passed{.evaluations = kShellSubsteps * bodies_.size()};
  cross_shell(
      dt,
      [&](double factor) {
        parallel_for(bodies_.size(), kGrain, [&](std::size_t i) {
          swarm.particles[bodies_[i]].shift = factor * acceleration_of<false>(swarm, bodies_[i], interval);
        });
      },
      [&](auto is_shifted, double length) {
        parallel_for(bodies_.size(), kGrain, [&](std::size_t i) {
          swarm.particles[bodies_[i]].velocity +=
              length * acceleration_of<decltype(is_shifted)::value>(swarm, bodies_[i], interval);
        });
      },
      [&](double substep) { passed.add(inner_.advance(swarm, substep)); });
  return passed;
}

}  // namespace virial
