#pragma once

#include <vector>

#include "render/body_buffers.hpp"
#include "render/camera.hpp"
#include "render/image.hpp"

namespace virial::render {

inline constexpr int kLargestPicture = 8192;  ///< pixels along either side

/// Draws bodies as additive light, off screen and in compute shaders alone. Equal input gives equal pixels.
///
/// Light is summed in integers, blurred through a pyramid as far as the local number of bodies calls for, and toned.
class Renderer {
 public:
  /// `placement` takes the buffer's positions to the camera's world.
  void draw(const BodyBuffers& bodies, const glm::mat4& placement, const Camera& camera, glm::ivec2 size);

  /// Copies the picture to the middle of the window, as large as fits.
  void present(glm::ivec2 window_size) const;
  [[nodiscard]] Image read() const;

 private:
  /// All that depends on the picture's size.
  struct Targets {
    Targets() = default;
    explicit Targets(glm::ivec2 picture_size);

    glm::ivec2 size{0};
    glm::ivec2 padded{0};  // so that every level halves exactly
    Buffer sums;
    std::vector<Texture> sharp;   // the light at full, half, quarter... resolution
    std::vector<Texture> smooth;  // each level of it blended with those above
    Texture picture;
    Framebuffer framebuffer;
    Buffer readback;
  };

  ComputeProgram splat_{"splat.comp"};
  ComputeProgram resolve_{"resolve.comp"};
  ComputeProgram shrink_{"shrink.comp"};
  ComputeProgram blend_{"blend.comp"};
  ComputeProgram tone_{"tone.comp"};
  Targets targets_;
};

}  // namespace virial::render
