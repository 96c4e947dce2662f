#pragma once

#include "render/body_style.hpp"
#include "sim/scene/view.hpp"

namespace virial::app {

/// Runs of tints, each from its first to the next one's.
enum Tint : std::uint8_t {
  kYoungTints = 0,   ///< dusty, blue, fading, by age
  kDiscTints = 64,   ///< by age
  kStarTints = 160,  ///< hot to cool
  kBulgeTints = 224,
  kPaintTints = 245,  ///< as Paint, and as the origins
  kGasTint = 253,
  kNebulaTint = 254,
  kDarkTint = 255,
};

/// Its ramp is the one that `colouring` uses. Ramps change evenly in Oklab (Ottosson 2020).
const render::Palette& palette_for(Colouring colouring);

/// From linear light, for the canvas.
glm::vec4 to_srgb(glm::vec3 linear, float alpha = 1);

}  // namespace virial::app
