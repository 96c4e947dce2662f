#include "app/view/comparison_run.hpp"

#include "common/errors.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {

std::optional<ComparisonRun> ComparisonRun::of(const Start& first, const std::string& source) {
  const Description& scene = first.scene.info.description;
  if (!scene.comparison) return std::nullopt;
  Description other = overridden(scene, {&scene.comparison->difference, 1}, source + ", comparison");
  other.events.clear();
  return ComparisonRun(make_scene(other, source), first);
}

ComparisonRun::ComparisonRun(const Scene& scene, const Start& first)
    : run_(scene, first.device, first.threads),
      own_(changes_between(first.scene.info.physics, scene.info.physics)),
      step_ratio_(scene.info.physics.dt / first.scene.info.physics.dt),
      appearance_(appearance_of(run_.simulation(), fit_scales(first.scene.bodies, first.scene.info))) {}

void ComparisonRun::apply(Event event, const Run& first) {
  const std::optional<double> dt = event.physics[setting::kDt];
  event.physics = event.physics.without(own_);
  if (dt) event.physics.set(setting::kDt, *dt * step_ratio_);
  if (event.edit && !find_body(*run_.simulation().constants(), event.edit->body)) event.edit.reset();
  run_.apply(event);
  run_.set_clock(first.progress().seconds);
  if (event.edit || !appearance_->suits(run_.simulation()))
    appearance_ = appearance_of(run_.simulation(), appearance_->scales);
}

void ComparisonRun::catch_up(const Run& first, const std::stop_token& stop) {
  Simulation& simulation = run_.simulation();
  const Physics& physics = simulation.physics();
  while (physics.gravity.step_between(simulation.time(), first.simulation().time()) / physics.dt > 1 - 1e-6) {
    throw_if_stopped(stop);
    run_.step(stop);
    run_.set_clock(first.progress().seconds);
    if (!appearance_->suits(simulation)) appearance_ = appearance_of(simulation, appearance_->scales);
    observer_.after_step(run_, *appearance_);
  }
}

void ComparisonRun::restore(const Checkpoint& state, const std::optional<Device>& elsewhere) {
  const bool same_bodies = state.constants == run_.simulation().constants();
  run_.restore(state, elsewhere);
  observer_ = {};
  if (!same_bodies || !appearance_->suits(run_.simulation()))
    appearance_ = appearance_of(run_.simulation(), appearance_->scales);
}

std::shared_ptr<const Instant> ComparisonRun::capture(float* vertices, Extras extras) {
  return std::make_shared<Instant>(observer_.capture(run_, *appearance_, vertices, extras));
}

}  // namespace virial::app
