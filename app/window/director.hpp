#pragma once

#include <optional>
#include <vector>

#include "app/live/simulation_thread.hpp"
#include "app/view/scene_view.hpp"
#include "app/window/camera_rig.hpp"

namespace virial::app {

/// Decides where the window's camera goes: along the path, after something, or where the user puts it.
class Director {
 public:
  enum class Follow : std::uint8_t { nothing, centre_of_mass, body, path };

  explicit Director(std::vector<Keyframe>& keyframes) : path(keyframes) {}

  /// For a new source, with the scene's own path and first view.
  void open(const RunStatus& status);
  /// For new bodies of the same source.
  void forget_anchor() { anchor_.reset(); }
  void update(const RunStatus& status, const SceneView& view, const Look& look, double seconds);

  /// The user takes over from the path.
  CameraRig& steer();
  void follow(Follow what);
  void first_view(const RunStatus& status);
  /// With no glide, now or as the run goes back to its start.
  void cut_to_path(const RunStatus& status);
  /// Flies along the path once in real time, whatever the run does.
  void preview() { preview_ = 0; }
  /// At the run's clock, or after the last keyframe if that place is taken. Returns which it is.
  std::size_t add_keyframe(double seconds);
  /// As the path and the scene's camera count it.
  [[nodiscard]] Pose as_scripted(Pose pose) const;
  [[nodiscard]] Pose as_shown(Pose scripted) const;

  [[nodiscard]] const Pose& pose() const { return rig_.pose(); }
  [[nodiscard]] Follow following() const { return follow_; }
  [[nodiscard]] bool previewing() const { return preview_.has_value(); }
  [[nodiscard]] bool moving() const { return rig_.moving() || auto_rotate || preview_; }

  std::vector<Keyframe>& path;
  bool auto_rotate = false;
  bool free_flight = false;

 private:
  [[nodiscard]] double seconds_on_path(const RunStatus& status, const Instant& shown) const;

  void change_frame(const Basis& basis, bool moves);
  [[nodiscard]] std::optional<Vec3> find_anchor(const SceneView& view, const BodyFrame& frame) const;

  CameraRig rig_;
  Vec3 followed_;  // where the scene's camera.follow is
  std::optional<std::pair<std::string, std::string>> frame_names_;
  Basis basis_;
  std::vector<Keyframe> opened_path_;
  double time_in_second_ = 1;  // of film, at the pace that the source opened with
  Follow follow_ = Follow::centre_of_mass;
  std::optional<Vec3> anchor_;  // where the followed thing was
  bool centre_next_ = false;
  bool cuts_ = false;
  std::optional<double> preview_;
};

}  // namespace virial::app
