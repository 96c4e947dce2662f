#pragma once

#include "app/view/markers.hpp"
#include "render/close_up.hpp"

namespace virial::app {

/// Whether rock is drawn as a surface, and not as a glow of measures.
bool shows_surface(const Appearance& appearance, const Look& look);

/// The sky, and the markers that look large enough to be traced, as from `lens` at a time of the run.
render::CloseUp close_up_of(const Markers::Sitting& now, const Lens& lens, const Look& look, double time);

/// In pixels: the radius of its ball, or for a black hole that of its shadow or a part of its Einstein ring.
double apparent_radius(const Appearance& appearance, const Marker& marker, const Vec3& position, const Lens& lens);

}  // namespace virial::app
