#include "app/window/viewport.hpp"

#include <algorithm>

namespace virial::app {

bool Viewport::exchange(Desk& desk) {
  Stage& stage = desk.stage;
  if (desk.status.cast != cast_ || desk.look.shows_motion() != with_velocities_) {
    desk.simulation.revoke();
    cast_ = desk.status.cast;
    with_velocities_ = desk.look.shows_motion();
    shown_step_.reset();
    stage.cast(cast_->appearance, writer_for(cast_->device, allow_interop_), with_velocities_);
    if (stage.buffers()->path() == render::VertexPath::pinned_host && !std::exchange(warned_of_host_path_, true)) {
      warn_of_host_path(*stage.buffers());
    }
  }
  if (stage.buffers() == nullptr) return false;
  std::optional<Instant> instant = desk.simulation.collect();
  const bool arrived = instant.has_value();
  if (instant) {
    if (!shown_step_) desk.director.recast();
    snap_exposure_ = snap_exposure_ || instant->step == 0;
    shown_step_ = instant->step;
    stage.arrive(std::move(*instant));
    unchanged_for_ = 0;
    settled_ = false;
  }
  if (!stage.buffers()->lent()) desk.simulation.lend(stage.buffers()->lend(), with_velocities_, cast_);
  return arrived;
}

void Viewport::present(Desk& desk, glm::ivec2 window_size, double seconds) {
  constexpr double kSecondsToSettle = 1.2;  // for the exposure
  constexpr double kSoftwarePixels = 576 * 324;
  const std::tuple inputs(desk.director.pose(), desk.look, window_size, desk.settings.quality, desk.covered.x);
  if (std::exchange(drawn_with_, inputs) != inputs) {
    unchanged_for_ = 0;
    settled_ = false;
  }
  // Until new bodies have their first vertices, the last picture stays.
  if (!settled_ && shown_step_) {
    unchanged_for_ += seconds;
    settled_ = desk.status.paused && unchanged_for_ > kSecondsToSettle;
    double scale = desk.settings.quality == Quality::half ? 0.5 : 1;
    if (desk.settings.quality == Quality::automatic && software_)
      scale = std::sqrt(kSoftwarePixels / window_size.x / window_size.y);
    const glm::ivec2 size = glm::clamp(glm::ivec2(glm::dvec2(window_size) * (settled_ ? 1 : std::min(scale, 1.0))), 1,
                                       render::kLargestPicture);
    if (!picture_ || picture_->format().size != size)
      picture_ = std::make_unique<render::Picture>(render::PictureFormat{size});
    desk.stage.begin(size, desk.look);
    desk.stage.expose(desk.lens(size));
    desk.stage.develop(*picture_, std::exchange(snap_exposure_, false) || settled_ ? 1 : exposure_adaptation(seconds));
  }
  if (!picture_) return glClear(GL_COLOR_BUFFER_BIT);
  picture_->present(window_size);
}

void Viewport::draw_on(Desk& desk, const render::Picture& picture, double seconds) {
  const Lens lens(desk.director.pose(), picture.format().size);
  desk.stage.begin(lens.size(), desk.look);
  desk.stage.expose(lens);
  desk.stage.develop(picture, std::exchange(snap_exposure_, false) ? 1 : exposure_adaptation(seconds));
  desk.stage.annotate(lens, desk.look, *desk.status.info);
  desk.stage.canvas().draw(picture.framebuffer(), lens.size());
}

}  // namespace virial::app
