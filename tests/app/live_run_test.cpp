#include "app/live/live_run.hpp"

#include <gmock/gmock.h>

#include "app/view/camera_path.hpp"
#include "common/errors.hpp"
#include "sim/compute/context.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene_file.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using app::LiveRun;

const Component kCluster{
    .model = Model::plummer, .mass = 0.2, .size = 0.1, .share = 0.5, .placement = {{3, 0, 0}, {-1, 0, 0}}};

class Live : public OnEveryDevice {
 protected:
  LiveRun& start(RunSpec spec, std::size_t budget = 100'000'000) {
    spec.device = device().id;
    run_ = std::make_unique<LiveRun>(spec, budget);
    return *run_;
  }

  void step(int count) {
    for (int i = 0; i < count; ++i) run_->step({});
  }

  template <class Edit>
  void change(const Edit& edit) {
    RunSpec spec = run_->state().spec;
    edit(spec);
    run_->change(spec, false);
  }

  Bodies bodies() {
    run_->save(folder / "now.hdf5");
    return read_body_file(folder / "now.hdf5").bodies;
  }

  TemporaryFolder folder;

 private:
  std::unique_ptr<LiveRun> run_;
};

TEST_P(Live, AThrownBlackHoleKeepsTheEnergy) {
  LiveRun& run = start({.source = "spiral", .bodies = 2000});
  run.throw_in(
      {.model = Model::body, .mass = 1e11, .type = BodyType::black_hole, .placement = {{8, 0, 3}, {-0.3, 0.05, -0.1}}});
  run.measure({});
  step(100);
  run.measure({});
  EXPECT_LT(std::abs(run.state().energy_error.value_or(1)), 1e-3);
  run.rewind(run.state().marks->front().id);
  EXPECT_EQ(run.state().physics.integrator, Integrator::leapfrog);
}

