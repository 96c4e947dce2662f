#pragma once

#include <glm/glm.hpp>

#include "sim/scene/view.hpp"

namespace virial::app {

/// A camera that eases toward where it is told to be.
class CameraRig {
 public:
  /// Drags are in the picture's shorter sides, to the right and downward. The scene follows the pointer.
  void orbit(glm::vec2 drag);
  /// Turns about the eye instead of the target.
  void look_around(glm::vec2 drag);
  void pan(glm::vec2 drag);
  /// Positive notches of the wheel move closer, within reason for a subject of this radius and its smallest part.
  void zoom(float notches, double subject, double smallest);
  /// Right, up and forward, in radii of the view.
  void fly(glm::vec3 move);
  void turn(double degrees) { goal_.azimuth += degrees; }

  /// Takes the shorter way round.
  void glide_to(Pose pose);
  void jump_to(const Pose& pose) { now_ = goal_ = pose; }
  /// Moves with something that is followed, with no easing.
  void carry(const Vec3& offset);
  void update(double seconds);

  [[nodiscard]] const Pose& pose() const { return now_; }
  [[nodiscard]] const Pose& goal() const { return goal_; }
  [[nodiscard]] bool moving() const { return now_ != goal_; }

 private:
  Pose now_;
  Pose goal_;
};

/// Looks along an axis, or across it with the axis upright.
Pose face_on(Pose pose, Vec3 axis);
Pose edge_on(Pose pose, const Vec3& axis);

}  // namespace virial::app
