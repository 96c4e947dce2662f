#include "sim/integrate/planets/wisdom_holman.hpp"

#include <numeric>

#include "sim/integrate/extrapolation.hpp"
#include "sim/integrate/planets/kepler.inl"
#include "sim/state/columns.hpp"

namespace virial {
namespace {

using kernels::Phase;
using kernels::Vector;

/// Positions about the first body, and velocities about the centre of mass. The first entry is not used.
class DemocraticSystem {
 public:
  DemocraticSystem(const Bodies& planets, const Gravity& gravity)
      : mass_(planets.mass),
        total_(std::reduce(mass_.begin(), mass_.end())),
        gravity_(gravity),
        phases_(planets.size()) {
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
    for (std::size_t i = 1; i < mass_.size(); ++i) {
      Phase& own = phases_[i];
      own.velocity = add_softening(own.velocity, own.position, impulse * mass_[0], softening2);
      for (std::size_t j = 1; j < i; ++j) {
        const Vector pull =
            kernels::add_attraction({}, plus(phases_[j].position, -1, own.position), impulse, softening2);
        own.velocity = plus(own.velocity, mass_[j], pull);
        phases_[j].velocity = plus(phases_[j].velocity, -mass_[i], pull);
      }
    }
  }

  /// The central body's reflex motion.
  void jump(double dt) {
    const Vector reflex = to_kernel(weighted_sum(&Phase::velocity) / mass_[0]);
    for (Phase& phase : std::span(phases_).subspan(1)) phase.position = plus(phase.position, dt, reflex);
  }

  bool drift(double dt) {
    centre_ += dt * drift_;
    return std::all_of(phases_.begin() + 1, phases_.end(),
                       [&](Phase& phase) { return drift_on_conic(&phase, gravity_.constant * mass_[0], dt); });
  }

  [[nodiscard]] bool passed_close(const Bodies& before, double dt) const {
    for (std::size_t i = 1; i < mass_.size(); ++i) {
      for (std::size_t j = 1; j < i; ++j) {
        if (passes_close(to_kernel(before.position[i] - before.position[j]),
                         plus(phases_[i].position, -1, phases_[j].position),
                         gravity_.constant * (mass_[i] + mass_[j]) * dt * dt))
          return true;
      }
    }
    return false;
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
  [[nodiscard]] Vec3 weighted_sum(Vector Phase::*part) const {
    Vec3 sum;
    for (std::size_t i = 1; i < mass_.size(); ++i) sum += mass_[i] * to_host(phases_[i].*part);
    return sum;
  }

  const std::vector<double>& mass_;
  double total_;
  const Gravity& gravity_;
  Vec3 centre_;
  Vec3 drift_;
  std::vector<Phase> phases_;
};

}  // namespace

void advance_planets(Bodies& planets, const Gravity& gravity, double dt, const std::stop_token& stop) {
  DemocraticSystem system(planets, gravity);
  system.kick(dt / 2);
  system.jump(dt / 2);
  const bool drifted = system.drift(dt);
  system.jump(dt / 2);
  if (!drifted || system.passed_close(planets, dt)) {
    advance_adaptively(planets, gravity, dt, stop);
    return;
  }
  system.kick(dt / 2);
  system.write(planets);
}

}  // namespace virial
