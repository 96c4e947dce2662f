#include "app/window/director.hpp"

#include <algorithm>

#include "app/view/camera_path.hpp"
#include "sim/core/periodic.hpp"

namespace virial::app {

void Director::open(const RunStatus& status) {
  opened_path_ = path;
  time_in_second_ = status.info->physics.dt * status.info->description.steps_per_frame * kFramesPerSecond;
  followed_ = {};
  frame_names_.reset();
  rig_.jump_to(status.first_view);
  first_view(status);
}

void Director::first_view(const RunStatus& status) {
  follow_ = path.empty() ? Follow::centre_of_mass : Follow::path;
  anchor_.reset();
  preview_.reset();
  auto_rotate = centre_next_ = false;
  rig_.glide_to(as_shown(status.first_view));
}

void Director::cut_to_path(const RunStatus& status) {
  if (path.empty()) return;
  first_view(status);
  cuts_ = true;
}

CameraRig& Director::steer() {
  cuts_ = false;
  if (follow_ == Follow::path) follow_ = Follow::centre_of_mass;
  preview_.reset();
  return rig_;
}

void Director::follow(Follow what) {
  follow_ = what;
  anchor_.reset();
  centre_next_ = true;
}

std::size_t Director::add_keyframe(double seconds) {
  constexpr double kGap = 3;
  const bool taken =
      std::ranges::any_of(path, [&](const Keyframe& key) { return std::abs(key.seconds - seconds) < 0.05; });
  if (taken) seconds = path.back().seconds + kGap;
  set_keyframe(path, {seconds, as_scripted(steer().goal())});
  return std::ranges::find(path, seconds, &Keyframe::seconds) - path.begin();
}

// A scene's own path is made for where its bodies will be, so it keeps up with them at any pace and in reverse.
double Director::seconds_on_path(const RunStatus& status, const Instant& shown) const {
  const Description& scene = status.info->description;
  const double seconds = status.physics.gravity.step_between(status.first_time, shown.time) / time_in_second_;
  const auto keeps_pace = [](const Event& event) {
    return event.hold == 0 && !event.steps_per_frame && !event.physics[setting::kDt];
  };
  return path == opened_path_ && !status.spec.scene && std::ranges::all_of(scene.events, keeps_pace) &&
                 is_finite(seconds)
             ? seconds
             : shown.seconds;
}

Pose Director::as_scripted(Pose pose) const {
  pose.target -= followed_;
  return pose;
}

Pose Director::as_shown(Pose scripted) const {
  scripted.target += followed_;
  return scripted;
}

void Director::change_frame(const Basis& basis, bool moves) {
  Pose pose = rig_.pose();
  pose.target = basis.local(basis_.place(pose.target));
  rig_.jump_to(pose);
  if (moves) pose.target = {};
  rig_.glide_to(pose);
  anchor_.reset();
}

std::optional<Vec3> Director::find_anchor(const SceneView& view, const BodyFrame& frame) const {
  const Instant& shown = view.instant();
  if (follow_ == Follow::body && shown.tracked) return frame.basis().local(shown.tracked->motion.position);
  if (follow_ == Follow::centre_of_mass && !frame.moves() && !shown.followed)
    return shown.frame.origin;  // which travels with it
  return std::nullopt;
}

void Director::update(const RunStatus& status, const SceneView& view, const Look& look, double seconds) {
  const Instant& shown = view.instant();
  const BodyFrame frame = view.frame(look);
  const std::pair names(look.centre_on, look.turn_with);
  if (std::exchange(frame_names_, names).value_or(names) != names) change_frame(frame.basis(), frame.moves());
  basis_ = frame.basis();
  const Vec3 was_followed = std::exchange(followed_, view.followed(look).value_or(Vec3()));
  if (follow_ == Follow::centre_of_mass || follow_ == Follow::path) rig_.carry(followed_ - was_followed);

  constexpr double kDegreesPerSecond = 4;
  if (preview_)
    preview_ = path.empty() || *preview_ > path.back().seconds ? std::nullopt : std::optional(*preview_ + seconds);
  if (auto_rotate) steer().turn(kDegreesPerSecond * seconds);

  std::optional<Vec3> anchor = find_anchor(view, frame);
  const double box = status.physics.gravity.box;
  if (anchor && anchor_ && box > 0) anchor = *anchor_ + nearest_image(*anchor - *anchor_, box);
  if (anchor && anchor_) rig_.carry(*anchor - *anchor_);
  anchor_ = anchor;
  if (anchor && centre_next_ && status.survey) {
    const Survey& survey = *status.survey;
    Pose pose = rig_.goal();
    pose.target = follow_ == Follow::body
                      ? *anchor
                      : survey.centre_of_mass + (shown.time - survey.sample.time) * shown.frame.velocity;
    rig_.glide_to(pose);
    centre_next_ = false;
  }
  if (!path.empty() && (preview_ || follow_ == Follow::path))
    rig_.glide_to(as_shown(pose_on_path(path, preview_.value_or(seconds_on_path(status, shown)))));
  if (cuts_) rig_.jump_to(rig_.goal());
  cuts_ = cuts_ && (status.changing || status.sought || shown.step != status.steps);
  rig_.update(seconds);
}

}  // namespace virial::app
