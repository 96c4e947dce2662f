#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/constants.hpp>
#include <optional>

namespace virial::render {

/// From the vertex buffer to the picture. shaders/bodies.glsl does the same.
struct Viewpoint {
  /// In the picture's shorter sides: a field of 37 degrees.
  static constexpr float kFocalLength = 1.5F;

  /// To a space where the eye looks along -z with y up, and a subject is about a unit in radius.
  glm::mat4 view{1};
  float focus = 3;       ///< the distance to what is looked at
  bool fisheye = false;  ///< 180 degrees across the shorter side, with equal angles at equal distances

  /// Each body of a periodic run is shown in one cube, whose middle and side are the vertices'.
  glm::vec4 box{0};
  float slab = 1;
  bool fades = false;

  [[nodiscard]] float focal_length(glm::ivec2 size) const {
    return static_cast<float>(glm::min(size.x, size.y)) * (fisheye ? glm::one_over_pi<float>() : kFocalLength);
  }

  /// Of a point in the eye's space: pixels from the upper left corner, and its depth. Unset if it is behind the eye.
  [[nodiscard]] std::optional<glm::vec3> project(glm::vec3 seen, glm::ivec2 size) const {
    if (!(-seen.z > 1e-4F * focus)) return std::nullopt;
    const float aside = glm::length(glm::vec2(seen));
    const float scale = fisheye && aside > 0 ? glm::atan(aside, -seen.z) / aside : 1 / -seen.z;
    return glm::vec3(0.5F * glm::vec2(size) + focal_length(size) * scale * glm::vec2(seen.x, -seen.y),
                     fisheye ? glm::length(seen) : -seen.z);
  }
};

}  // namespace virial::render
