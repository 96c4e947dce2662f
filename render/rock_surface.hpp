#pragma once

#include "render/backdrop.hpp"
#include "render/body_buffers.hpp"
#include "render/exposure.hpp"

namespace virial::render {

/// Draws dense bodies as one surface, by splatting (Botsch et al. 2005), and thin ones as vapour before and behind it.
/// The surface has only so many texels as its bodies need, so its cost hardly depends on how near it is.
class RockSurface {
 public:
  /// The palette must be bound to unit 0.
  void gather(const BodyBuffers& bodies, const Exposure& exposure, const Rock& rock, const Shading& shading,
              const Backdrop& backdrop, glm::ivec2 size);
  /// Over linear light with premultiplied alpha, of that size.
  void draw_over(const Texture& light) const;

 private:
  static constexpr int kVapourLevels = 7;

  void fit(glm::ivec2 size);
  void inform(const Program& program, const Viewpoint& viewpoint, const Rock& rock) const;
  void smooth_and_light(const Viewpoint& viewpoint, const Rock& rock) const;
  void blur_vapour() const;

  Program find_depths_{{"bodies.glsl", "planck.glsl", "bending.glsl", "ring_cells.glsl", "close_up.glsl", "rock.glsl",
                        "rock_bodies.glsl", "rock_depths.comp"},
                       Backdrop::constants()};
  Program splat_{{"bodies.glsl", "planck.glsl", "bending.glsl", "ring_cells.glsl", "close_up.glsl", "patterns.glsl",
                  "rock.glsl", "rock_bodies.glsl", "vapour.glsl", "rock_splat.comp"},
                 Backdrop::constants()};
  Program smooth_{"rays.glsl", "planck.glsl", "rock.glsl", "rock_smooth.comp"};
  Program light_{"rays.glsl", "planck.glsl", "rock.glsl", "rock_light.comp"};
  Program blur_vapour_{"vapour.glsl", "vapour_blur.comp"};
  Program blend_{"planck.glsl", "rock.glsl", "rock_blend.comp"};

  glm::ivec2 size_{0};
  float coarseness_ = 1;  // pixels in a texel of the surface
  glm::ivec2 used_{0};    // of those texels
  int shadow_side_ = 0;
  glm::mat4 to_shadows_{1};
  Buffer cells_;
  Buffer shadows_;
  Buffer vapour_;
  std::array<Texture, 2> depths_;
  Texture lit_;
  Texture heat_;
  std::vector<std::array<Texture, 2>> veils_;  // each level's, before and behind the surface
};

}  // namespace virial::render
