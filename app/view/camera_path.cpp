#include "app/view/camera_path.hpp"

#include <algorithm>
#include <cmath>

namespace virial::app {
namespace {

/// A cubic between keyframe `next` and the one before, with the monotone slopes of Fritsch and Butland (1984).
template <class Value>
double spline(std::span<const Keyframe> path, std::size_t next, double seconds, const Value& value_of) {
  const auto span = [&](std::size_t end) { return path[end].seconds - path[end - 1].seconds; };
  const auto rise = [&](std::size_t end) {
    return (value_of(path[end].pose) - value_of(path[end - 1].pose)) / span(end);
  };
  const auto slope = [&](std::size_t key) {
    if (key == 0 || key + 1 == path.size() || !(rise(key) * rise(key + 1) > 0)) return 0.0;
    const double before = span(key) + 2 * span(key + 1);
    const double after = 2 * span(key) + span(key + 1);
    return (before + after) / (before / rise(key) + after / rise(key + 1));
  };
  const double t = (seconds - path[next - 1].seconds) / span(next);
  return value_of(path[next - 1].pose) +
         span(next) * t * (rise(next) * t * (3 - 2 * t) + (1 - t) * ((1 - t) * slope(next - 1) - t * slope(next)));
}

}  // namespace

Pose pose_on_path(std::span<const Keyframe> path, double seconds) {
  if (seconds <= path.front().seconds) return path.front().pose;
  if (seconds >= path.back().seconds) return path.back().pose;
  const auto next =
      static_cast<std::size_t>(std::ranges::upper_bound(path, seconds, {}, &Keyframe::seconds) - path.begin());
  // Zoom is even in the logarithm.
  Pose pose{.radius = std::exp(spline(path, next, seconds, [](const Pose& key) { return std::log(key.radius); })),
            .azimuth = spline(path, next, seconds, [](const Pose& key) { return key.azimuth; }),
            .tilt = spline(path, next, seconds, [](const Pose& key) { return key.tilt; }),
            .fov = spline(path, next, seconds, [](const Pose& key) { return key.fov; })};
  for (int axis = 0; axis < 3; ++axis) {
    pose.target[axis] = spline(path, next, seconds, [axis](const Pose& key) { return key.target[axis]; });
  }
  return pose;
}

Pose fixed_view(const Description& scene, Pose fitted) {
  if (!scene.follow.empty() || scene.look.has_frame()) fitted.target = {};
  Pose pose = scene.camera.value_or(fitted);
  if (pose.radius > 0) return pose;
  pose.radius = fitted.radius;
  if (pose.target == Vec3()) pose.target = fitted.target;
  return pose;
}

std::vector<Keyframe> orbit_path(const Pose& start, double seconds, double degrees) {
  constexpr int kLegs = 6;
  std::vector<Keyframe> path;
  for (int leg = 0; leg <= kLegs; ++leg) {
    // The first and last legs cover half the angle, as they start or end at rest.
    path.push_back({seconds * leg / kLegs, start});
    path.back().pose.azimuth += degrees * std::clamp((leg - 0.5) / (kLegs - 1), 0.0, 1.0);
  }
  return path;
}

std::vector<Keyframe> fit_keyframes(std::span<const Keyframe> samples) {
  constexpr double kTolerance = 0.02;  // radii, or radians
  if (samples.size() <= 2) return {samples.begin(), samples.end()};
  std::vector path{samples.front(), samples.back()};
  const auto miss_of = [&](const Keyframe& sample) {
    const Pose& wanted = sample.pose;
    const Pose found = pose_on_path(path, sample.seconds);
    return norm(found.target - wanted.target) / wanted.radius + std::abs(std::log(found.radius / wanted.radius)) +
           kDegree * std::hypot(found.azimuth - wanted.azimuth, found.tilt - wanted.tilt, found.fov - wanted.fov);
  };
  while (path.size() < samples.size()) {
    const Keyframe& worst = *std::ranges::max_element(samples, {}, miss_of);
    if (!(miss_of(worst) > kTolerance)) break;
    set_keyframe(path, worst);
  }
  return path;
}

void set_keyframe(std::vector<Keyframe>& path, const Keyframe& keyframe) {
  std::erase_if(path, [&](const Keyframe& key) { return key.seconds == keyframe.seconds; });
  path.insert(std::ranges::upper_bound(path, keyframe.seconds, {}, &Keyframe::seconds), keyframe);
}

}  // namespace virial::app
