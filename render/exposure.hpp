// What a picture is to show.
#pragma once

#include "render/body_style.hpp"
#include "render/close_up.hpp"
#include "render/viewpoint.hpp"

namespace virial::render {

/// All but two take their colours from the ramp. Speeds of 0 to 1, and of -1 to 1 away from the eye, span it, as do
/// warmths of 0.0001 to 1. The last two show gas alone, and need traits.
enum class Colouring : std::uint8_t { tint, origin, speed, density, line_of_sight, gas_density, temperature };

struct Shading {
  const Palette* palette = nullptr;
  Colouring colouring = Colouring::tint;
  unsigned shown_groups = ~0U;  ///< a bit for each
  float dust = 1;
  float gas_opacity = 0;  ///< the optical depth of a unit of weight on the unit disc; zero if gas shines instead
  float evenness = 1;     ///< bodies from a lattice are less noisy than so many random ones, and need less smoothing
  float bloom = 0.4F;
  bool filmic = false;
  bool is_galaxy = false;   ///< the bodies are samples of a smooth system of stars
  bool has_spikes = false;  ///< as through a telescope
  bool metered = true;
  float stops = 0;
  glm::vec2 density_decades{-2, 2};  ///< at the ramp's ends, of all shown weight spread over the unit disc
};

/// The group that gas joins when it becomes a star.
inline constexpr unsigned kNewStarGroup = 4;

/// One instant of a picture.
struct Exposure {
  Viewpoint viewpoint;
  float drift = 0;                        ///< bodies are drawn at position + drift * velocity
  float share = 1;                        ///< of the picture's light
  CloseUp close_up;                       ///< the last exposure's is drawn, and each one's hides bodies
  std::optional<glm::mat4> to_milky_way;  ///< if one is shown: to its middle and axes, where the Sun is at x = -0.5
};

}  // namespace virial::render
