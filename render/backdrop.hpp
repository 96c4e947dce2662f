#pragma once

#include <functional>
#include <optional>
#include <span>

#include "render/close_up.hpp"
#include "render/maps.hpp"
#include "render/viewpoint.hpp"

namespace virial::render {

/// Traces a CloseUp: the sky, the black holes' shadows, and the worlds with their rings.
class Backdrop {
 public:
  /// For shaders that know of rings.
  static std::string constants();

  /// Counts the bodies round the largest world that may have a ring. `visit_bodies` runs a program over them.
  void measure_ring(const CloseUp& close_up, const std::function<void(const Program&)>& visit_bodies);
  /// Gives a program the uniforms and the texture of close_up.glsl.
  void inform(const Program& splat, const CloseUp& close_up, const Viewpoint& viewpoint) const;
  /// In linear light, with premultiplied alpha.
  const Texture& draw(const CloseUp& close_up, const Viewpoint& viewpoint, glm::ivec2 size);

 private:
  const Texture& milky_way();
  void draw_sky(const CloseUp& close_up, const Viewpoint& viewpoint);
  void draw_world(const World& world, const Viewpoint& viewpoint, bool has_own_ring, std::span<const BlackHole> holes);

  Maps maps_;
  std::optional<Program> sky_;
  std::map<std::tuple<Surface, bool, bool>, Program> worlds_;  // with and without rings, and a lens
  std::optional<Program> count_ring_;
  std::optional<Program> finish_ring_;

  glm::ivec2 size_{0};
  Texture light_;
  Framebuffer framebuffer_;
  Texture milky_way_;
  Texture nothing_;
  glm::ivec2 ring_cells_{0};
  Buffer ring_counts_;
  Texture ring_;
  std::optional<std::size_t> ringed_;  // which world has it
};

}  // namespace virial::render
