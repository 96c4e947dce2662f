#pragma once

#include <functional>

#include "sim/io/body_file.hpp"
#include "sim/scene/scene.hpp"

namespace virial {

/// Whether a cosmological file says enough of its universe to expand.
bool can_expand(const BodyFile& file);

/// Makes the scene's physics and bodies those of a periodic box. `source` is its first component without the bodies,
/// and the result is what the choices are then laid over.
Physics fit_box(Scene& scene, BodyFile source, double gravity, const PhysicsChoices& chosen);

/// By k, at a scale factor; empty unless the scene makes its own universe.
std::function<double(double)> linear_power(const Description& scene, double scale_factor);

/// Of the grid on which the spectrum of so many bodies is measured in full.
inline int spectrum_side(std::size_t count) { return std::clamp(2 * cube_side(count), 16, 512); }

}  // namespace virial
