#include <algorithm>
#include <cmath>

#include "app/film/film_source.hpp"
#include "app/measure/measures.hpp"
#include "app/start/start_run.hpp"
#include "app/view/camera_path.hpp"
#include "app/view/comparison_run.hpp"
#include "common/errors.hpp"
#include "sim/core/spelling.hpp"
#include "sim/devices.hpp"
#include "sim/scene/scene_file.hpp"
#include "sim/settings/refusals.hpp"

namespace virial::app {
namespace {

bool shows_plots(const Description& scene) {
  return scene.look.has_plots() ||
         std::ranges::any_of(scene.cues, [](const Cue& cue) { return cue.look.has_plots(); }) ||
         std::ranges::any_of(scene.events, [](const Event& event) { return event.look && event.look->has_plots(); });
}

class SimulatedSource final : public FilmSource {
 public:
  SimulatedSource(Run& run, EnergyWatch* watch, const Bodies& bodies, bool allow_interop, bool measures)
      : run_(run),
        watch_(watch != nullptr ? *watch : own_watch_),
        info_(*run.info()),
        start_(run.progress().seconds),
        appearance_(appearance_of(run_.simulation(), fit_scales(bodies, info_))),
        writer_(writer_for(run.simulation().device(), allow_interop)),
        framing_(frame_bodies(bodies, *run.progress().look)),
        first_origin_(run_.simulation().frame().origin) {
    if (measures || shows_plots(info_.description)) measures_.emplace();
  }

  void own(std::unique_ptr<Run> run, std::optional<ComparisonRun> comparison_run) {
    owned_ = std::move(run);
    comparison_run_ = std::move(comparison_run);
  }

  /// A camera that is changed stands still, and a look that is changed stays.
  void show_with(std::span<const Override> overrides) {
    if (overrides.empty()) return;
    Description& scene = info_.description;
    scene.look = look();
    const auto any_under = [&](const char* table) {
      return std::ranges::any_of(overrides,
                                 [&](const Override& change) { return plain_spelling(change.key).starts_with(table); });
    };
    if (any_under("camera") && !scene.path.empty()) scene.camera = pose_on_path(std::exchange(scene.path, {}), start_);
    scene = overridden(scene, overrides, "the picture");
    keeps_look_ = any_under("look");
    if (scene.look.has_plots()) measures_.emplace();
    observer_.follow = scene.follow;
  }

  void show(double seconds, SceneView& view, const std::stop_token& stop) override {
    const double share_of_step = advance_to(seconds, stop);
    run_.pass_cues(seconds);
    if (std::exchange(shown_step_, run_.steps()) != run_.steps() && ranks().are_several()) follow_bodies(true);
    if (measures_ && (!measures_->baseline || run_.progress().seconds >= measured_at_ + kSecondsBetweenMeasures)) {
      measures_->take(run_, *appearance_, stop);
      measured_at_ = run_.progress().seconds;
    }
    if (comparison_run_ && !view.comparison_run) view.comparison_run = std::make_unique<SceneView>();
    if (comparison_run_ && view.comparison_run->appearance() != comparison_run_->appearance())
      view.comparison_run->set_bodies(comparison_run_->appearance(), writer_, true);
    if (view.appearance() != appearance_) {
      const bool first = view.buffers() == nullptr;
      view.set_bodies(appearance_, writer_, true);
      if (first) warn_of_host_path(*view.buffers());
    }
    const bool in_blocks = run_.simulation().physics().integrator == Integrator::block && !ranks().are_several();
    const double part = in_blocks ? std::floor(kPartsOfStep * share_of_step) / kPartsOfStep : 0;
    const Extras wanted{true, column_of(colour.value_or(look().colour))};
    const bool is_new_colour = std::exchange(extras_, wanted) != wanted;
    if (is_new_colour || !view.buffers()->filled() || view.instant().step != run_.steps() || part != shown_part_)
      capture(view, part, stop);
    lead_ = (share_of_step - shown_share_) * run_.simulation().physics().dt;
    const Gravity& gravity = run_.simulation().physics().gravity;
    view.set_lead(lead_, gravity);
    if (!comparison_run_) return;
    view.comparison_run->arrive(*comparison_run_->capture(view.comparison_run->buffers()->lend(), extras_));
    view.comparison_run->set_lead(gravity.step_between(view.comparison_run->instant().time, view.time()), gravity);
  }

  void save(const std::filesystem::path& path) override { run_.save(path); }

  std::optional<EnergyWatch::Verdict> judge() override {
    return watch_.judge(run_.simulation(), run_.simulation().diagnostics());
  }

  [[nodiscard]] const SceneInfo& info() const override { return info_; }
  [[nodiscard]] Ranks ranks() const override { return run_.ranks(); }
  [[nodiscard]] double start() const override { return start_; }
  [[nodiscard]] const Look& look() const override {
    return keeps_look_ ? info_.description.look : *run_.progress().look;
  }
  [[nodiscard]] std::string device() const override { return run_.simulation().device().id; }

  [[nodiscard]] std::shared_ptr<const Plots> plots() const override { return measures_ ? measures_->plots : nullptr; }

