#include "sim/integrate/planets/wisdom_holman.hpp"

#include <map>
#include <numeric>
#include <optional>

#include "sim/core/parallel.hpp"

namespace virial {
namespace {

using kernels::Phase;
using kernels::Vector;

/// Positions about the first body, and velocities about the centre of mass. The first entry is not used.
class DemocraticSystem {
 public:
  /// Bodies with the same entry in `groups` attract each other in the drift, and not in the kicks.
  DemocraticSystem(const Bodies& planets, const Physics& physics, std::vector<std::size_t> groups)
      : before_(planets),
        mass_(planets.mass),
        total_(std::reduce(mass_.begin(), mass_.end())),
        physics_(physics),
        gravity_(physics.gravity),
        groups_(std::move(groups)),
        phases_(planets.size()),
        radii_(planets.size()) {
    for (std::size_t i = 0; i < radii_.size() && physics.merging; ++i) radii_[i] = planets.radius_of(i);
    for (std::size_t i = 0; i < mass_.size(); ++i) {
      centre_ += mass_[i] / total_ * planets.position[i];
      drift_ += mass_[i] / total_ * planets.velocity[i];
    }
    for (std::size_t i = 1; i < mass_.size(); ++i)
      phases_[i] = {to_kernel(planets.position[i] - planets.position[0]), to_kernel(planets.velocity[i] - drift_)};
  }

  void kick(double dt) {
    const double impulse = gravity_.constant * dt;
    const double softening2 = gravity_.softening * gravity_.softening;
    parallel_for(mass_.size(), kGrain, [&](std::size_t i) {
      const Vector place = phases_[i].position;
      Vector gain = add_softening({}, place, impulse * mass_[0], softening2);
      for (std::size_t j = 1; j < mass_.size(); ++j) {
        if (groups_[j] != groups_[i])
          gain = add_attraction(gain, plus(phases_[j].position, -1, place), impulse * mass_[j], softening2);
      }
      phases_[i].velocity = plus(phases_[i].velocity, 1, gain);
    });
  }

  /// Up to the second kick. Returns false if a conic was not found.
  bool open_step(double dt, const std::stop_token& stop) {
    kick(dt / 2);
    jump(dt / 2);
    const bool drifted = drift(dt, stop);
    jump(dt / 2);
    return drifted;
  }

  /// Whether a body has turned a radian about the centre in the step, or come near to touching it.
  [[nodiscard]] bool has_plunged(double dt) const {
    const double gm = gravity_.constant * mass_[0];
    for (std::size_t i = 1; i < mass_.size(); ++i) {
      const Vec3 start = before_.position[i] - before_.position[0];
      const Vec3 end = to_host(phases_[i].position);
      const Vec3 velocity = to_host(phases_[i].velocity);
      const Vec3 spin = cross(end, velocity);
      const bool has_turned =
          dt * dot(start, before_.velocity[i] - before_.velocity[0]) < 0 && dt * dot(end, velocity) > 0;
      const double eccentricity = norm(cross(velocity, spin) / gm - end / norm(end));
      const double nearest =
          has_turned ? dot(spin, spin) / (gm * (1 + eccentricity)) : std::min(norm(start), norm(end));
      if (gm * dt * dt > nearest * nearest * nearest || nearest < 1.1 * (radii_[0] + radii_[i])) return true;
    }
    return false;
  }

  /// The same number for all bodies that a chain of close passes joins.
  [[nodiscard]] std::vector<std::size_t> close_groups(double dt) const {
    std::vector<std::vector<std::size_t>> met(mass_.size());
    parallel_for(mass_.size(), kGrain, [&](std::size_t i) {
      for (std::size_t j = 1; j < i; ++j) {
        if (passes_close(to_kernel(before_.position[i] - before_.position[j]),
                         plus(phases_[i].position, -1, phases_[j].position),
                         gravity_.constant * (mass_[i] + mass_[j]) * dt * dt, radii_[i] + radii_[j]))
          met[i].push_back(j);
      }
    });
    std::vector<std::size_t> groups = groups_;
    for (std::size_t i = 0; i < met.size(); ++i) {
      for (const std::size_t j : met[i]) {
        if (groups[i] != groups[j]) std::ranges::replace(groups, std::size_t{groups[i]}, std::size_t{groups[j]});
      }
    }
    return groups;
  }

