// The controls that change a run.

#include "sim/core/calendar.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "tests/support/window.hpp"

namespace virial::test {
namespace {

class WindowPanel : public WindowTest {};

TEST_P(WindowPanel, ThePanelChangesStepSizeCountSofteningAndScene) {
  open({.source = "plummer", .bodies = 500});
  type_into("Step size", "0.25");
  EXPECT_EQ(step_once().time, 0.25);
  expect_buffer_holds_the_run();

  click("Step size slider", {-40, 0});
  const RunStatus slid = step_once();
  EXPECT_LT(slid.physics.dt, 0.005);
  EXPECT_DOUBLE_EQ(slid.time, 0.25 + slid.physics.dt);

  type_into("Bodies", "1.2k");
  EXPECT_EQ(wait_until([](auto& now) { return now.bodies() == 1200; }).time, slid.time);
  click("Start again with this many");
  wait_until([](auto& now) { return now.steps == 0; });
  click("Physics");
  type_into("Softening", "0,5");
  EXPECT_EQ(step_once().physics.gravity.softening, 0.5);
  EXPECT_EQ(buffers().count(), 1200);
  expect_buffer_holds_the_run();

  click("Bodies slider", {-50, 0});
  EXPECT_LT(wait_until([](auto& now) { return now.bodies() != 1200; }).bodies(), 5000);

  click("Scene");
  click("Galaxies");
  click("collision");
  EXPECT_EQ(wait_until([](auto& now) { return now.spec.source == "collision"; }).physics.dt, 0.5);
  step_once();
  expect_buffer_holds_the_run();
}

TEST_P(WindowPanel, FlagsAndTypedValuesTakeAUnit) {
  open({.source = "spiral", .bodies = 500, .amounts = {{&setting::kDt, Amount{250, "kyr"}}}});
  EXPECT_DOUBLE_EQ(step_once().time, 0.25);
  type_into("Step size", "0.002 Gyr");
  EXPECT_DOUBLE_EQ(step_once().physics.dt, 2);
  click("Reset");
  EXPECT_DOUBLE_EQ(wait_until([](auto& now) { return now.steps == 0; }).physics.dt, 2);
}

TEST_P(WindowPanel, SolverAccuracyAndIntegratorChangeLive) {
  open({.source = "plummer", .bodies = 1000}, false);
  EXPECT_EQ(window().status().method.solver, Solver::direct);
  click("Physics");
  click("Solver");
  click("fmm");
  click("Integrator");
  click("yoshida4");
  click("Accuracy");
  click("high");
  const RunStatus changed = wait_until([](auto& now) { return now.method.accuracy == Accuracy::high; });
  EXPECT_EQ(changed.method.solver, Solver::fmm);
  EXPECT_EQ(changed.physics.integrator, Integrator::yoshida4);
  EXPECT_GT(changed.steps, 0);
  wait_until([&](auto& now) { return now.steps > changed.steps; });
}

TEST_P(WindowPanel, ControlsActWhileItRuns) {
  open({.source = "collision", .bodies = 1000}, false);
  type_into("Step size", "-0.5");
  wait_until([](auto& now) { return now.time < 0; });
  click("Pause");
  click("Reset");
  EXPECT_EQ(wait_until([](auto& now) { return now.steps == 0 && now.paused; }).physics.dt, 0.5);
  click("Reverse");
  type_into("Step size", "0");
  EXPECT_EQ(wait_until([](auto& now) { return !now.error.empty(); }).physics.dt, -0.5);
  xdotool({"key", "space"});
  wait_until([](auto& now) { return now.steps > 2; });
}

TEST_P(WindowPanel, ASceneThatIsOpeningTakesNothingFromTheLast) {
  open({.source = "plummer", .bodies = 300});
  ui().select(1);
  point_at(find("Reverse").value());
  std::promise<void> let_go = hold_up_run();
  ui().open("collision");
  xdotool({"click", "1", "key", "b"});
  EXPECT_FALSE(ui().selected);
  EXPECT_FALSE(ui().spec.physics[setting::kDt]);
  let_go.set_value();
  EXPECT_EQ(wait_until([](auto& now) { return now.physics.dt < 0; }).physics.dt, -0.5);
}

TEST_P(WindowPanel, GasIsSetAndSwitchedLive) {
  open({.source = "gas-spiral", .bodies = 600});
  click("Physics");
  type_into("Efficiency", "0.5");
  wait_until([](auto& now) { return setting::kEfficiency.in(now.physics.gravity) == 0.5; });
  step_once();
  wait_until([](auto& now) { return !now.history->empty() && now.history->back().star_formation_rate > 0; });
  EXPECT_GT(buffers().first_trait(), 0);
  click("Gas");
  click("off");
  wait_until([&](auto&) { return !ui().status.physics.gravity.has_gas() && shown_step(); });
  EXPECT_EQ(buffers().first_trait(), 0);
}

TEST_P(WindowPanel, AUniverseStartsAgainWithItsSlidersAndPausesToday) {
  open({.source = "cosmic-web", .bodies = 1728, .physics = {setting::kDt(std::log(50.0) / 40), setting::kBox(20)}});
  click("Physics");
  type_into("Sigma 8", "1.5");
  wait_until([](auto& now) { return now.info->description.cosmology.value_or(Cosmology()).sigma8 == 1.5; });
  click("Play");
  EXPECT_NEAR(wait_until([](auto& now) { return now.steps > 0 && now.paused; }).time, 1, 1e-9);
  const RunStatus today = wait_until([](auto& now) { return now.history->back().time == now.time; });
  click("Plots");
  click("Halo 1");
  wait_until([&](auto&) { return ui().selected == today.web->haloes.at(0).central_body; });
}

TEST_P(WindowPanel, ChangingDeviceCarriesTheBodiesOver) {
  std::vector<Device> tour = by_preference(list_devices());
  if (tour.size() < 2) GTEST_SKIP() << "needs a second device";
  std::rotate(tour.begin(), std::ranges::find(tour, device().id, &Device::id) + 1, tour.end());
  open({.source = "collision", .bodies = 3000});
  int snapshots = 0;
  const auto snapshot = [&] {
    const std::string name = std::to_string(++snapshots) + ".hdf5";
    ui().simulation.save_snapshot([path = folder() / name] { return path; });
    wait_for_file(name);
    return read_body_file(folder() / name).bodies;
  };
  for (const Device& next : tour) {
    step_once();
    const Bodies before = snapshot();
    const std::vector<glm::vec3> positions = buffers().read_positions();
    click("Device");
    click(next.id);
    wait_until([&](auto&) { return ui().status.shown_bodies->device.id == next.id && shown_step(); });
    EXPECT_TRUE(snapshot() == before) << next.id;
    EXPECT_TRUE(buffers().read_positions() == positions) << next.id;
    EXPECT_EQ(buffers().path() == render::VertexPath::mapped_host, next.kind != DeviceKind::cuda);
  }
}

TEST_P(WindowPanel, CudaAlsoReachesThePictureThroughPinnedMemory) {
  if (device().kind != DeviceKind::cuda) GTEST_SKIP() << "only CUDA has two paths";
  allow_interop = false;
  open({.source = "collision", .bodies = 50'000});
  step_once();
  EXPECT_EQ(buffers().path(), render::VertexPath::pinned_host);
  expect_buffer_holds_the_run();
}

TEST_P(WindowPanel, TheTimelineScrubsBackAndTheRunGoesOnFromThere) {
  open({.source = "plummer", .bodies = 500}, false);
  const RunStatus late = wait_until([](auto& now) { return now.marks->size() >= 5; });
  click("Pause");
  for (const double share : {0.3, 1.5, 0.1}) {
    const auto step = static_cast<std::uint64_t>(share * static_cast<double>(late.steps));
    ui().seek(static_cast<double>(step) / kFramesPerSecond);
    EXPECT_EQ(settle().steps, step);
    expect_buffer_holds_the_run();
  }
  click("Timeline");
  EXPECT_NEAR(settle().progress.seconds, 10, 0.1);
  EXPECT_FALSE(ui().history.can_undo());
}

TEST_P(WindowPanel, ThePanelAnswersDuringALongPass) {
  open({.source = "plummer",
        .bodies = device().is_gpu ? 3'000'000U : 500'000U,
        .physics = {setting::kSolver(Solver::direct), setting::kPrecision(Precision::float64)}},
       false);
  click("Pause");
  EXPECT_EQ(wait_until([](auto& now) { return now.paused; }).steps, 0);
}

TEST_P(WindowPanel, ASceneOpenedAfterAFewBodiesGetsACountForThisMachine) {
  open({.source = "figure-eight"});
  click("Scene");
  click("Galaxies");
  click("spiral");
  const RunStatus opened = wait_until([](auto& now) { return now.spec.source == "spiral"; });
  EXPECT_EQ(opened.spec.bodies, opened.bodies());
}

TEST_P(WindowPanel, TakesADateAHostStarAndAName) {
  open({.source = "solar-system"});
  type_into("Date", "8 April 2024");
  wait_until([](auto& now) { return now.info->units.epoch == 2460408.5; });
  click("Now");
  wait_until([](auto& now) { return std::abs(now.info->units.epoch.value_or(0) - date_now()) < 0.01; });

  drop(folder().write("rocks.csv", "name,a,e,epoch\nOne,2,0,2451545\nTwo,3,0,2451545\nThree,4,0,2451545\n"));
  wait_until([](auto& now) { return now.bodies() == 13; });
  type_into("Find a body", "tw");
  click("Two");
  wait_until([&](auto&) { return ui().view.instant().tracked.value_or(app::BodyReading()).name == "Two"; });

  drop(folder().write("planets.csv", "hostname,pl_name,pl_orbper\nA,A b,3\nA,A c,9\nB,B b,5\n"));
  wait_until([](auto& now) { return now.bodies() == 3; });
  click("Host star");
  click("B");
  wait_until([](auto& now) { return now.bodies() == 2 && now.info->obstacle.empty(); });
}

TEST_P(WindowPanel, ABodyIsEditedDraggedAndDeletedAndAPlanetAdded) {
  open({.source = "solar-system"});
  const auto mars = [&] { return ui().view.instant().markers.at(4); };
  ui().select(4);
  type_into("Body mass", "0.001");
  wait_until([](auto& now) { return now.appearance->markers[4].mass == 0.001; });
  settle();
  wait_until([&](auto&) { return ui().view.instant().tracked.has_value(); });  // only then has it a ring to drag
  const Motion before = mars();
  const glm::vec2 from = lens().project(before.position).value_or(glm::vec3());
  drag(from, from + glm::vec2(0, 60));
  wait_until([&](auto&) { return mars().position != before.position; });
  EXPECT_NEAR(lens().project(mars().position).value_or(glm::vec3()).y, from.y + 60, 2);
  EXPECT_EQ(mars().velocity, before.velocity);
  click("Delete");
  wait_until([](auto& now) { return now.bodies() == 10; });
  settle();
  click("Undo");
  wait_until([](auto& now) { return now.bodies() == 11; });
  settle();

  click("Meddle");
  click("Planet");
  point_at({640, 300});
  xdotool({"click", "1"});
  wait_until([&](auto&) { return ui().view.instant().markers.size() == 12; });
  const app::Instant shown = ui().view.instant();
  const Vec3 offset = shown.markers[11].position - shown.markers[0].position;
  EXPECT_LT(elements_from(offset, shown.markers[11].velocity - shown.markers[0].velocity, shown.gravity * (1 + 3e-6))
                .eccentricity,
            1e-9);
  EXPECT_LT(glm::distance(glm::vec2(lens().project(shown.markers[11].position).value_or(glm::vec3())), {640, 300}), 2);
}

TEST_P(WindowPanel, ALessonHasSlidersPartsAndCaptionsThatUndo) {
  open({.source = "dark-matter", .bodies = 400, .threads = 1});
  EXPECT_TRUE(device().kind != DeviceKind::cpu || ui().status.shown_bodies->device.name.starts_with("1 thread,"));
  type_into("Halo mass (Msun)", "1e10");
  EXPECT_NEAR(wait_until([](auto& now) { return !now.spec.overrides.empty(); }).appearance->total_mass, 5.3e10, 1e6);
  click("Parts");
  click("Gravity##1 halo");
  wait_until([](auto& now) { return now.physics.gravity.weightless.size() == 1; });
  click("Colour of 1 halo");
  xdotool({"key", "Escape"});
  EXPECT_FALSE(find("cyan"));
  click("Colour of 1 halo");
  click("green");
  EXPECT_EQ(ui().look.parts.at(0).colour, Paint::green);
  click("Tracks");
  const std::size_t captions = ui().staging.captions.size();
  click("+ Captions");
  EXPECT_EQ(ui().staging.captions.size(), captions + 1);
  for (int i = 0; i < 3; ++i) click("Undo");
  wait_until([](auto& now) { return now.physics.gravity.weightless.empty(); });
  EXPECT_TRUE(ui().staging.captions.size() == captions && ui().look.parts.empty());
}

TEST_P(WindowPanel, APresentationTurnsItsPagesByKeyAndByTime) {
  open({.source = "figure-eight"});
  const std::string brief = folder().write(
      "brief.toml",
      "film = { seconds = 0.1 }\ncomponent = { model = 'body' }\ncomparison = { key = 'physics.dt', value = 0.5 }");
  ui().present({"figure-eight", brief, "pythagorean"}, false);
  xdotool({"key", "Next"});
  wait_until([](auto& now) { return now.spec.source == "pythagorean"; });
  EXPECT_FALSE(find("Device"));
  xdotool({"key", "Escape"});
  EXPECT_TRUE(ui().playlist.empty() && find("Device"));
}

VIRIAL_ON_CPU_AND_GPUS(WindowPanel);

}  // namespace
}  // namespace virial::test
