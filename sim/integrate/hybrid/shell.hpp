// The near part of a hybrid step is cut into shells, as in SyMBA (Duncan, Levison and Lee 1998). A shell has the force
// that lies between two changeovers, of which the inner is half the outer. It kicks three times as often as the shell
// outside it.
#pragma once

#include "sim/integrate/bulge.hpp"
#include "sim/integrate/hybrid/swarm.hpp"
#include "sim/physics/physics.inl"

namespace virial {

/// Paths bend within a step, so pairs are listed somewhat further out than their force goes.
inline constexpr double kListedBeyond = 1.05;
inline constexpr int kShellSubsteps = 3;

/// The shell's acceleration of `a` toward `b`, for G m = 1 and kicks at this interval.
template <bool IsShifted>
Vec3 shell_attraction(const Swarm& swarm, const Particle& a, const Particle& b, double per_changeover,
                      double interval) {
  const auto place_of = [&](const Particle& body) {
    return body.is_tight(interval) ? swarm.centre_of(body, &Particle::position) : body.position;
  };
  Vec3 offset = place_of(b) - place_of(a);
  if constexpr (IsShifted) offset += b.shift - a.shift;
  const double distance2 = dot(offset, offset) + a.half_softening2 + b.half_softening2;
  const double whole = kernels::inverse_cube(distance2);
  const double part = kernels::far_inverse_cube(whole, distance2, 2 * per_changeover, 1.0) -
                      kernels::far_inverse_cube(whole, distance2, per_changeover, 1.0);
  if ((a.bulge & b.bulge) == kNoBody || part == 0) [[likely]]
    return part * offset;
  return part * offset -
         part / whole * (attraction_of_bulge(swarm.oblate(a), offset) + attraction_of_bulge(swarm.oblate(b), offset));
}

/// Simpson's kicks of 1, 3, 3 and 1 eighths, of which the inner two have a force gradient. `shift(factor)` sets the
/// bodies' shifts to that multiple of their accelerations, and `kick` takes whether they count and the kick's length.
void cross_shell(double dt, const auto& shift, const auto& kick, const auto& drift) {
  const double substep = dt / kShellSubsteps;
  kick(std::false_type(), dt / 8);
  for (int left = kShellSubsteps; left-- > 0;) {
    drift(substep);
    if (left > 0) shift(substep * substep / 8);
    left > 0 ? kick(std::true_type(), 9 * substep / 8) : kick(std::false_type(), dt / 8);
  }
}

}  // namespace virial
