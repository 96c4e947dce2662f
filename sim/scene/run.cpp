#include "sim/scene/run.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/components.hpp"
#include "sim/scene/gas.hpp"
#include "sim/scene/resample.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial {
namespace {

/// The scene as a run that starts at `state` must see it.
Description rest_of_scene(const Checkpoint& state) {
  const std::uint64_t taken = state.run.steps - state.progress.first_step;
  Description rest = state.progress.info->description;
  rest.events.erase(rest.events.begin(), rest.events.begin() + static_cast<std::ptrdiff_t>(state.progress.next_event));
  for (Event& event : rest.events) event.step -= std::min(event.step, taken);
  rest.film.steps = rest.film.steps >= taken ? std::optional(rest.film.steps.value_or(0) - taken) : std::nullopt;
  if (!rest.converts()) rest.convert = false;
  rest.share_bodies = state.progress.first_count;
  rest.steps_per_frame = state.progress.steps_per_frame;
  rest.look = *state.progress.look;
  const double now = state.progress.seconds;
  rest.cues.erase(rest.cues.begin(), rest.cues.begin() + static_cast<std::ptrdiff_t>(state.progress.next_cue));
  for (Cue& cue : rest.cues) cue.seconds = std::max(0.0, cue.seconds - now);
  std::erase_if(rest.captions, [&](const Caption& caption) { return caption.to <= now; });
  for (Caption& caption : rest.captions) {
    caption.from = std::max(0.0, caption.from - now);
    caption.to -= now;
  }
  return rest;
}

/// And completes what is saved with them.
Bodies take_bodies(Checkpoint& state) {
  Bodies bodies = *state.constants;
  bodies.time = state.time;
  bodies.position = std::move(state.position);
  bodies.velocity = std::move(state.velocity);
  if (!state.gas.empty()) update_gas(bodies, std::move(state.gas));
  state.run.units = state.progress.info->units;
  if (state.run.physics.gravity.expands())
    state.run.units.cosmic = {state.run.units.cosmic.hubble, state.time, std::sqrt(state.time)};
  return bodies;
}

Bodies edited(Bodies bodies, const BodyEdit& edit) {
  const std::size_t body = body_named(bodies, edit.body);
  bodies.mass[body] = edit.mass.value_or(bodies.mass[body]);
  bodies.position[body] = edit.position.value_or(bodies.position[body]);
  bodies.velocity[body] = edit.velocity.value_or(bodies.velocity[body]);
  if (!edit.remove) return bodies;
  std::vector<std::size_t> others(bodies.size());
  std::iota(others.begin(), others.end(), 0);
  std::erase(others, body);
  return select(bodies, others);
}

}  // namespace

Run::Run(const Scene& scene, const Device& device, int threads)
    : simulation_(scene.bodies, scene.info.physics, device, threads, scene.saved),
      progress_{.info = std::make_shared<SceneInfo>(scene.info),
                .first_step = simulation_.steps(),
                .first_count = scene.info.description.share_bodies.value_or(simulation_.size()),
                .steps_per_frame = scene.info.description.steps_per_frame,
                .look = std::make_shared<Look>(scene.info.description.look)} {
  pass_cues(0);
}

const Event* Run::due_event() const {
  const std::vector<Event>& events = info()->description.events;
  const std::size_t next = progress_.next_event;
  return next < events.size() && events[next].step <= steps() ? &events[next] : nullptr;
}

void Run::apply_due_event() { apply(info()->description.events.at(progress_.next_event++)); }

void Run::apply_due_events() {
  while (due_event() != nullptr) apply_due_event();
}

void Run::apply(const Event& event) {
  const Physics before = simulation_.physics();
  simulation_.set_physics(event.physics.over(before));
  try {
    change_bodies(event);
  } catch (const Error&) {
    simulation_.set_physics(before);
    throw;
  }
  progress_.steps_per_frame = event.steps_per_frame.value_or(progress_.steps_per_frame);
  progress_.seconds += event.hold;
  if (event.look) progress_.look = std::make_shared<Look>(*event.look);
}