  [[nodiscard]] std::optional<double> end() const override {
    const Description& scene = info().description;
    const Physics& physics = run_.simulation().physics();
    if (!scene.film.steps && !scene.film.seconds && physics.gravity.expands() && physics.gravity.cosmos.reaches(1.1)) {
      const double steps_to_today = physics.gravity.step_between(run_.simulation().time(), 1) / physics.dt;
      if (steps_to_today >= 1)
        return run_.progress().seconds + steps_to_today / (kFramesPerSecond * run_.progress().steps_per_frame);
    }
    if (!scene.film.steps) return std::nullopt;
    return seconds_at_step(scene.events, scene.steps_per_frame, *scene.film.steps);
  }

  /// It travels with the centre of mass.
  [[nodiscard]] Pose framing(double /*seconds*/) const override {
    Pose pose = framing_;
    pose.target += run_.simulation().frame().after(lead_).origin - first_origin_;
    return pose;
  }

 private:
  /// Straight lines will not do across a block step, so it is taken as far as each of this many parts, and given up.
  static constexpr double kPartsOfStep = 8;
  static constexpr double kSecondsBetweenMeasures = 0.06;

  void capture(SceneView& view, double part, const std::stop_token& stop) {
    shown_part_ = part;
    const auto take = [&](double done) {
      shown_share_ = done;
      view.arrive(observer_.capture(run_, *appearance_, view.buffers()->lend(), extras_, {}, done));
    };
    if (part == 0) return take(0);
    try {
      run_.step(stop, {}, [&](double done, double next) {
        if (next <= part) return;
        take(done);
        throw Cancelled();
      });
    } catch (const Cancelled&) {
      throw_if_stopped(stop);
    }
  }

  void follow_bodies(bool changed) {
    if (!changed && appearance_->suits(run_.simulation())) return;
    appearance_ = appearance_of(run_.simulation(), appearance_->scales);
    if (measures_) measures_->baseline.reset();
  }

  void apply_due(const Event& event, const std::stop_token& stop) {
    const Physics before = run_.simulation().physics();
    watch_.apply_due_event(run_, stop);
    follow_bodies(event.changes_bodies());
    if (measures_ && !same_energy(before, run_.simulation().physics())) measures_->baseline.reset();
    if (comparison_run_) comparison_run_->apply(event, run_);
  }

  /// Takes every whole step before `seconds`, and returns how much of another one is missing.
  double advance_to(double seconds, const std::stop_token& stop) {
    constexpr double kRounding = 1e-4;  // of a step
    while (true) {
      const double steps_left =
          (seconds - run_.progress().seconds) * kFramesPerSecond * run_.progress().steps_per_frame;
      if (const Event* event = run_.due_event()) {
        if (event->hold > 0 &&
            steps_left + kRounding < event->hold * kFramesPerSecond * run_.progress().steps_per_frame)
          return 0;
        apply_due(*event, stop);
      } else if (steps_left + kRounding >= 1) {
        throw_if_stopped(stop);
        info_.require_runnable();
        watch_.start(run_, stop);
        run_.step(stop);
        follow_bodies(false);
        observer_.after_step(run_, *appearance_);
        if (comparison_run_) comparison_run_->catch_up(run_, stop);
      } else {
        return std::abs(steps_left) > kRounding ? steps_left : 0;
      }
    }
  }

  std::unique_ptr<Run> owned_;
  Run& run_;
  EnergyWatch own_watch_;
  EnergyWatch& watch_;
  SceneInfo info_;
  double start_;
  bool keeps_look_ = false;
  std::optional<ComparisonRun> comparison_run_;
  std::optional<Measures> measures_;
  double measured_at_ = 0;
  std::shared_ptr<const Appearance> appearance_;
  render::VertexWriter writer_;
  Observer observer_;
  Pose framing_;
  Vec3 first_origin_;
  std::uint64_t shown_step_ = 0;
  double lead_ = 0;
  double shown_part_ = 0;
  Extras extras_;
  double shown_share_ = 0;  // of the step, at the last substep before that part
};

}  // namespace

std::unique_ptr<FilmSource> make_simulated_source(RunSpec spec, bool allow_interop, bool measures) {
  constexpr std::size_t kGpuBoost = 20;
  const BuiltInScene* built_in = find_built_in_scene(spec.source);
  if (!spec.bodies && built_in != nullptr && built_in->description.bodies && find_device(spec.device).is_gpu) {
    spec.bodies = built_in->description.is_universe()
                      ? (built_in->description.lattices() > 1 ? 2 * 64 * 64 * 64 : 256 * 256 * 256)
                      : kGpuBoost * built_in->description.bodies.value_or(0);
  }
  if (spec.ranks.are_several()) {
    const Description scene = describe(spec);
    if (measures || shows_plots(scene) || scene.comparison) refuse(Refused::film_extras_on_ranks);
  }
  const Start start = prepare_run(spec);
  print_notes(start.scene.info, true);
  auto run = std::make_unique<Run>(start.run());
  auto source = std::make_unique<SimulatedSource>(*run, nullptr, start.scene.bodies, allow_interop, measures);
  source->own(std::move(run), ComparisonRun::of(start, spec.source));
  return source;
}

std::unique_ptr<FilmSource> make_borrowed_source(Run& run, EnergyWatch& watch, std::span<const Override> overrides,
                                                 bool measures) {
  auto source = std::make_unique<SimulatedSource>(run, &watch, run.simulation().bodies(), true, measures);
  source->show_with(overrides);
  return source;
}

}  // namespace virial::app
