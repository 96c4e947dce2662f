#include "app/view/lens.hpp"
#include "render/joiner.hpp"

#include <cmath>

namespace virial::app {

EyeAxes::EyeAxes(const Pose& pose) {
  const double azimuth = glm::radians(pose.azimuth);
  const double tilt = glm::radians(pose.tilt);
  right = {std::cos(azimuth), std::sin(azimuth), 0};
  back = {std::sin(tilt) * right.y, -std::sin(tilt) * right.x, std::cos(tilt)};
  up = cross(back, right);
}

Lens::Lens(const Pose& pose, glm::ivec2 size, Optics optics, const Basis& basis)
    : axes_(pose),
      distance_(optics == Optics::flat ? eye_distance(pose) : 1.2 * pose.radius),
      target_(basis.place(pose.target)),
      eye_(basis.place(pose.target + distance_ * axes_.back)),
      area_{{}, size},
      optics_(optics),
      optical_{.focus = 1, .fisheye = optics != Optics::flat} {
  optical_.focal = optics == Optics::flat
                       ? static_cast<float>(distance_ / pose.radius / 2)
                       : 1 / glm::radians(optics == Optics::dome ? 180 : render::Joiner::kFaceDegrees);
  const double from_zenith = glm::radians(50.0);
  if (optics == Optics::dome) axes_.back = std::cos(from_zenith) * axes_.back - std::sin(from_zenith) * axes_.up;
  const double way = optics == Optics::back ? -1 : 1;
  axes_.right = way * basis.turn(axes_.right);
  axes_.back = way * basis.turn(axes_.back);
  axes_.up = cross(axes_.back, axes_.right);
}

Lens Lens::at(glm::ivec2 corner) const {
  Lens lens = *this;
  lens.area_.corner = corner;
  return lens;
}

Lens Lens::for_eye(int side) const {
  constexpr float kSeparation = 1.0F / 30;  // of the target's distance: the stereographer's rule
  Lens lens = *this;
  lens.optical_.eye = static_cast<float>(side) * kSeparation / 2;
  return lens;
}

Lens Lens::shifted(double right, double up) const {
  Lens lens = *this;
  lens.eye_ -= right / pixels_per_length() * axes_.right + up / pixels_per_length() * axes_.up;
  return lens;
}

glm::vec3 Lens::turned(const Vec3& vector) const {
  return glm::dvec3(dot(axes_.right, vector), dot(axes_.up, vector), dot(axes_.back, vector));
}

std::optional<glm::vec3> Lens::project(const Vec3& point) const {
  const std::optional<glm::vec3> seen = optical_.project(turned((point - eye_) / distance_), size());
  return seen ? std::optional(*seen + glm::vec3(area_.corner, 0)) : std::nullopt;
}

Vec3 Lens::unproject(glm::vec2 pixel, double depth) const {
  const glm::dvec2 offset =
      (glm::dvec2(pixel) - glm::dvec2(area_.corner) - 0.5 * glm::dvec2(size())) / pixels_per_length();
  return eye_ + depth * (offset.x * axes_.right - offset.y * axes_.up - distance_ * axes_.back);
}

render::Viewpoint Lens::viewpoint(const ReferenceFrame& frame, double unit) const {
  const double scale = frame.length / unit;
  const glm::mat4 view(glm::vec4(turned({scale, 0, 0}), 0), glm::vec4(turned({0, scale, 0}), 0),
                       glm::vec4(turned({0, 0, scale}), 0), glm::vec4(turned((frame.origin - eye_) / unit), 1));
  const auto focus = static_cast<float>(distance_ / unit);
  return {view, focus, optical_.fisheye, optical_.focal, optical_.eye * focus};
}

double Lens::pixels_per_length() const { return optical_.focal_length(size()) / distance_; }

float Lens::side() const {
  return static_cast<float>(std::min(size().x, size().y)) * (optics_ > Optics::dome ? 0.45F : 1);
}

}  // namespace virial::app