void Run::pass_cues(double seconds) {
  const std::vector<Cue>& cues = info()->description.cues;
  for (std::size_t& next = progress_.next_cue; next < cues.size() && cues[next].seconds <= seconds + 1e-9; ++next)
    progress_.look = std::make_shared<Look>(cues[next].look);
}

void Run::change_bodies(const Event& event) {
  if (event.edit) simulation_.replace(edited(simulation_.bodies(), *event.edit));
  if (event.resample) {
    const double wanted = std::round(*event.resample * static_cast<double>(simulation_.size()));
    if (wanted > kMaxBodies) throw Error(fmt::format("a run takes {} bodies at most", kMaxBodies));
    require_room(simulation_.device(), static_cast<std::size_t>(wanted));
    simulation_.replace(resample(simulation_.bodies(), static_cast<std::size_t>(wanted),
                                 info()->description.seed + simulation_.steps()));
    progress_.first_count = std::max(1LL, std::llround(*event.resample * static_cast<double>(progress_.first_count)));
  }
  if (event.add) simulation_.add(make_newcomers(*event.add));
}

Bodies Run::make_newcomers(const Component& part) {
  constexpr double kUsualShare = 0.25;
  const double wanted = std::round(part.share.value_or(kUsualShare) * static_cast<double>(progress_.first_count));
  const Gravity& gravity = simulation_.physics().gravity;
  const Description& scene = info()->description;
  const Sampling sampling{static_cast<std::size_t>(std::clamp<double>(wanted, 1, kMaxBodies)),
                          scene.seed + simulation_.size(), gravity.unit(), gravity.softening,
                          gas_support(part, scene, info()->units, gravity.gamma)};
  if (part.model != Model::body) require_room(simulation_.device(), simulation_.size() + sampling.count);
  Bodies bodies = part.orbits() ? make_in_orbit(part, sampling, simulation_.bodies())
                  : part.model == Model::file
                      ? take_from_file(part, read_component(part, &info()->units, scene.converts()), sampling)
                      : make_model(part, sampling);
  if (!part.orbits()) place(bodies, part.placement);
  give_softening(part, bodies);
  complete_gas(bodies, warmth_of(part, scene), info()->units);
  return bodies;
}

void Run::step(const std::stop_token& stop, std::optional<double> end, const SubstepWatcher& watcher) {
  apply_due_events();
  if (end) {
    simulation_.step_toward(*end, stop);
  } else {
    simulation_.step(stop, nullptr, watcher);
  }
  progress_.seconds += 1 / (kFramesPerSecond * progress_.steps_per_frame);
  pass_cues(progress_.seconds);
}

Checkpoint Run::checkpoint() {
  Checkpoint state = simulation_.checkpoint();
  state.progress = progress_;
  return state;
}

void Run::restore(const Checkpoint& state, const std::optional<Device>& elsewhere) {
  simulation_.restore(state, elsewhere);
  progress_ = state.progress;
}

Given Run::as_source() {
  Checkpoint state = checkpoint();
  const Gravity& gravity = state.run.physics.gravity;
  auto file = std::make_shared<BodyFile>(
      BodyFile{.bodies = take_bodies(state), .gravity = gravity.constant, .box = gravity.box});
  file->saved = state.run;
  file->units = state.run.units;
  Given given{file};
  apply_sequel(sequel_as_text(rest_of_scene(state), "bodies"), "bodies", given.scene);
  given.scene.title = info()->description.title;
  given.scene.follow = info()->description.follow;
  return given;
}

void Run::save(const std::filesystem::path& path, Checkpoint state) {
  const Bodies bodies = take_bodies(state);
  if (const Description rest = rest_of_scene(state);
      !rest.events.empty() || !rest.cues.empty() || !rest.captions.empty())
    state.run.sequel = sequel_as_text(rest, path);
  write_snapshot(path, bodies, state.run);
}

}  // namespace virial
