#include "app/live/live_run.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/live/smooth_count.hpp"
#include "app/start/start_run.hpp"
#include "app/view/camera_path.hpp"
#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

Pose first_view_of(const Scene& scene) {
  const Description& description = scene.info.description;
  return description.path.empty() ? fixed_view(description, frame_bodies(scene.bodies, description.look))
                                  : description.path.front().pose;
}

}  // namespace

bool is_same_opening(const RunSpec& a, const RunSpec& b) { return a.source == b.source && a.opening == b.opening; }

bool needs_new_bodies(const RunSpec& a, const RunSpec& b) {
  return !is_same_opening(a, b) || a.bodies != b.bodies || a.seed != b.seed || a.encounter != b.encounter ||
         a.cosmology != b.cosmology || a.physics[setting::kBoundary] != b.physics[setting::kBoundary] ||
         a.overrides != b.overrides || a.scene != b.scene || a.date != b.date || a.system != b.system;
}

LiveRun::LiveRun(const RunSpec& spec, std::size_t timeline_budget) : LiveRun(load(spec), timeline_budget) {}

LiveRun::LiveRun(Loaded loaded, std::size_t timeline_budget)
    : run_(std::move(loaded.run)),
      live_(std::move(loaded.live)),
      comparison_run_(std::move(loaded.comparison_run)),
      series_(std::move(loaded.series)),
      timeline_(timeline_budget) {
  update_marks();
  open_journal(std::make_shared<Journal>(), std::nullopt);
}

LiveRun::Loaded LiveRun::load(RunSpec spec, const std::function<void()>& on_ready) {
  auto series = is_series(spec.source) ? std::make_unique<SeriesPlayer>(spec.source) : nullptr;
  const Start start = series ? series->prepare(spec) : prepare_run(spec);
  on_ready();
  const Scene& scene = start.scene;
  spec.physics = in_units(std::exchange(spec.amounts, {}), scene.info.units).over(spec.physics);
  if (!scene.info.physics.gravity.is_periodic()) spec.physics.set(setting::kBox, std::nullopt);
  spec.convert = scene.info.description.converts();  // or moving G in the panel would change the next start's bodies
  return {start.run(),
          {{},
           spec,
           scene.info.physics,
           std::make_shared<Appearance>(scene.bodies, fit_scales(scene.bodies, scene.info),
                                        scene.info.physics.gravity.has_gas()),
           first_view_of(scene),
           scene.bodies.time},
          ComparisonRun::of(start, spec.source),
          std::move(series)};
}

void LiveRun::open_journal(std::shared_ptr<Journal> journal, std::optional<std::size_t> visible) {
  const std::lock_guard lock(journal_mutex_);
  journal_ = std::move(journal);
  rewound_journal_size_ = visible;
  journal_owner_ = run_.info().get();
}

std::shared_ptr<const ShownBodies> LiveRun::shown_bodies() const {
  const Device& device = run_.simulation().device();
  const std::shared_ptr<const Appearance> comparison_run = comparison_run_ ? comparison_run_->appearance() : nullptr;
  if (!shown_bodies_ || shown_bodies_->appearance != live_.appearance ||
      shown_bodies_->comparison_run != comparison_run || shown_bodies_->device.id != device.id ||
      shown_bodies_->device.name != device.name) {
    shown_bodies_ = std::make_shared<ShownBodies>(ShownBodies{live_.appearance, device, comparison_run});
  }
  return shown_bodies_;
}

void LiveRun::follow_bodies(bool changed) {
  if (changed || !live_.appearance->suits(run_.simulation())) {
    live_.appearance = appearance_of(run_.simulation(), live_.appearance->scales);
    live_.baseline.reset();
  }
}

void LiveRun::start_over(RunSpec spec) {
  // Time that was reversed on the way runs as it did at the start.
  if (const std::optional<double> dt = spec.physics[setting::kDt]; dt && is_same_opening(spec, live_.spec))
    spec.physics.set(setting::kDt, std::copysign(*dt, run_.info()->physics.dt));
  if (!is_same_opening(spec, live_.spec)) spec = with_smooth_count(spec);
  replace_run(load(spec, [&] {
    run_.simulation().leave_device();
    if (comparison_run_) comparison_run_->run().simulation().leave_device();
  }));
}

