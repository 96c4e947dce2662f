// General relativity between two bodies, as far as the post-Newtonian series goes. The integrators that follow close
// orbits apply it.
#pragma once

#include "sim/engine/module.hpp"
#include "sim/modules/relativity/post_newtonian.inl"

namespace virial {

std::shared_ptr<const Module> relativity_module();

struct PostNewtonian {
  PostNewtonian(double gravity, double per_light_speed, double mass, double other_mass)
      : gm(gravity * (mass + other_mass)),
        ratio(gm > 0 ? mass / (mass + other_mass) * other_mass / (mass + other_mass) : 0),
        per_c(per_light_speed) {}

  /// Of the second body about the first, beyond Newton's: the first order, and radiation reaction.
  [[nodiscard]] Vec3 acceleration(const Vec3& offset, const Vec3& velocity) const {
    const double distance2 = dot(offset, offset);
    if (distance2 == 0) return {};
    const double per_distance = 1 / std::sqrt(distance2);
    const Vec3 direction = per_distance * offset;
    const Vec3 beta = per_c * velocity;
    double radial = 0;
    double along = 0;
    kernels::post_newtonian(dot(beta, beta), dot(direction, beta), gm * per_distance * per_c * per_c, ratio, &radial,
                            &along);
    return -gm * per_distance * per_distance * (radial * direction + along * beta);
  }

  /// The sum of their Schwarzschild radii. Nothing that falls within it comes back.
  [[nodiscard]] double horizons() const { return 2 * gm * per_c * per_c; }
  /// From there they plunge within a few turns, so an orbit that is not followed turn by turn ends there.
  [[nodiscard]] double last_stable_orbit() const { return 3 * horizons(); }

  /// Changes a bound orbit by what it would on average in `dt`. Returns false if the bodies merge in that time.
  bool average_over(double dt, Vec3& offset, Vec3& velocity) const;

  double gm;
  double ratio;  ///< the reduced mass over the whole
  double per_c;
};

}  // namespace virial
