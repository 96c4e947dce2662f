#include "render/camera.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/constants.hpp>
#include <glm/gtc/matrix_transform.hpp>

namespace virial::render {

void Camera::orbit(glm::vec2 drag) {
  azimuth_ -= glm::pi<float>() * drag.x;
  tilt_ = std::clamp(tilt_ - glm::pi<float>() * drag.y, 0.0F, glm::pi<float>());
}

void Camera::pan(glm::vec2 drag) {
  target_ += glm::transpose(glm::mat3(view())) * glm::vec3(-drag.x, drag.y, 0) * (distance_ / kFocalLength);
}

void Camera::zoom(float notches) { distance_ = std::clamp(distance_ * std::pow(0.87F, notches), 1e-4F, 1e4F); }

glm::mat4 Camera::view() const {
  glm::mat4 view = glm::translate(glm::mat4(1), {0, 0, -distance_});
  view = glm::rotate(view, -tilt_, {1, 0, 0});
  view = glm::rotate(view, -azimuth_, {0, 0, 1});
  return glm::translate(view, -target_);
}

}  // namespace virial::render
