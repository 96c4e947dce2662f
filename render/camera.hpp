#pragma once

#include <glm/glm.hpp>

namespace virial::render {

/// Orbits a target, with z up. Its world is scaled so that the subject fits the unit sphere.
class Camera {
 public:
  /// Drags are in heights of the picture, to the right and downward. The scene follows the pointer.
  void orbit(glm::vec2 drag);
  void pan(glm::vec2 drag);
  /// Positive notches of the wheel move closer.
  void zoom(float notches);

  /// To a space in which the camera looks along -z, with y up.
  [[nodiscard]] glm::mat4 view() const;
  [[nodiscard]] float distance() const { return distance_; }

  /// In heights of the picture: a vertical field of 37 degrees.
  static constexpr float kFocalLength = 1.5F;

 private:
  glm::vec3 target_{0};
  float distance_ = 2 * kFocalLength;
  float azimuth_ = 0;
  float tilt_ = 0.5F;  // from looking down the z axis
};

}  // namespace virial::render
