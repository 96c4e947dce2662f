#include "app/window/viewport.hpp"

#include <algorithm>

namespace virial::app {

bool Viewport::exchange(UiState& ui) {
  SceneView& view = ui.view;
  const Extras wanted{ui.look.shows_motion() || ui.status.appearance->is_relativistic(), column_of(ui.look.colour)};
  if (ui.status.shown_bodies != shown_bodies_ || wanted != extras_) {
    ui.simulation.revoke();
    shown_bodies_ = ui.status.shown_bodies;
    extras_ = wanted;
    shown_step_.reset();
    view.set_bodies(shown_bodies_->appearance, writer_for(shown_bodies_->device, allow_interop_), extras_.velocities);
    view.comparison_run = !shown_bodies_->comparison_run ? nullptr
                          : view.comparison_run          ? std::move(view.comparison_run)
                                                         : std::make_unique<SceneView>();
    if (view.comparison_run)
      view.comparison_run->set_bodies(shown_bodies_->comparison_run, writer_for(shown_bodies_->device, allow_interop_),
                                      extras_.velocities);
    if (view.buffers()->path() == render::VertexPath::pinned_host && !std::exchange(warned_of_host_path_, true)) {
      warn_of_host_path(*view.buffers());
    }
  }
  if (view.buffers() == nullptr) return false;
  std::optional<Instant> instant = ui.simulation.collect();
  const bool arrived = instant.has_value();
  if (instant) {
    if (!shown_step_) ui.director.forget_anchor();
    snap_exposure_ = snap_exposure_ || instant->step == 0;
    shown_step_ = instant->step;
    view.arrive(std::move(*instant));
    unchanged_for_ = 0;
    settled_ = false;
  }
  if (!view.buffers()->lent())
    ui.simulation.lend(view.buffers()->lend(), extras_, shown_bodies_,
                       view.comparison_run ? view.comparison_run->buffers()->lend() : nullptr);
  return arrived;
}

void Viewport::present(UiState& ui, glm::ivec2 window_size, double seconds) {
  constexpr double kSecondsToSettle = 1.2;  // for the exposure
  constexpr double kSoftwarePixels = 576 * 324;
  const std::tuple inputs(ui.shot(window_size).pose, ui.look, window_size, ui.settings.quality, ui.covered.x);
  if (std::exchange(drawn_with_, inputs) != inputs) {
    unchanged_for_ = 0;
    settled_ = false;
  }
  // Until new bodies have their first vertices, the last picture stays.
  if (!settled_ && shown_step_) {
    unchanged_for_ += seconds;
    settled_ = ui.status.paused && unchanged_for_ > kSecondsToSettle;
    double scale = ui.settings.quality == Quality::half ? 0.5 : 1;
    if (ui.settings.quality == Quality::automatic && software_)
      scale = std::sqrt(kSoftwarePixels / window_size.x / window_size.y);
    const glm::ivec2 size = glm::clamp(glm::ivec2(glm::dvec2(window_size) * (settled_ ? 1 : std::min(scale, 1.0))), 1,
                                       render::kLargestPicture);
    if (!picture_ || picture_->format().size != size)
      picture_ = std::make_unique<render::Picture>(render::PictureFormat{size});
    Shot shot = ui.shot(size);
    shot.is_draft = ui.settings.quality == Quality::automatic && software_ && !settled_;
    ui.composer.begin(ui.view, shot);
    ui.composer.expose(ui.view, shot);
    ui.composer.develop(ui.view, shot, *picture_,
                        std::exchange(snap_exposure_, false) || settled_ ? 1 : exposure_adaptation(seconds));
  }
  if (!picture_) return glClear(GL_COLOR_BUFFER_BIT);
  picture_->present(window_size);
}

void Viewport::draw_on(UiState& ui, const render::Picture& picture, double seconds) {
  const Shot shot{ui.director.pose(), ui.look, picture.format().size};
  ui.composer.begin(ui.view, shot);
  ui.composer.expose(ui.view, shot);
  ui.composer.finish(ui.view, shot, ui.commentary(), picture,
                     std::exchange(snap_exposure_, false) ? 1 : exposure_adaptation(seconds));
}

}  // namespace virial::app
