#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>
#include <optional>
#include <string>
#include <vector>

namespace virial::render {

enum class Surface : std::uint8_t { rocky, icy, banded, cloudy, earth, mapped, star };

inline constexpr float kRingReach = 3.2;  ///< in a world's radii

/// A body at its true size. Vectors are in the Viewpoint's space, unless they are in its own axes.
struct World {
  glm::vec3 centre{0};
  float radius = 0;  ///< at its equator
  float flattening = 0;
  glm::mat3 axes{1};  ///< the first points to longitude zero, and the last to its pole
  float turned = 0;   ///< of those about the pole, in radians
  glm::vec3 to_sun{0, 0, 1};
  float sun_radius = 0;                ///< an angle
  std::array<glm::vec4, 4> casters{};  ///< balls that may shade it, from its centre and in its radii

  Surface surface = Surface::rocky;
  glm::vec3 colour{1};  ///< linear
  float contrast = 1;
  std::uint32_t seed = 0;
  glm::vec4 air{0};  ///< optical depths, and a scale height in its radii
  std::string map;   ///< an equirectangular picture's file
  bool has_saturns_rings = false;
};

struct BlackHole {
  glm::vec3 centre{0};
  float gravitational_radius = 0;  ///< GM/c²
};

/// The gas, drawn as a lit surface with vapour round it. Its second trait is in kelvin.
struct Rock {
  enum class Colouring : std::uint8_t { natural, origin, temperature, material };

  float spacing = 0;  ///< of bodies of unit weight, where they are packed as granite
  Colouring colouring = Colouring::natural;
  glm::vec3 target{0};    ///< shadows are cast round it
  glm::mat3 sun_axes{1};  ///< the last points to the sun
  glm::vec4 cut{0};       ///< a plane, in front of which nothing is shown
};

/// All that is traced and not splatted.
struct CloseUp {
  std::vector<World> worlds;     ///< those that look largest first
  std::vector<BlackHole> holes;  ///< likewise
  float per_light = 0;           ///< takes the vertices' velocities to c's
  std::size_t grains = 0;        ///< bodies that may make a ring
  std::string sky;               ///< empty, "stars", or an equirectangular picture's file
  glm::mat3 to_source{1};        ///< turns the Viewpoint's axes
  std::optional<Rock> rock;

  [[nodiscard]] bool affects_bodies() const { return !worlds.empty() || !holes.empty(); }
  [[nodiscard]] bool is_empty() const { return !affects_bodies() && sky.empty() && !rock; }
};

}  // namespace virial::render
