#pragma once

#include "app/view/appearance.hpp"
#include "render/close_up.hpp"

namespace virial::app {

/// Of the main sequence's star of that mass, in linear light. Unset without known units.
std::optional<glm::vec3> star_colour(const Marker& star, const Scales& scales);

/// A world's surface, colour and air: by its texture, its name, or else its size and density.
render::World complexion_of(const Marker& marker, const Scales& scales);

}  // namespace virial::app
