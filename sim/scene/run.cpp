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
#include "sim/scene/give_way.hpp"
#include "sim/scene/in_orbit.hpp"
#include "sim/scene/real_sky.hpp"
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
  rest.chosen_earlier = *state.progress.chosen;
  rest.chosen_earlier.set(setting::kFields, std::nullopt);
  rest.share_bodies = state.progress.first_count;
  rest.steps_per_frame = state.progress.steps_per_frame;
  rest.look = *state.progress.look;
  const double now = state.progress.seconds;
  rest.cues.erase(rest.cues.begin(), rest.cues.begin() + static_cast<std::ptrdiff_t>(state.progress.next_cue));
  for (Cue& cue : rest.cues) cue.seconds = std::max(0.0, cue.seconds - now);
  std::erase_if(rest.captions, [&](const Caption& caption) {
    return caption.to_time
               ? state.progress.info->seconds_at(*caption.to_time) <= state.progress.info->seconds_at(state.bodies.time)
               : caption.to <= now;
  });
  for (Caption& caption : rest.captions) {
    if (caption.to_time) continue;
    caption.from = std::max(0.0, caption.from - now);
    caption.to -= now;
  }
  return rest;
}

/// And completes what is saved with them.
Bodies take_bodies(Checkpoint& state) {
  Bodies bodies = with_state(*state.constants, std::move(state.bodies));
  state.bodies = {.time = bodies.time};
  state.run.units = units_at(state.progress.info->units, state.run.physics.gravity, bodies.time);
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
                .look = std::make_shared<Look>(scene.info.description.look),
                .chosen = std::make_shared<PhysicsChoices>(scene.info.description.chosen())} {
  pass_cues(0);
}

bool Run::has_reached(std::optional<double> time) const {
  const Physics& physics = simulation_.physics();
  return !time ||
         physics.gravity.step_between(simulation_.time(), *time) / std::copysign(physics.dt, info()->physics.dt) < 1e-6;
}

const Event* Run::due_event() const {
  const std::vector<Event>& events = info()->description.events;
  const std::size_t next = progress_.next_event;
  return next < events.size() && events[next].step <= steps() && has_reached(events[next].time) ? &events[next]
                                                                                                : nullptr;
}

void Run::apply_due_event() {
  const std::shared_ptr<const SceneInfo> scene = info();
  apply(scene->description.events.at(progress_.next_event));
  ++progress_.next_event;
}

void Run::apply_due_events() {
  while (due_event() != nullptr) apply_due_event();
}

void Run::change_under(const Physics& physics, const std::function<void()>& change) {
  const Physics before = simulation_.physics();
  if (physics == before) return change();
  simulation_.set_physics(physics);
  try {
    change();
  } catch (...) {
    simulation_.set_physics(before);
    throw;
  }
}

void Run::replace(Bodies all) {
  change_under(physics_for(all, simulation_, progress_), [&] { simulation_.replace(std::move(all)); });
}

void Run::admit(Bodies newcomers, const Component& part) {
  change_under(physics_with(newcomers, part, simulation_, progress_), [&] { simulation_.add(newcomers); });
}

void Run::add(const Bodies& newcomers) {
  const Checkpoint before = checkpoint();
  try {
    admit(newcomers, {.model = Model::file});
  } catch (...) {
    restore(before);
    throw;
  }
}

void Run::apply(const Event& event) {
  const Physics physics = physics_after(event, simulation_, progress_);
  // Each of the simulation's own changes is whole or nothing, so only several need a way back.
  const std::array changes{
      physics != simulation_.physics(), event.edit.has_value(), event.resample.has_value(), event.add.has_value(),
      event.add && (physics.steps_on_host() || event.add->has_gas() || event.add->model == Model::file)};
  const std::optional<Checkpoint> before =
      std::ranges::count(changes, true) > 1 ? std::optional(checkpoint()) : std::nullopt;
  const auto chosen =
      std::exchange(progress_.chosen, std::make_shared<PhysicsChoices>(event.physics.over(*progress_.chosen)));
  try {
    simulation_.set_physics(physics);
    change_bodies(event);
  } catch (...) {
    progress_.chosen = chosen;
    if (before) restore(*before);
    throw;
  }
  progress_.steps_per_frame = event.steps_per_frame.value_or(progress_.steps_per_frame);
  progress_.seconds += event.hold;
  if (event.look) progress_.look = std::make_shared<Look>(*event.look);
}

