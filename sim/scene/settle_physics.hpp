#pragma once

#include "sim/io/body_file.hpp"
#include "sim/scene/scene.hpp"

namespace virial {

/// Whether a scene runs in a box. `first` is its first component's file.
bool is_periodic(const Description& scene, const BodyFile& first);

/// Gives a scene that has its bodies the physics that they were made for, under what is `chosen`. `first` is its first
/// component's file without the bodies, but with the saved run of any that has one. `source` names it in messages.
void settle_physics(Scene& scene, const BodyFile& first, PhysicsChoices chosen, double gravity,
                    const std::string& source);

}  // namespace virial
