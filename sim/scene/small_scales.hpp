#pragma once

#include "sim/io/body_file.hpp"
#include "sim/scene/scene.hpp"

namespace virial {

/// A part with a smaller median radius would be puffed up by the softening, and gets its own. Zero if it may not.
double largest_small_radius(const Description& scene, const PhysicsChoices& chosen, double softening);

/// For real bodies beside gas, whose block steps need some. It weakens the force on this orbit by 1.5e-6.
inline double softening_for_orbit(double semi_major_axis) { return semi_major_axis / 1000; }

/// In place of a softened leapfrog that was only a default.
void use_block_steps(Physics& physics, const PhysicsChoices& chosen);

/// Softened bodies then feel a fixed point mass as they would a body, and their steps resolve it.
void soften_point_fields(Gravity& gravity);

/// The softening and the step of a smooth system suit the whole. This gives what is far smaller or faster a softening
/// of its own, or a method that follows it, as far as nothing `chosen` or stated by the `first` file stands in the way.
void resolve_small_scales(Scene& scene, const PhysicsChoices& chosen, const BodyFile& first);

}  // namespace virial
