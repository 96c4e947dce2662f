#pragma once

#include <glm/glm.hpp>
#include <optional>

namespace virial::render {

/// From the vertex buffer to the picture. shaders/bodies.glsl does the same.
struct Viewpoint {
  /// To a space where the eye looks along -z with y up, and a subject is about a unit in radius.
  glm::mat4 view{1};
  float focus = 3;       ///< the distance to what is looked at
  bool fisheye = false;  ///< with equal angles at equal distances
  /// In the picture's shorter sides. Zero gives a field of 37 degrees, or a fisheye of 180.
  float focal = 0;
  /// How far one eye of two is right of the middle. Flat pictures then agree at the focus. A fisheye's eye goes round a
  /// circle with its gaze, and comes to the middle toward the poles.
  float eye = 0;

  /// Each body of a periodic run is shown in one cube, whose middle and side are the vertices'.
  glm::vec4 box{0};
  float slab = 1;
  bool fades = false;

  [[nodiscard]] float focal_length(glm::ivec2 size) const {
    return static_cast<float>(glm::min(size.x, size.y)) * (focal > 0 ? focal
                                                           : fisheye ? 1 / glm::radians(180.0F)
                                                                     : 1.5F);
  }
  /// Of a fisheye, from its axis.
  [[nodiscard]] float widest_angle() const { return 0.5F / focal_length({1, 1}); }

  /// Of a point in the eye's space: pixels from the upper left corner, and its depth. Unset if it is behind the eye.
  [[nodiscard]] std::optional<glm::vec3> project(glm::vec3 seen, glm::ivec2 size) const {
    if (eye != 0)
      seen -= eye * (fisheye ? glm::cross(glm::normalize(seen), {0, 1, 0}) : glm::vec3(1 + seen.z / focus, 0, 0));
    const float aside = glm::length(glm::vec2(seen));
    const float depth = fisheye ? glm::length(seen) : -seen.z;
    if (!(depth > 1e-4F * focus) || (fisheye && glm::atan(aside, -seen.z) > widest_angle())) return std::nullopt;
    const float scale = fisheye && aside > 0 ? glm::atan(aside, -seen.z) / aside : 1 / -seen.z;
    return glm::vec3(0.5F * glm::vec2(size) + focal_length(size) * scale * glm::vec2(seen.x, -seen.y), depth);
  }
};

}  // namespace virial::render