void LiveRun::start_over_with_edits() {
  std::vector<Event> edits = edits_;
  start_over(live_.spec);
  edits_ = std::move(edits);
}

void LiveRun::replace_run(Loaded loaded) {
  run_ = std::move(loaded.run);
  live_ = std::move(loaded.live);
  observer_ = {};
  comparison_run_ = std::move(loaded.comparison_run);
  series_ = std::move(loaded.series);
  edits_.clear();
  timeline_.clear();
  update_marks();
  rewound_to_.reset();
  measured_ = checkpointed_ = last_mark_is_now_ = false;
  open_journal(std::make_shared<Journal>(), std::nullopt);
}

void LiveRun::change(RunSpec spec, bool restart) {
  // A change may have been made before the count that runs smoothly was known.
  if (!spec.bodies && !spec.scene && spec.source == live_.spec.source && find_built_in_scene(spec.source) != nullptr)
    spec.bodies = live_.spec.bodies;
  if (restart || needs_new_bodies(spec, live_.spec)) return start_over(spec);
  if (spec.device != live_.spec.device || spec.threads != live_.spec.threads) {
    run_.simulation().move_to(find_device(spec.device, {.bodies = run_.simulation().size(), .drawing = spec.drawing}),
                              spec.threads);
    if (comparison_run_) comparison_run_->run().simulation().move_to(run_.simulation().device(), spec.threads);
    failed_devices_.clear();
    live_.spec.device = spec.device;
    live_.spec.threads = spec.threads;
  }
  const Event event{.step = run_.steps(),
                    .physics = changes_between(run_.simulation().physics(), spec.physics.over(live_.scene_physics))};

  if (event != Event{.step = event.step}) apply(event, false);
  live_.spec = spec;
}

void LiveRun::throw_in(const Component& part) {
  Event event{.step = run_.steps(), .add = part};
  // Under one step for all, the stars that a black hole holds would ruin the energy.
  const Physics& physics = run_.simulation().physics();
  if (part.type == BodyType::black_hole && physics.integrator == Integrator::leapfrog &&
      physics.gravity.softening > 0 && !live_.appearance->all_marked())
    event.physics.set(setting::kIntegrator, Integrator::block);
  add_edit(event);
}

void LiveRun::edit(const BodyEdit& change) { add_edit({.step = run_.steps(), .edit = change}); }

void LiveRun::resample(std::size_t count) {
  add_edit(
      {.step = run_.steps(), .resample = static_cast<double>(count) / static_cast<double>(run_.simulation().size())});
}

void LiveRun::add_edit(const Event& event) {
  if (series_) throw Error("a series is only played; open one of its snapshots to change it");
  apply_edit(event);
  edits_.insert(edits_.begin() + static_cast<std::ptrdiff_t>(live_.edits_done - 1), event);
}

void LiveRun::apply_edit(const Event& event) {
  go_on();
  keep_checkpoint();
  if (last_mark_is_now_) timeline_.mark_last_as_before_edit();
  apply(event, false);
  ++live_.edits_done;
  live_.spec.physics = event.physics.over(live_.spec.physics);
  live_.resampled = live_.resampled || event.resample;
}

void LiveRun::apply_due_edits() {
  while (live_.edits_done < edits_.size() && edits_[live_.edits_done].step <= run_.steps()) {
    try {
      apply_edit(edits_[live_.edits_done]);
    } catch (const Error&) {
      edits_.erase(edits_.begin() + static_cast<std::ptrdiff_t>(live_.edits_done));  // or it would be tried for ever
      throw;
    }
  }
}

void LiveRun::show_series(double seconds) {
  const std::shared_ptr<const Bodies> before = run_.simulation().constants();
  series_->show(run_, seconds);
  follow_bodies(run_.simulation().constants() != before);
  observer_.after_step(run_, *live_.appearance);
  measured_ = false;
}

