#pragma once

#include <array>

#include "render/viewpoint.hpp"
#include "sim/core/reference_frame.hpp"
#include "sim/scene/view.hpp"

namespace virial::app {

/// Unit vectors of the eye's space.
struct EyeAxes {
  explicit EyeAxes(const Pose& pose);

  Vec3 right;
  Vec3 up;
  Vec3 back;
};

/// From the target to the eye, in the pose's radii.
inline constexpr double kEyeDistance = 2 * render::Viewpoint::kFocalLength;

/// A pose and a picture's size: between the source's coordinates and pixels from the upper left corner.
class Lens {
 public:
  /// Under a dome the camera stands nearer, and the target is in front of the audience, 40 degrees up.
  Lens(const Pose& pose, glm::ivec2 size, bool dome = false);

  /// Stepped aside, so that the target shows this many pixels right of the middle.
  [[nodiscard]] Lens shifted(double pixels) const;

  /// The third value is the depth, over the target's. Unset behind the eye.
  [[nodiscard]] std::optional<glm::vec3> project(const Vec3& point) const;
  /// The point behind a pixel that is as deep as the target. Not for domes.
  [[nodiscard]] Vec3 unproject(glm::vec2 pixel) const;
  /// For vertices in `frame`, with `unit` as the subject's radius.
  [[nodiscard]] render::Viewpoint viewpoint(const ReferenceFrame& frame, double unit) const;

  /// At the target.
  [[nodiscard]] double pixels_per_length() const;
  [[nodiscard]] Vec3 toward(const Vec3& point) const { return (point - eye_) / norm(point - eye_); }
  [[nodiscard]] const EyeAxes& axes() const { return axes_; }
  [[nodiscard]] glm::ivec2 size() const { return size_; }
  [[nodiscard]] const Vec3& target() const { return target_; }
  [[nodiscard]] bool dome() const { return dome_; }

 private:
  [[nodiscard]] glm::vec3 turned(const Vec3& vector) const;

  EyeAxes axes_;
  double distance_;
  Vec3 target_;
  Vec3 eye_;
  glm::ivec2 size_;
  bool dome_;
};

}  // namespace virial::app