  void write(Bodies& planets) const {
    planets.position[0] = centre_ - weighted_sum(&Phase::position) / total_;
    planets.velocity[0] = drift_ - weighted_sum(&Phase::velocity) / mass_[0];
    for (std::size_t i = 1; i < mass_.size(); ++i) {
      planets.position[i] = planets.position[0] + to_host(phases_[i].position);
      planets.velocity[i] = drift_ + to_host(phases_[i].velocity);
    }
  }

 private:
  static constexpr std::size_t kGrain = 64;

  /// The central body's reflex motion.
  void jump(double dt) {
    const Vector reflex = to_kernel(weighted_sum(&Phase::velocity) / mass_[0]);
    for (Phase& phase : std::span(phases_).subspan(1)) phase.position = plus(phase.position, dt, reflex);
  }

  bool drift(double dt, const std::stop_token& stop) {
    centre_ += dt * drift_;
    std::vector<std::size_t> sizes(mass_.size());
    for (const std::size_t group : groups_) ++sizes[group];
    std::map<std::size_t, std::vector<std::size_t>> close;
    for (std::size_t i = 1; i < mass_.size(); ++i) {
      if (sizes[groups_[i]] > 1) {
        close[groups_[i]].push_back(i);
      } else if (!drift_on_conic(&phases_[i], gravity_.constant * mass_[0], dt)) {
        return false;
      }
    }
    for (const auto& [group, members] : close) drift_together(members, dt, stop);
    return true;
  }

  /// As in Chambers (1999), but with a sharp changeover.
  void drift_together(std::span<const std::size_t> members, double dt, const std::stop_token& stop) {
    Bodies group = select(before_, members);
    for (std::size_t k = 0; k < members.size(); ++k) {
      group.position[k] = to_host(phases_[members[k]].position);
      group.velocity[k] = to_host(phases_[members[k]].velocity);
    }
    Physics about_centre = physics_;
    about_centre.gravity.fields = {{.mass = mass_[0]}};
    advance_adaptively(group, about_centre, dt, stop);
    for (std::size_t k = 0; k < members.size(); ++k)
      phases_[members[k]] = {to_kernel(group.position[k]), to_kernel(group.velocity[k])};
  }

  [[nodiscard]] Vec3 weighted_sum(Vector Phase::*part) const {
    Vec3 sum;
    for (std::size_t i = 1; i < mass_.size(); ++i) sum += mass_[i] * to_host(phases_[i].*part);
    return sum;
  }

  const Bodies& before_;
  const std::vector<double>& mass_;
  double total_;
  const Physics& physics_;
  const Gravity& gravity_;
  std::vector<std::size_t> groups_;
  Vec3 centre_;
  Vec3 drift_;
  std::vector<Phase> phases_;
  std::vector<double> radii_;
};

/// Returns false, and moves nothing, if the whole step must be adaptive.
bool map_planets(Bodies& planets, const Physics& physics, double dt, const std::stop_token& stop) {
  std::vector<std::size_t> apart(planets.size());
  std::iota(apart.begin(), apart.end(), 0);
  std::optional<DemocraticSystem> system(std::in_place, planets, physics, apart);
  if (!system->open_step(dt, stop) || system->has_plunged(dt)) return false;
  if (std::vector<std::size_t> groups = system->close_groups(dt); groups != apart) {
    if (planets.size() <= kFewBodies) return false;
    if (!system.emplace(planets, physics, std::move(groups)).open_step(dt, stop)) return false;
  }
  system->kick(dt / 2);
  system->write(planets);
  return true;
}

}  // namespace

bool has_companion(const Bodies& planets) {
  return std::any_of(planets.mass.begin() + 1, planets.mass.end(),
                     [&](double mass) { return mass > kCompanionMass * planets.mass[0]; });
}

bool has_corrections(const Bodies& planets, const Physics& physics) {
  return physics.relativity ||
         std::ranges::any_of(planets.globes, [](const auto& entry) { return entry.second.is_oblate(); });
}

Passed advance_planets(Bodies& planets, const Physics& physics, double dt, const std::stop_token& stop) {
  const bool is_exact = physics.gravity.method.accuracy == Accuracy::high && planets.size() <= kMostExactPlanets;
  if (is_exact || has_companion(planets) || has_corrections(planets, physics) ||
      !map_planets(planets, physics, dt, stop))
    return advance_adaptively(planets, physics, dt, stop);
  return {};
}

}  // namespace virial