TEST_P(Live, AMergerIsShownAndCanBeRewound) {
  LiveRun& run = start({.source = folder.write("pair.toml", R"(
physics = {dt = 0.1, merging = true}
component = [{model = "body", size = 0.5}, {model = "body", position = [1, 0, 0], velocity = [-2, 0, 0]}])")});
  run.keep_checkpoint();
  step(4);
  const Bodies merged = bodies();
  EXPECT_EQ(run.state().shown_bodies->appearance->markers.size(), 1);
  run.rewind(run.state().marks->front().id);
  EXPECT_EQ(run.state().shown_bodies->appearance->markers.size(), 2);
  step(4);
  EXPECT_TRUE(bodies() == merged);
}

TEST_P(Live, AfterARewindTheRunMeetsItsEditsAgainUnlessTheyAreTakenBack) {
  for (const std::size_t budget : {100'000'000, 0}) {
    LiveRun& run = start({.source = "plummer", .bodies = 600}, budget);
    step(3);
    run.keep_checkpoint();
    step(4);
    const Bodies before_throw = bodies();
    run.throw_in(kCluster);
    step(2);
    const Bodies after_throw = bodies();
    EXPECT_EQ(after_throw.size(), 900);
    run.approach(4 / kFramesPerSecond);
    EXPECT_EQ(run.state().steps, budget > 0 ? 3 : 0);
    while (!run.has_reached(9 / kFramesPerSecond)) step(1);
    EXPECT_TRUE(bodies() == after_throw);

    run.set_edits({});
    while (run.state().steps < 7) step(1);
    EXPECT_TRUE(bodies() == before_throw);
  }
}

TEST_P(Live, TheTimelineStaysWithinItsBudgetAndSpansTheRun) {
  constexpr std::size_t kBudget = 160'000;
  LiveRun& run = start({.source = "plummer", .bodies = 300}, kBudget);
  for (int i = 0; i < 200; ++i) {
    run.keep_checkpoint();
    ASSERT_LE(run.state().timeline_bytes, kBudget);
    step(1);
  }
  const std::vector<app::TimelineMark> marks = *run.state().marks;
  ASSERT_EQ(marks.size(), 10);
  EXPECT_EQ(marks.front().time, 0);
  for (std::size_t i = 1; i < marks.size(); ++i) EXPECT_LT(marks[i].time - marks[i - 1].time, run.state().time / 2);

  LiveRun& large = start({.source = "plummer", .bodies = 3000}, kBudget);
  large.throw_in(kCluster);
  EXPECT_TRUE(large.state().marks->empty());
}

TEST_P(Live, DeliberateChangesRestartTheEnergyError) {
  LiveRun& run = start({.source = "plummer", .bodies = 500});
  const auto error_after = [&](const auto& action) {
    run.measure({});
    step(3);
    action();
    run.measure({});
    return run.state().energy_error.value_or(NAN);
  };
  EXPECT_NE(error_after([&] { change([](RunSpec& spec) { spec.physics.set(setting::kDt, 0.01); }); }), 0);
  EXPECT_NEAR(run.state().history->back().virial_ratio, 1, 0.12);
  EXPECT_EQ(error_after([&] { change([](RunSpec& spec) { spec.physics.set(setting::kSoftening, 0.5); }); }), 0);
  EXPECT_EQ(error_after([&] { run.throw_in(kCluster); }), 0);
}

TEST_P(Live, EditsAndNewCountsAreUndoneAndReplayedByATake) {
  LiveRun& run = start({.source = "collision", .bodies = 1500});
  step(2);
  run.edit({.body = "id 7", .mass = 3e9, .velocity = Vec3{0.1, 0, 0}});
  const Bodies edited = bodies();
  EXPECT_EQ(edited.mass[7], 3e9);
  run.resample(2500);
  step(1);
  EXPECT_EQ(run.state().bodies(), 2500);
  run.set_edits({run.state().edits.front()});
  EXPECT_TRUE(bodies() == edited);

  run.resample(900);
  run.edit({.body = handle_of(bodies(), 5), .remove = true});
  change([](RunSpec& spec) { spec.physics.set(setting::kWeightless, std::vector{part_named("2 halo")}); });
  step(3);
  EXPECT_THAT([&] { run.edit({.body = "Vulcan"}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("no body is called 'Vulcan'")));
  write_scene_file(folder / "take.toml", run.take());
  report_of({"run", folder / "take.toml", "--device", device().id, "-o", folder / "replay.hdf5"});
  EXPECT_EQ(bodies().size(), 899);
  EXPECT_TRUE(read_body_file(folder / "replay.hdf5").bodies == bodies());
}

TEST_P(Live, AComparisonRunKeepsItsDifferenceThroughChangesAndRewinds) {
  const std::string scene = folder.write("pair.toml", R"(
physics = { dt = 0.25, gravity = 0 }
component = [{ model = "body", velocity = [1, 0, 0] }]
comparison = { key = "component.velocity", value = [0, 2, 0] })");
  LiveRun& run = start({.source = scene});
  const std::unique_ptr<Context> writer =
      make_context(device().kind == DeviceKind::cuda ? device() : find_device("cpu"), 1);
  const Array<float> vertices(*writer, 6);
  const auto comparison_run = [&] {
    return run.capture(vertices.data(), {}, {}, 0, vertices.data() + 3).comparison_run->markers.at(0).position;
  };
  step(2);
  run.keep_checkpoint();
  change([](RunSpec& spec) { spec.physics.set(setting::kDt, 1); });
  step(3);
  EXPECT_EQ(comparison_run(), (Vec3{0, 7, 0}));
  EXPECT_EQ(bodies().position[0], (Vec3{3.5, 0, 0}));
  run.rewind(run.state().marks->front().id);
  EXPECT_EQ(comparison_run(), (Vec3{0, 1, 0}));
}

TEST_P(Live, FarOutOnlyTheVisibleMattersRotationFallsAsKeplers) {
  LiveRun& run = start({.source = "dark-matter", .bodies = 20'000});
  run.measure({});
  const app::Plot with_halo = run.state().plots->front();
  const glm::dvec2 visible = with_halo.curves.at(1).points.back();
  EXPECT_NEAR(visible.y / std::sqrt(4.30091e-6 * 4.3e10 / visible.x), 1, 0.05);
  EXPECT_GT(with_halo.curves[0].points.back().y, 3 * visible.y);

  change([](RunSpec& spec) { spec.physics.set(setting::kWeightless, std::vector{part_named("halo")}); });
  run.measure({});
  const app::Plot without = run.state().plots->front();
  EXPECT_EQ(without.curves[0].points, without.curves[1].points);
  EXPECT_EQ(without.y.high, with_halo.y.high);
  write_plot_csv(folder / "plot.csv", without);
  EXPECT_THAT(read_file(folder / "plot.csv"),
              testing::StartsWith(R"csv("Radius (kpc)","all matter (km/s)","visible matter (km/s)",)csv"));
}

TEST(Take, CaptionsWaitForAPause) {
  const app::Journal journal{app::ViewSample{}, app::ViewSample{.step = 60, .waited = 1, .seconds = 1},
                             app::ViewSample{.step = 60, .waited = 5, .held = true, .seconds = 1}};
  const std::vector<Caption> captions =
      app::as_take({.captions = {{"over", 0, 0.5}, {"up", 0.5, 2}, {"to come", 3, 4}}}, journal, 60).captions;
  EXPECT_THAT(captions, testing::ElementsAre(Caption{"over", 0, 0.5}, Caption{"up", 0.5, 7}, Caption{"to come", 8, 9}));
}

TEST(Take, KeepsTheKeysThatWereSetAndThePaceThatWasAskedFor) {
  const std::vector<Keyframe> set{
      {0, {.radius = 3}}, {5, {.radius = 1, .azimuth = 90}}, {12, {.radius = 8, .tilt = 70}}};
  for (const bool is_on_path : {true, false}) {
    app::Journal journal;
    for (std::uint64_t step = 0; step <= 720; ++step) {  // on a machine that takes 0.4 s for each
      const double seconds = static_cast<double>(step) / 60;
      journal.emplace_back(app::ViewSample{step, 0.4, false, app::pose_on_path(set, seconds), {}, seconds, is_on_path});
    }
    const Description take = app::as_take({.path = set}, journal, 720);
    EXPECT_TRUE(take.film.speed == 1 && take.pace.empty());
    EXPECT_TRUE(is_on_path ? take.path == set : take.path.size() < 20) << take.path.size();
    for (const double seconds : {1.0, 4.0, 7.5, 11.0})
      EXPECT_NEAR(app::pose_on_path(take.path, seconds).azimuth, app::pose_on_path(set, seconds).azimuth, 1.2);
  }
}

TEST_P(Live, TheSurveyMatchesPlummersSphere) {
  LiveRun& run = start({.source = "plummer", .bodies = 40'000});
  run.measure({});
  const app::Survey survey = *run.state().survey;
  EXPECT_NEAR(survey.lagrangian_radii[0], 0.30868, 0.02);
  EXPECT_NEAR(survey.lagrangian_radii[1], 0.76857, 0.03);
  EXPECT_NEAR(survey.lagrangian_radii[2], 2.18367, 0.12);
  ASSERT_FALSE(survey.rings.empty());
  for (const Shell& point : survey.rings) EXPECT_LT(std::abs(point.rotation), 0.1);
}

TEST_P(Live, TheSurveyFindsAGalaxysAxisAndRotation) {
  LiveRun& run = start({.source = "collision", .bodies = 20'000, .encounter = Encounter{1, 11, 1, {90, 0}}});
  run.measure({});
  const app::Survey survey = *run.state().survey;
  EXPECT_GT(dot(survey.spin_axis, {std::sqrt(0.75), 0.5, 0}), 0.99);  // tipped by 90 degrees, then turned by 120
  const app::Plot plot = run.state().plots->front();
  const auto speed_at = [&](std::size_t curve, double radius) {
    return std::ranges::min(plot.curves.at(curve).points, {},
                            [&](glm::dvec2 point) { return std::abs(point.x - radius); })
        .y;
  };
  EXPECT_NEAR(speed_at(0, 10), 240, 20);  // km/s, from the 1.34e11 solar masses within 10 kpc
  EXPECT_NEAR(speed_at(2, 10) / speed_at(0, 10), 0.95, 0.1);
  EXPECT_GE(plot.x.high, 40);
}

TEST_P(Live, ALargeStepIsWarnedOfAndTheSuggestionHoldsTheEnergy) {
  for (const BuiltInScene& scene : built_in_scenes()) {
    LiveRun& run = start({.source = scene.name, .bodies = 5000});
    run.measure({});
    EXPECT_EQ(run.state().survey->suggested_dt, std::nullopt) << scene.name;
  }
  LiveRun& meddled = start({.source = "plummer", .bodies = 5000});
  meddled.throw_in({.model = Model::body, .mass = 1, .type = BodyType::black_hole, .placement = {{9, 0, 0}}});
  change([](RunSpec& spec) { spec.physics.set(setting::kIntegrator, Integrator::leapfrog); });
  meddled.measure({});
  EXPECT_EQ(meddled.state().survey->suggested_dt, 2e-4);  // a third of sqrt(0.01^3 / 1), rounded down

  const auto error_with = [&](double dt) {
    LiveRun& run =
        start({.source = "plummer", .bodies = 1000, .physics = {setting::kDt(dt), setting::kSoftening(0.05)}});
    run.measure({});
    const double suggested = run.state().survey->suggested_dt.value_or(0);
    step(static_cast<int>(8 / dt));
    run.measure({});
    return std::pair(std::abs(run.state().energy_error.value_or(NAN)), suggested);
  };
  const auto [rough, suggested] = error_with(0.5);
  EXPECT_GT(rough, 0.01);
  ASSERT_GT(suggested, 0.01);
  EXPECT_THAT(error_with(suggested), testing::Pair(testing::Lt(1e-3), 0));
}

TEST_P(Live, ATakeReplaysToTheSameBitsAndAtAnyCount) {
  LiveRun& run = start({.source = "collision", .bodies = 1500});
  const auto sample = [&](double waited, bool held, double azimuth) {
    run.note({run.state().steps, waited, held, {.radius = 30, .azimuth = azimuth}}, run.state().info.get());
  };
  sample(0, true, 0);
  step(6);
  sample(0.1, false, 10);
  sample(0.5, true, 90);
  run.keep_checkpoint();
  run.throw_in({.mass = 1e13, .size = 1});  // a slip, which is rewound
  step(2);
  sample(5, true, -500);
  run.set_edits({});
  change([](RunSpec& spec) {
    spec.physics = {setting::kDt(-0.3), setting::kSoftening(0.9), setting::kSolver(Solver::fmm)};
  });
  step(3);
  run.throw_in({.mass = 1e11, .size = 2, .share = 0.2, .placement = {{0, 0, 20}}});

  step(6);
  run.throw_in({.model = Model::body, .name = "Last", .mass = 1e9});

  const Description take = run.take();
  EXPECT_NEAR(app::pose_on_path(take.path, 0.35).azimuth, 50, 15);
  EXPECT_EQ(take.path.back().pose.azimuth, 90);
  write_scene_file(folder / "take.toml", take);
  const auto film = report_of({"record", folder / "take.toml", "-o", folder / "f/", "--size", "64x36", "--fps", "7",
                               "--motion-blur", "0.5", "--snapshot", folder / "film.hdf5", "--device", device().id});
  EXPECT_EQ(film["frames"], 7);  // 0.75 seconds, and the first
  report_of({"run", folder / "take.toml", "-o", folder / "run.hdf5", "--device", device().id});
  EXPECT_TRUE(read_body_file(folder / "film.hdf5").bodies == bodies());
  EXPECT_TRUE(read_body_file(folder / "run.hdf5").bodies == bodies());
  EXPECT_EQ(report_of({"run", folder / "take.toml", "--bodies", "5000"})["bodies"], 6001);
}

TEST_P(Live, AThrowThatFailsChangesNothing) {
  LiveRun& run = start({.source = "figure-eight"});
  const Bodies before = bodies();
  EXPECT_THROW(run.throw_in({.model = Model::plummer, .share = 100}), Error);
  EXPECT_TRUE(bodies() == before);
  EXPECT_TRUE(run.take().events.empty());
}

VIRIAL_ON_CPU_AND_GPUS(Live);

}  // namespace
}  // namespace virial::test
