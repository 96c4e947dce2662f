#pragma once

#include <functional>

#include "sim/io/body_file.hpp"
#include "sim/scene/scene.hpp"

namespace virial {

/// Makes the scene's physics and bodies those of a periodic box. `source` is its first component without the bodies,
/// and the result is what choices are then laid over.
Physics fit_box(Scene& scene, const BodyFile& source, double gravity);

/// By k, at a scale factor; empty unless the scene makes its own universe.
std::function<double(double)> linear_power(const Description& scene, double scale_factor);

/// In ln(a), for a lattice of this side.
double usual_cosmic_step(double side);

/// Of the grid on which the spectrum of so many bodies is measured in full.
inline int spectrum_side(std::size_t count) { return std::clamp(2 * cube_side(count), 16, 512); }

}  // namespace virial
