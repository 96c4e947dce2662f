#pragma once

#include "render/backdrop.hpp"
#include "render/body_buffers.hpp"
#include "render/exposure.hpp"

namespace virial::render {

/// Draws dense bodies as one surface, by splatting (Botsch et al. 2005), and thin ones as vapour before and behind it.
/// The surface has only so many texels as its bodies need, so its cost hardly depends on how near it is.
class RockSurface {
 public:
  RockSurface();

  /// The palette must be bound to unit 0.
  void gather(const BodyBuffers& bodies, const Exposure& exposure, const Rock& rock, const Shading& shading,
              const Backdrop& backdrop, glm::ivec2 size);
  /// Over linear light with premultiplied alpha, of that size.
  void draw_over(const Texture& light) const;

 private:
  static constexpr int kVapourLevels = 7;

  void fit(glm::ivec2 size);
  void inform(const Program& program, const Viewpoint& viewpoint, const Rock& rock) const;
  void cull(const BodyBuffers& bodies, const Exposure& exposure, float spacing_in_texels);
  void smooth_and_light(const Viewpoint& viewpoint, const Rock& rock) const;
  void blur_vapour() const;

  Program cull_;
  Program find_depths_;
  Program splat_;
  Program smooth_{"rays.glsl", "planck.glsl", "rock.glsl", "rock_smooth.comp"};
  Program light_{"rays.glsl", "planck.glsl", "rock.glsl", "rock_light.comp"};
  Program blur_vapour_{"vapour.glsl", "vapour_blur.comp"};
  Program blend_{"planck.glsl", "rock.glsl", "rock_blend.comp"};

  glm::ivec2 size_{0};
  float coarseness_ = 1;  // pixels in a texel of the surface
  glm::ivec2 used_{0};    // of those texels
  int shadow_side_ = 0;
  glm::mat4 to_shadows_{1};
  std::size_t most_listed_ = 0;
  Buffer listed_;
  Buffer tiles_;
  Buffer cells_;
  Buffer shadows_;
  Buffer vapour_;
  std::array<Texture, 2> depths_;
  Texture lit_;
  Texture heat_;
  std::vector<std::array<Texture, 2>> veils_;  // each level's, before and behind the surface
};

}  // namespace virial::render