void Run::pass_cues(double seconds) {
  const std::vector<Cue>& cues = info()->description.cues;
  for (std::size_t& next = progress_.next_cue;
       next < cues.size() && cues[next].seconds <= seconds + 1e-9 && has_reached(cues[next].time); ++next)
    progress_.look = std::make_shared<Look>(cues[next].look);
}

void Run::change_bodies(const Event& event) {
  if (event.edit) replace(edited(simulation_.bodies(), *event.edit));
  if (event.resample) {
    const double wanted = std::round(*event.resample * static_cast<double>(simulation_.size()));
    if (wanted > kMaxBodies) throw Error(fmt::format("a run takes {} bodies at most", kMaxBodies));
    require_room(simulation_.device(), static_cast<std::size_t>(wanted));
    simulation_.replace(resample(simulation_.bodies(), static_cast<std::size_t>(wanted),
                                 info()->description.seed + simulation_.steps()));
    progress_.first_count = std::max(1LL, std::llround(*event.resample * static_cast<double>(progress_.first_count)));
  }
  if (event.add) admit(make_newcomers(*event.add), *event.add);
}

Bodies Run::read_newcomers(const Component& part, Sampling sampling) {
  const Units& units = info()->units;
  BodyFile file = read_component(
      part, &units, info()->description,
      {.date = units.date_at(simulation_.time()), .has_sun = find_body(*simulation_.constants(), "Sun").has_value()});
  if (!file.catalogue.obstacle.empty()) throw Error(file.catalogue.obstacle);
  if (file.catalogue.follows_date && !part.share) sampling.count = file.bodies.size();  // each row is a body of its own
  const Placement origin =
      origin_of(file.catalogue, part, file.catalogue.is_about_sun ? simulation_.bodies() : Bodies(),
                simulation_.physics().gravity.fields, units);
  Bodies bodies = take_from_file(part, std::move(file), sampling);
  place(bodies, part.placement);
  place(bodies, origin);
  return bodies;
}

Bodies Run::make_newcomers(const Component& part) {
  constexpr double kUsualShare = 0.25;
  const double wanted = std::round(part.share.value_or(kUsualShare) * static_cast<double>(progress_.first_count));
  const Gravity& gravity = simulation_.physics().gravity;
  const Description& scene = info()->description;
  Sampling sampling{static_cast<std::size_t>(std::clamp<double>(wanted, 1, kMaxBodies)),
                    scene.seed + simulation_.size(), gravity.unit(), gravity.softening,
                    gas_support(part, scene, thermometer_of(gravity))};
  if (part.model != Model::body) require_room(simulation_.device(), simulation_.size() + sampling.count);
  sampling.units = gravity.physical_units;
  sampling.gamma = setting::kGamma.in(gravity);
  sampling.fields = gravity.fields;
  const Units& units = info()->units;
  Bodies bodies = part.orbits()               ? make_in_orbit(part, sampling, simulation_.bodies(), units)
                  : part.real                 ? make_real_body(part, solar_system_in(units, simulation_.time()))
                  : part.model == Model::file ? read_newcomers(part, sampling)
                                              : make_model(part, sampling);
  if (!part.orbits() && part.model != Model::file) place(bodies, part.placement);
  give_softening(part, bodies);
  complete_gas(bodies, warmth_of(part, scene), thermometer_of(gravity));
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
  auto file = std::make_shared<BodyFile>(BodyFile{.bodies = take_bodies(state), .resumes_exactly = true});
  adopt_run(*file, state.run);
  Given given{file};
  apply_pending_events(pending_events_as_text(rest_of_scene(state), "bodies"), "bodies", given.scene);
  given.scene.title = info()->description.title;
  given.scene.follow = info()->description.follow;
  return given;
}

void Run::save(const std::filesystem::path& path, Checkpoint state, bool with_elements) {
  const Bodies bodies = take_bodies(state);
  if (const Description rest = rest_of_scene(state);
      !rest.events.empty() || !rest.cues.empty() || !rest.captions.empty())
    state.run.pending_events = pending_events_as_text(rest, path);
  write_snapshot(path, bodies, state.run, with_elements);
}

}  // namespace virial
