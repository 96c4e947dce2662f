#pragma once

#include "app/view/body_frame.hpp"
#include "render/picture.hpp"
#include "render/viewpoint.hpp"
#include "sim/core/reference_frame.hpp"

namespace virial::app {

/// Unit vectors of the eye's space.
struct EyeAxes {
  explicit EyeAxes(const Pose& pose);

  Vec3 right;
  Vec3 up;
  Vec3 back;
};

/// From the target to the eye.
inline double eye_distance(const Pose& pose) { return pose.radius / std::tan(glm::radians(pose.fov / 2)); }

/// All but the first are fisheyes, which stand nearer. Under a dome the target is in front of the audience, 40 degrees
/// up. The last two make a whole sphere.
enum class Optics : std::uint8_t { flat, dome, front, back };

/// A pose and a picture's size: between the source's coordinates and pixels from the upper left corner.
class Lens {
 public:
  /// The pose counts in `basis`.
  Lens(const Pose& pose, glm::ivec2 size, Optics optics = Optics::flat, const Basis& basis = {});

  /// Stepped aside, so that the target shows this many pixels off the middle.
  [[nodiscard]] Lens shifted(double right, double up) const;
  /// For a picture that is an area of a larger one, in whose pixels it then counts.
  [[nodiscard]] Lens at(glm::ivec2 corner) const;
  /// -1 is the left eye, and 1 the right.
  [[nodiscard]] Lens for_eye(int side) const;

  /// The third value is the depth, over the target's. Unset behind the eye.
  [[nodiscard]] std::optional<glm::vec3> project(const Vec3& point) const;
  /// The point behind a pixel at a depth like that. Not for fisheyes.
  [[nodiscard]] Vec3 unproject(glm::vec2 pixel, double depth = 1) const;
  /// For vertices in `frame`, with `unit` as the subject's radius.
  [[nodiscard]] render::Viewpoint viewpoint(const ReferenceFrame& frame, double unit) const;

  /// At the target.
  [[nodiscard]] double pixels_per_length() const;
  /// The pixels that a marker's size is a share of.
  [[nodiscard]] float side() const;
  [[nodiscard]] Vec3 toward(const Vec3& point) const { return (point - eye_) / norm(point - eye_); }
  /// To the eye's axes.
  [[nodiscard]] glm::vec3 turned(const Vec3& vector) const;
  [[nodiscard]] double target_distance() const { return distance_; }
  [[nodiscard]] const Vec3& eye() const { return eye_; }
  [[nodiscard]] const EyeAxes& axes() const { return axes_; }
  [[nodiscard]] glm::ivec2 size() const { return area_.size; }
  [[nodiscard]] const render::Area& area() const { return area_; }
  [[nodiscard]] const Vec3& target() const { return target_; }
  [[nodiscard]] Optics optics() const { return optics_; }

 private:
  EyeAxes axes_;
  double distance_;
  Vec3 target_;
  Vec3 eye_;
  render::Area area_;
  Optics optics_;
  render::Viewpoint optical_;  // with the target at a unit's distance
};

}  // namespace virial::app
