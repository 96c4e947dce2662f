#pragma once

#include <span>
#include <vector>

#include "sim/scene/description.hpp"

namespace virial::app {

/// Passes through every keyframe, eases in and out at the ends, and never overshoots. `path` must not be empty.
Pose pose_on_path(std::span<const Keyframe> path, double seconds);

/// The scene's [camera], with what it leaves out taken from a view that fits the bodies.
Pose fixed_view(const Description& scene, Pose fitted);

/// A steady turn about the target.
std::vector<Keyframe> orbit_path(const Pose& start, double seconds, double degrees);

/// Few of the `samples`, through which the path stays within a hundredth of the picture of all.
std::vector<Keyframe> fit_keyframes(std::span<const Keyframe> samples);

/// Keeps the path in order. A keyframe that is at that time already is replaced.
void set_keyframe(std::vector<Keyframe>& path, const Keyframe& keyframe);

}  // namespace virial::app