void LiveRun::apply(const Event& event, bool scripted, const std::stop_token& stop) {
  if (comparison_run_) comparison_run_->catch_up(run_, stop);
  const Physics before = run_.simulation().physics();
  if (scripted) {
    try {
      run_.apply_due_event();
    } catch (const Error&) {
      run_.skip_due_event();  // or the window would try it for ever
      throw;
    }
    live_.scene_physics = event.physics.over(live_.scene_physics);
    live_.spec.physics = live_.spec.physics.without(event.physics);

  } else {
    run_.apply(event);
  }
  // What the event brought with it must outlast the next change of a setting.
  const PhysicsChoices brought = changes_between(event.physics.over(before), run_.simulation().physics());
  live_.scene_physics = brought.over(live_.scene_physics);
  live_.spec.physics = live_.spec.physics.without(brought);
  go_on();
  follow_bodies(event.changes_bodies());
  if (!same_energy(before, run_.simulation().physics())) live_.baseline.reset();
  measured_ = last_mark_is_now_ = false;

  // The window's samples hold what was really seen, and for how long.
  Event noted = event;
  noted.step = run_.steps();
  noted.time.reset();
  noted.hold = 0;
  noted.look.reset();
  if (noted != Event{.step = noted.step}) {
    const std::lock_guard lock(journal_mutex_);
    journal_->emplace_back(noted);
  }
  if (comparison_run_) comparison_run_->apply(event, run_);
}

void LiveRun::step(const std::stop_token& stop, const SubstepWatcher& watcher) {
  if (series_) return show_series(series_->next_moment(run_));
  apply_due_edits();
  while (const Event* event = run_.due_event()) apply(*event, true, stop);
  run_.step(stop, {}, watcher);
  go_on();
  follow_bodies(false);
  observer_.after_step(run_, *live_.appearance);
  measured_ = checkpointed_ = last_mark_is_now_ = false;
  if (comparison_run_) comparison_run_->catch_up(run_, stop);
}

void LiveRun::measure(const std::stop_token& stop) {
  measured_ = true;
  try {
    live_.take(run_, *live_.appearance, stop);
  } catch (const Cancelled&) {
    measured_ = false;
    throw;
  }
}

Instant LiveRun::capture(float* vertices, Extras extras, std::optional<std::uint32_t> tracked, double done,
                         float* comparison_run_vertices) {
  if (!live_.appearance->suits(run_.simulation())) throw Error("the picture has no room for these bodies; start again");
  Instant instant = observer_.capture(run_, *live_.appearance, vertices, extras, tracked, done);
  if (comparison_run_ && comparison_run_vertices != nullptr)
    instant.comparison_run = comparison_run_->capture(comparison_run_vertices, extras);
  return instant;
}

RunStatus LiveRun::state(RunStatus status) const {
  const Simulation& simulation = run_.simulation();
  static_cast<LiveState&>(status) = live_;
  status.info = run_.info();
  status.shown_bodies = shown_bodies();

  status.constants = simulation.constants();
  status.physics = simulation.physics();
  status.method = simulation.method();
  status.progress = run_.progress();
  status.time = simulation.time();
  status.steps = run_.steps();
  status.energy_error = live_.baseline ? std::optional(live_.history->back().energy_error) : std::nullopt;
  status.edits = edits_;
  status.is_series = series_ != nullptr;
  status.marks = marks_;
  status.timeline_bytes = timeline_.bytes();
  return status;
}

void LiveRun::note(const ViewSample& sample, const SceneInfo* info) {
  const std::lock_guard lock(journal_mutex_);
  if (info == journal_owner_ && !rewound_journal_size_) journal_->emplace_back(sample);
}

Description LiveRun::take(std::optional<Staging> staging) const {
  Journal journal;
  {
    const std::lock_guard lock(journal_mutex_);
    journal.assign(journal_->begin(),
                   journal_->begin() + static_cast<std::ptrdiff_t>(rewound_journal_size_.value_or(journal_->size())));
  }
  Description start = run_.info()->description;
  if (staging) staging->apply_to(start);
  return as_take(std::move(start), std::move(journal), run_.steps());
}

}  // namespace virial::app
