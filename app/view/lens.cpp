#include "app/view/lens.hpp"

#include <cmath>

namespace virial::app {

EyeAxes::EyeAxes(const Pose& pose) {
  const double azimuth = glm::radians(pose.azimuth);
  const double tilt = glm::radians(pose.tilt);
  right = {std::cos(azimuth), std::sin(azimuth), 0};
  back = {std::sin(tilt) * right.y, -std::sin(tilt) * right.x, std::cos(tilt)};
  up = cross(back, right);
}

Lens::Lens(const Pose& pose, glm::ivec2 size, bool dome)
    : axes_(pose),
      distance_((dome ? 1.2 : kEyeDistance) * pose.radius),
      target_(pose.target),
      eye_(pose.target + distance_ * axes_.back),
      size_(size),
      dome_(dome) {
  if (!dome) return;
  const double from_zenith = glm::radians(50.0);
  axes_.back = std::cos(from_zenith) * axes_.back - std::sin(from_zenith) * axes_.up;
  axes_.up = cross(axes_.back, axes_.right);
}

Lens Lens::shifted(double pixels) const {
  Lens lens = *this;
  lens.eye_ -= pixels / pixels_per_length() * axes_.right;
  return lens;
}

glm::vec3 Lens::turned(const Vec3& vector) const {
  return glm::dvec3(dot(axes_.right, vector), dot(axes_.up, vector), dot(axes_.back, vector));
}

std::optional<glm::vec3> Lens::project(const Vec3& point) const {
  return render::Viewpoint{.focus = 1, .fisheye = dome_}.project(turned((point - eye_) / distance_), size_);
}

Vec3 Lens::unproject(glm::vec2 pixel) const {
  const glm::dvec2 offset = (glm::dvec2(pixel) - 0.5 * glm::dvec2(size_)) / pixels_per_length();
  return eye_ - distance_ * axes_.back + offset.x * axes_.right - offset.y * axes_.up;
}

render::Viewpoint Lens::viewpoint(const ReferenceFrame& frame, double unit) const {
  const double scale = frame.length / unit;
  const glm::mat4 view(glm::vec4(turned({scale, 0, 0}), 0), glm::vec4(turned({0, scale, 0}), 0),
                       glm::vec4(turned({0, 0, scale}), 0), glm::vec4(turned((frame.origin - eye_) / unit), 1));
  return {view, static_cast<float>(distance_ / unit), dome_};
}

double Lens::pixels_per_length() const { return render::Viewpoint{.fisheye = dome_}.focal_length(size_) / distance_; }

}  // namespace virial::app
