#include "app/window/camera_rig.hpp"

#include <algorithm>
#include <cmath>

#include "app/view/lens.hpp"

namespace virial::app {

void CameraRig::orbit(glm::vec2 drag) {
  goal_.azimuth -= 180 * drag.x;
  goal_.tilt = std::clamp(goal_.tilt - 180 * drag.y, 0.0, 180.0);
}

void CameraRig::look_around(glm::vec2 drag) {
  // Both poses turn at once, or the eye would swing while the target catches up.
  for (Pose* pose : {&now_, &goal_}) {
    const Vec3 back = EyeAxes(*pose).back;
    const double field = pose->fov;
    pose->azimuth += field * drag.x;
    pose->tilt = std::clamp(pose->tilt + field * drag.y, 0.0, 180.0);
    pose->target += eye_distance(*pose) * (back - EyeAxes(*pose).back);
  }
}

void CameraRig::pan(glm::vec2 drag) { fly({-2 * drag.x, 2 * drag.y, 0}); }

void CameraRig::zoom(float notches, double subject, double smallest) {
  goal_.radius = std::clamp(goal_.radius * std::pow(0.87, notches), std::min(goal_.radius, smallest),
                            std::max(goal_.radius, 1e4 * subject));
}

void CameraRig::fly(glm::vec3 move) {
  const EyeAxes axes(goal_);
  goal_.target += goal_.radius * (move.x * axes.right + move.y * axes.up - move.z * axes.back);
}

void CameraRig::glide_to(Pose pose) {
  now_.azimuth = pose.azimuth - std::remainder(pose.azimuth - now_.azimuth, 360.0);
  goal_ = pose;
}

void CameraRig::carry(const Vec3& offset) {
  now_.target += offset;
  goal_.target += offset;
}

void CameraRig::update(double seconds) {
  constexpr double kLag = 0.11;
  const double share = -std::expm1(-seconds / kLag);
  const double zoom = std::log(goal_.radius / now_.radius);
  const double gap = norm(goal_.target - now_.target) / goal_.radius + std::abs(zoom) +
                     glm::radians(std::abs(goal_.azimuth - now_.azimuth) + std::abs(goal_.tilt - now_.tilt) +
                                  std::abs(goal_.fov - now_.fov));
  if (!(gap > 3e-4)) return jump_to(goal_);
  now_ = {now_.target + share * (goal_.target - now_.target), now_.radius * std::exp(share * zoom),
          std::lerp(now_.azimuth, goal_.azimuth, share), std::lerp(now_.tilt, goal_.tilt, share),
          std::lerp(now_.fov, goal_.fov, share)};
}

Pose face_on(Pose pose, Vec3 axis) {
  if (axis.z < 0) axis = -axis;
  pose.tilt = glm::degrees(std::acos(std::min(axis.z, 1.0)));
  if (pose.tilt > 0.5) pose.azimuth = glm::degrees(std::atan2(axis.x, -axis.y));
  return pose;
}

Pose edge_on(Pose pose, const Vec3& axis) {
  pose = face_on(pose, axis);
  pose.tilt += 90;
  return pose;
}

}  // namespace virial::app
