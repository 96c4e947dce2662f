#include "app/film/frame_maker.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/start/cause.hpp"
#include "app/start/tell_user.hpp"
#include "app/view/camera_path.hpp"
#include "common/errors.hpp"

namespace virial::app {

FrameMaker::FrameMaker(FilmSource& source, const render::FilmSettings& settings, const FilmOptions& film)
    : source_(source),
      film_(film),
      fps_(settings.fps),
      timing_(timing_for(source, film, settings.fps)),
      info_(source.info()),
      picture_(settings.format) {
  if (film.title) info_.description.title = *film.title;
  // A texture is first read when its world comes near, which may be hours into the film.
  for (const Component& part : info_.description.components) {
    if (!part.texture.empty() && !std::filesystem::is_regular_file(part.texture))
      throw Error(fmt::format("there is no picture {}", part.texture));
  }
  if (!film.points.empty()) points_.emplace(film.points, settings.overwrite);
}

double FrameMaker::seconds_of(double frame) const {
  const Pace pace(info_.description.pace);
  return pace.scene_seconds(pace.film_seconds(timing_.start) + timing_.interval * frame);
}

// The exposure remembers the frames before, but to float32's digits only those of the last few seconds.
void FrameMaker::run_up(const std::stop_token& stop) {
  constexpr double kRemembered = 7;
  while (made_ < timing_.first) {
    throw_if_stopped(stop);
    if (static_cast<double>(timing_.first - made_) <= kRemembered * fps_ || film_.shutter > 0) {
      next_frame(stop);
    } else {
      source_.colour = film_.colour;
      source_.show(seconds_of(static_cast<double>(made_++)), view_, stop);
    }
  }
}

Pose FrameMaker::pose_at(double seconds) const {
  const Description& scene = info_.description;
  const CameraMove move = film_.camera.value_or(CameraMove::path);
  if (move == CameraMove::path && !scene.path.empty()) return pose_on_path(scene.path, seconds);
  const Pose pose = scene.camera || scene.path.empty() ? fixed_view(scene, source_.framing(seconds))
                                                       : pose_on_path(scene.path, source_.start());
  const double length = timing_.interval * static_cast<double>(timing_.frames);
  if (move == CameraMove::still || length == 0) return pose;
  return pose_on_path(move == CameraMove::orbit ? orbit_path(pose, length, 360) : orbit_path(pose, kUsualSeconds, 40),
                      seconds - source_.start());
}

const render::Picture& FrameMaker::next_frame(const std::stop_token& stop) {
  constexpr int kBlurSamples = 8;
  const auto frame = static_cast<double>(made_++);
  const int samples = film_.shutter > 0 ? kBlurSamples : 1;
  Shot shot{.size = picture_.format().size, .dome = film_.dome, .immersion = film_.immersion()};
  double seconds = 0;
  for (int sample = 0; sample < samples; ++sample) {
    seconds = seconds_of(frame - film_.shutter * (samples - 1 - sample) / samples);
    source_.colour = film_.colour;
    source_.show(seconds, view_, stop);
    profile_.end_phase("simulate");
    if (sample == 0) {
      shot.look = film_.look_over(source_.look());
      if (picture_.format().transparent && shot.look.sky == "auto") shot.look.sky = "none";
      composer_.begin(view_, shot, film_.supersampling);
    }
    shot.pose = pose_at(seconds);
    shot.pose.target += view_.followed(shot.look).value_or(Vec3());
    composer_.expose(view_, shot, 1 / static_cast<float>(samples));
  }
  composer_.finish(view_, shot, {info_, info_.description.captions, seconds, source_.plots()}, picture_,
                   std::exchange(is_first_, false) ? 1 : exposure_adaptation(1 / fps_));
  if (const std::string warning = composer_.take_warning(); !warning.empty()) tell_user("warning: " + warning);
  if (film_.timed) glFinish();
  profile_.end_phase("draw");
  return picture_;
}

void FrameMaker::record(render::Recorder* recorder, const std::stop_token& stop,
                        const std::function<void(double)>& progress) {
  try {
    run_up(stop);
    while (made_ < timing_.end) {
      throw_if_stopped(stop);
      const render::Picture& frame = next_frame(stop);
      if (recorder != nullptr) recorder->add(frame);
      if (points_) points_->add(made_ - 1, view_.points(film_.look_over(source_.look())));
      profile_.end_phase("read back and encode");
      progress(static_cast<double>(made_ - timing_.first) / static_cast<double>(frames()));
    }
  } catch (const std::exception& failure) {
    const std::string cause = agree_on_cause(failure, stop, source_.ranks());
    if (recorder == nullptr) throw Error(cause);
    try {
      recorder->finish();
    } catch (const std::exception&) {
      throw Error(cause);
    }
    if (recorder->frames() == 0) throw Error(cause);
    throw Error(fmt::format("{}. The first {} frames are in {}", cause, recorder->frames(),
                            recorder->settings().path.string()));
  }
  if (recorder != nullptr) recorder->finish();
}

}  // namespace virial::app
