// The real window, driven through X with xdotool.

#include "app/window/window.hpp"

#include <GLFW/glfw3.h>
#include <gmock/gmock.h>

#include "app/start_run.hpp"
#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene_file.hpp"
#include "tests/support/pixels.hpp"
#include "tests/support/program.hpp"
#include "tests/support/resources.hpp"
#include "tests/support/vertices.hpp"

namespace virial::test {
namespace {

using app::RunStatus;

class LiveWindow : public OnEveryDevice {
 protected:
  void SetUp() override {
    if (std::getenv("VIRIAL_TEST_WINDOW") == nullptr)
      GTEST_SKIP() << "moves the pointer; scripts/test runs it under Xvfb";
    OnEveryDevice::SetUp();
  }

  void open(RunSpec spec, bool paused = true) {
    spec.device = device().id;
    window_.reset();
    window_ = std::make_unique<app::Window>(spec, app::WindowOptions{.size = glm::ivec2(760, 720),
                                                                     .allow_interop = allow_interop,
                                                                     .paused = paused,
                                                                     .settings_file = folder_ / "settings.toml"});
    desk().settings.output_folder = folder_.path();
    desk().settings.quality = app::Quality::half;
    glfwFocusWindow(window_->context().window());
    wait_until([&](auto&) { return shown_step() && window_->interface().find("Device"); });
  }

  void close() { window_.reset(); }
  app::Desk& desk() { return window_->desk(); }
  const render::BodyBuffers& buffers() { return *desk().stage.buffers(); }
  std::optional<std::uint64_t> shown_step() { return window_->viewport().shown_step(); }
  app::Lens lens() { return {desk().director.pose(), window_->context().framebuffer_size()}; }
  void wait_for_camera() {
    wait_until([&](auto&) { return !desk().director.moving(); });
  }
  void wait_for_file(const std::string& name) {
    wait_until([&](auto&) { return desk().notice.ends_with(name); });
  }

  void drag(glm::ivec2 from, glm::ivec2 to, const char* button = "1") {
    point_at(from);
    xdotool({"mousedown", button});
    point_at(to);
    xdotool({"mouseup", button});
  }

  app::Window& window() { return *window_; }
  [[nodiscard]] const TemporaryFolder& folder() const { return folder_; }

  template <class Condition>
  RunStatus wait_until(const Condition& condition) {
    for (const Stopwatch waited; waited.seconds() < 60;) {
      RunStatus status = window_->status();
      window_->frame();
      if (!status.changing && condition(status)) return status;
    }
    throw std::runtime_error("the condition never held; the panel's error: " + window_->status().error);
  }

  void xdotool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "xdotool");
    ASSERT_EQ(run_program(arguments).status, 0);
    for (int frame = 0; frame < 3; ++frame) window_->frame();
  }

  void point_at(glm::ivec2 place) {
    glm::ivec2 corner;
    glfwGetWindowPos(window_->context().window(), &corner.x, &corner.y);
    xdotool({"mousemove", std::to_string(corner.x + place.x), std::to_string(corner.y + place.y)});
  }

  void click(const std::string& label, glm::vec2 offset = {}) {
    wait_until([&](auto&) { return window_->interface().find(label); });
    point_at(window_->interface().find(label).value_or(glm::vec2()) + offset);
    xdotool({"click", "1"});
  }

  void type_into(const std::string& label, const std::string& text) {
    click(label);
    xdotool({"type", "--", text + "\r"});
    for (std::size_t frame = 0; frame < 2 * text.size(); ++frame) window_->frame();
  }

  RunStatus step_once() {
    const std::uint64_t next = window_->status().steps + 1;
    click("Step");
    return wait_until([&](auto& now) { return now.steps == next && shown_step() == next; });
  }

  /// Against a run of its own, which is bit-identical.
  void expect_buffer_holds_the_run() {
    const RunStatus status = window_->status();
    Simulation twin = app::prepare_run(status.spec).simulation();
    while (twin.steps() < status.steps) twin.step();
    EXPECT_LT(vertex_error(buffers(), twin), 2e-6 * twin.frame().length);
    if (allow_interop && device().kind == DeviceKind::cuda && render::gl_renderer_name().starts_with(device().name)) {
      EXPECT_EQ(buffers().path(), render::VertexPath::interop);
    }
  }

  bool allow_interop = true;

 private:
  TemporaryFolder folder_;
  std::unique_ptr<app::Window> window_;
};

TEST_P(LiveWindow, ThePanelChangesStepSizeCountSofteningAndScene) {
  open({.source = "plummer", .bodies = 500});
  type_into("Step size", "0.25");
  EXPECT_EQ(step_once().time, 0.25);
  expect_buffer_holds_the_run();

  click("Step size slider", {-40, 0});
  const RunStatus slid = step_once();
  EXPECT_LT(slid.physics.dt, 0.005);
  EXPECT_DOUBLE_EQ(slid.time, 0.25 + slid.physics.dt);

  type_into("Bodies", "1.2k");
  click("Physics");
  type_into("Softening", "0,5");
  EXPECT_EQ(step_once().physics.gravity.softening, 0.5);
  EXPECT_EQ(buffers().count(), 1200);
  expect_buffer_holds_the_run();

  click("Bodies slider", {-50, 0});
  EXPECT_LT(wait_until([](auto& now) { return now.bodies() != 1200; }).bodies(), 5000);

  click("Scene");
  click("collision");
  EXPECT_EQ(wait_until([](auto& now) { return now.spec.source == "collision"; }).physics.dt, 0.5);
  step_once();
  expect_buffer_holds_the_run();
}

TEST_P(LiveWindow, SolverAccuracyAndIntegratorChangeLive) {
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

TEST_P(LiveWindow, ControlsActWhileItRuns) {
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

TEST_P(LiveWindow, ChangingDeviceCarriesTheBodiesOver) {
  std::vector<Device> tour = by_preference(list_devices());
  if (tour.size() < 2) GTEST_SKIP() << "needs a second device";
  std::rotate(tour.begin(), std::ranges::find(tour, device().id, &Device::id) + 1, tour.end());
  open({.source = "collision", .bodies = 3000});
  int snapshots = 0;
  const auto snapshot = [&] {
    const std::string name = std::to_string(++snapshots) + ".hdf5";
    desk().simulation.save_snapshot(folder() / name);
    wait_for_file(name);
    return read_body_file(folder() / name).bodies;
  };
  for (const Device& next : tour) {
    step_once();
    const Bodies before = snapshot();
    const std::vector<glm::vec3> positions = buffers().read_positions();
    click("Device");
    click(next.id);
    wait_until([&](auto&) { return desk().status.cast->device.id == next.id && shown_step(); });
    EXPECT_TRUE(snapshot() == before) << next.id;
    EXPECT_TRUE(buffers().read_positions() == positions) << next.id;
    EXPECT_EQ(buffers().path() == render::VertexPath::mapped_host, next.kind != DeviceKind::cuda);
  }
}

TEST_P(LiveWindow, CudaAlsoReachesThePictureThroughPinnedMemory) {
  if (device().kind != DeviceKind::cuda) GTEST_SKIP() << "only CUDA has two paths";
  allow_interop = false;
  open({.source = "collision", .bodies = 50'000});
  step_once();
  EXPECT_EQ(buffers().path(), render::VertexPath::pinned_host);
  expect_buffer_holds_the_run();
}

TEST_P(LiveWindow, RandomChangesLeakNothing) {
  if (device().kind == DeviceKind::opencl) GTEST_SKIP() << "one run visits every device";
  const std::vector<Device> devices = by_preference(list_devices());
  const int changes = device().is_gpu ? 500 : 24;
  static_cast<void>(folder().write("settings.toml", "timeline_megabytes = 0\n"));
  open({.source = "plummer", .bodies = 500}, false);
  const auto change = [&](const Device& next, Solver solver, std::size_t count, glm::ivec2 size) {
    desk().spec.device = next.id;
    desk().spec.physics.solver = solver;
    desk().spec.bodies = count;
    desk().submit();
    glfwSetWindowSize(window().context().window(), size.x, size.y);
    EXPECT_EQ(wait_until([&](auto& now) { return desk().status.cast == now.cast && shown_step() > 0; }).error, "");
  };
  const auto settled_use = [&] {
    for (const Device& next : devices) {
      for (const Solver solver : {Solver::direct, Solver::fmm}) change(next, solver, 600, {400, 300});
    }
    change(device(), Solver::direct, 500, {400, 300});
    return ResourceUse::now(device());
  };
  settled_use();
  const ResourceUse before = settled_use();
  Random random(7);
  for (int i = 0; i < changes; ++i) {
    const std::size_t most = device().is_gpu ? 30'000 : 1500;
    change(devices[random.bits() % devices.size()], random.bits() % 2 == 0 ? Solver::direct : Solver::fmm,
           random.bits() % 3 == 0 ? window().status().bodies() : 300 + random.bits() % most,
           {1 + random.bits() % 700, 1 + random.bits() % 700});
  }
  const ResourceUse after = settled_use();
  std::cout << "host " << before.host_mb << " to " << after.host_mb << " MB, GPU " << before.gpu_mb << " to "
            << after.gpu_mb << " MB, GL objects " << before.gl_objects << " to " << after.gl_objects << '\n';
  EXPECT_LT(after.host_mb - before.host_mb, 12);
  EXPECT_LT(after.gpu_mb - before.gpu_mb, 12);
  EXPECT_LE(after.gl_objects, before.gl_objects + 2);  // the clock's text comes and goes
}

TEST_P(LiveWindow, TheMouseAndKeysMoveTheCameraButNotThroughThePanel) {
  open({.source = "collision", .bodies = 1000});
  const auto change_by = [&](const auto& gesture) {
    const Pose before = desk().director.pose();
    gesture();
    wait_for_camera();
    const Pose& after = desk().director.pose();
    return std::array{after.azimuth != before.azimuth, after.target != before.target, after.radius != before.radius};
  };
  using testing::ElementsAre;
  EXPECT_THAT(change_by([&] { drag({150, 30}, {190, 33}); }), ElementsAre(false, false, false));
  EXPECT_THAT(change_by([&] { drag({450, 300}, {490, 303}); }), ElementsAre(true, false, false));
  const Vec3 grabbed = lens().unproject({450, 300});
  EXPECT_THAT(change_by([&] { drag({450, 300}, {490, 320}, "3"); }), ElementsAre(false, true, false));
  EXPECT_LT(norm(lens().unproject({490, 320}) - grabbed), 1e-3);
  EXPECT_THAT(change_by([&] { xdotool({"click", "4"}); }), ElementsAre(false, false, true));
  EXPECT_THAT(change_by([&] {
                xdotool({"keydown", "w"});
                xdotool({"keyup", "w"});
              }),
              ElementsAre(false, true, false));
  change_by([&] { xdotool({"key", "2"}); });
  EXPECT_NEAR(desk().director.pose().tilt, 90 + 15, 6);
  change_by([&] { xdotool({"key", "Home"}); });
  EXPECT_TRUE(desk().director.pose() == window().status().first_view);
}

TEST_P(LiveWindow, AThrowLandsWhereItWasAimedAndIsUndone) {
  open({.source = "plummer", .bodies = 800});
  step_once();
  wait_for_camera();
  click("Meddle");
  click("Black hole");
  drag({600, 200}, {520, 260});
  wait_until([&](auto& now) { return now.bodies() == 801 && desk().stage.instant().markers.size() == 1; });
  const Motion hole = desk().stage.instant().markers[0];
  EXPECT_LT(glm::distance(lens().project(hole.position).value_or(glm::vec3(0)), {600, 200, 1}), 0.01);
  const glm::vec2 heading =
      glm::vec2(lens().project(hole.position + hole.velocity).value_or(glm::vec3(0))) - glm::vec2(600, 200);
  EXPECT_LT(glm::distance(glm::normalize(heading), {-0.8, 0.6}), 1e-3);

  click("Galaxy");
  drag({400, 500}, {450, 500});
  wait_until([](auto& now) { return now.bodies() == 881; });
  xdotool({"key", "ctrl+z"});
  wait_until([](auto& now) { return now.bodies() == 801; });
  click("Undo");
  EXPECT_EQ(
      wait_until([&](auto& now) { return now.bodies() == 800 && buffers().count() == 800 && shown_step(); }).steps, 1);
  expect_buffer_holds_the_run();
}

TEST_P(LiveWindow, TheTimelineScrubsBackAndTheRunGoesOnFromThere) {
  open({.source = "plummer", .bodies = 500}, false);
  const RunStatus late = wait_until([](auto& now) { return now.marks->size() >= 5; });
  click("Timeline", {-60, 0});
  const RunStatus rewound = wait_until([&](auto& now) { return now.rewound_to && shown_step() == now.steps; });
  EXPECT_TRUE(rewound.paused);
  EXPECT_LT(rewound.steps, late.steps);
  expect_buffer_holds_the_run();
  EXPECT_LT(step_once().marks->size(), rewound.marks->size());
  expect_buffer_holds_the_run();
}

TEST_P(LiveWindow, AClickedBodyIsReadAndFollowed) {
  open({.source = "solar-system"});
  point_at(glm::vec2(lens().project(desk().stage.instant().markers[3].position).value_or(glm::vec3(0))) + 4.0F);
  xdotool({"click", "1"});
  click("Follow");
  EXPECT_EQ(desk().stage.instant().tracked.value_or(app::BodyReading()).name, "Earth");
  wait_for_camera();
  click("Play");
  wait_until([](auto& now) { return now.time > 40; });
  EXPECT_LT(norm(desk().director.pose().target - desk().stage.instant().markers[3].position), 1e-9);

  open({.source = "plummer", .bodies = 2000});
  point_at({420, 380});
  xdotool({"click", "1"});
  wait_until([&](auto&) { return desk().stage.instant().tracked; });
  const Vec3 picked = desk().stage.instant().tracked.value_or(app::BodyReading()).motion.position;
  EXPECT_LT(glm::distance(glm::vec2(lens().project(picked).value_or(glm::vec3(0))), {420, 380}), 18);
}

TEST_P(LiveWindow, AnEncounterIsEditedAndSavedAsAScene) {
  open({.source = "collision", .bodies = 600});
  click("Meddle");
  type_into("Mass ratio", "0.5");
  type_into("Step size", "40");
  click("Use suggestion");
  const RunStatus edited = wait_until([](auto& now) { return now.physics.dt < 10; });
  xdotool({"key", "c", "k", "ctrl+s"});
  wait_for_file("virial-scene-001.toml");
  const Scene saved = load_scene({.source = folder() / "virial-scene-001.toml"});
  EXPECT_NEAR(total_mass(saved.bodies), 1.5 * 3.75e11, 1);
  EXPECT_TRUE(saved.bodies == load_scene(edited.spec).bodies);
  EXPECT_TRUE(saved.info.physics == edited.physics);
  EXPECT_EQ(saved.info.description.look.colour, Colouring::origin);
  EXPECT_EQ(saved.info.description.path.size(), 5);
}

TEST_P(LiveWindow, KeyframesAreAddedRetimedDeletedAndPreviewed) {
  open({.source = "figure-eight"});
  click("Camera");
  click("Clear");
  click("Add view");
  drag({450, 300}, {630, 300});
  click("Add view");
  click("Add view");
  click("Delete##3");
  type_into("Keyframe 2", "0.5");
  const std::vector<Keyframe> path = desk().director.path;
  ASSERT_EQ(path.size(), 2);
  EXPECT_EQ(path[1].seconds, 0.5);
  EXPECT_NEAR(path[1].pose.azimuth - path[0].pose.azimuth, -45, 1e-3);
  click("Go##1");
  wait_for_camera();
  EXPECT_TRUE(desk().director.pose() == path[0].pose);
  click("Preview");
  wait_for_camera();
  EXPECT_TRUE(desk().director.pose() == path[1].pose);
}

TEST_P(LiveWindow, FilesOpenByDropOrPickerAndFaultsShow) {
  const std::string pair = folder().write("a ## pair.csv", "mass,x,y\n1,0,0\n1,1,0\n");
  open({.source = "plummer", .bodies = 300});
  const auto drop = [&](const std::string& path) {
    GLFWwindow* handle = window().context().window();
    const GLFWdropfun callback = glfwSetDropCallback(handle, nullptr);
    glfwSetDropCallback(handle, callback);
    const char* name = path.c_str();
    callback(handle, 1, &name);
  };
  drop(folder().write("bad.txt", "1 2 x 4 5 6 7\n"));
  EXPECT_THAT(wait_until([](auto& now) { return !now.error.empty(); }).error, testing::HasSubstr("bad.txt:1"));
  click("Dismiss");
  drop(folder().write("three.csv", "mass,x,y\n1,0,0\n1,1,0\n1,0,1\n"));
  wait_until([](auto& now) { return now.bodies() == 3; });
  click("Open");
  type_into("Path to open", folder().path());
  click("a ## pair.csv");
  EXPECT_EQ(wait_until([](auto& now) { return now.bodies() == 2; }).spec.source, pair);
}

TEST_P(LiveWindow, ARecordingSurvivesAResizeAndANewCount) {
  open({.source = "plummer", .bodies = 300}, false);
  desk().settings.film_kind = render::FilmKind::png;
  xdotool({"key", "r"});
  glfwSetWindowSize(window().context().window(), 501, 577);
  type_into("Bodies", "700");
  wait_until([](auto& now) { return now.bodies() == 700 && now.steps > 2; });
  xdotool({"key", "r"});
  wait_for_file("virial-film-001");
  int frames = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder() / "virial-film-001")) {
    EXPECT_EQ(read_png(file.path()).size, glm::ivec2(760, 720));
    ++frames;
  }
  EXPECT_GE(frames, 5);

  // The picture follows the window, and a second screenshot has a name of its own.
  xdotool({"key", "space", "p"});
  wait_for_file("virial-shot-001.png");
  desk().settings.record_panel = true;
  xdotool({"key", "p"});
  wait_for_file("virial-shot-002.png");
  const render::Image bare = read_png(folder() / "virial-shot-001.png");
  EXPECT_EQ(bare.size, glm::ivec2(501, 577));
  EXPECT_LT(glm::distance(centre_of_light(bare), {250, 288}), 25);
  const glm::ivec2 button(window().interface().find("Reset").value_or(glm::vec2()) + glm::vec2(25, 0));
  const glm::u8vec4 panel = read_png(folder() / "virial-shot-002.png").at(button.x, button.y);
  EXPECT_GT(panel.b, panel.r + 15);
  EXPECT_NE(panel, bare.at(button.x, button.y));
}

TEST_P(LiveWindow, ClosingLeavesAPlayableFilm) {
  if (run_program({"sh", "-c", "command -v ffprobe"}).status != 0) GTEST_SKIP() << "needs ffmpeg";
  open({.source = "figure-eight"}, false);
  xdotool({"key", "r"});
  wait_until([&](auto&) { return desk().studio.seconds() > 0.1; });
  const std::string frames = std::to_string(std::lround(60 * desk().studio.seconds()));
  close();
  EXPECT_EQ(run_program({"ffprobe", "-count_frames", "-show_entries", "stream=nb_read_frames", "-of", "csv=p=0",
                         folder() / "virial-film-001.mp4"})
                .out,
            frames + '\n');
}

TEST_P(LiveWindow, ATakeEndsInTheLiveRunsStateAndView) {
  open({.source = "plummer", .bodies = 400}, false);
  type_into("Step size", "0.02");
  click("Meddle");
  click("Cluster");
  drag({600, 200}, {520, 260});
  drag({600, 200}, {500, 200});
  wait_until([](auto& now) { return now.bodies() == 440; });
  click("Pause");
  drag({600, 200}, {500, 260});
  wait_for_camera();
  click("Film");
  click("Take");
  wait_for_file("virial-take-001.toml");
  click("Snapshot");
  wait_for_file("virial-snapshot-001.hdf5");
  report_of({"record", folder() / "virial-take-001.toml", "-o", folder() / "replay/", "--size", "64x36", "--fps", "2",
             "--snapshot", folder() / "replay.hdf5", "--device", device().id});
  EXPECT_TRUE(read_body_file(folder() / "replay.hdf5").bodies ==
              read_body_file(folder() / "virial-snapshot-001.hdf5").bodies);
  EXPECT_TRUE(read_scene_file(folder() / "virial-take-001.toml").path.back().pose == desk().director.pose());
}

TEST_P(LiveWindow, APausedWindowStopsDrawingUntilItIsTouched) {
  open({.source = "plummer", .bodies = 300});
  std::uint64_t drawn = 0;
  wait_until([&](auto&) { return std::exchange(drawn, window().frames_drawn()) == window().frames_drawn(); });
  for (int wait = 0; wait < 5; ++wait) window().frame();
  EXPECT_EQ(window().frames_drawn(), drawn);
  xdotool({"key", "h"});
  EXPECT_GT(window().frames_drawn(), drawn);
  EXPECT_FALSE(window().interface().find("Device"));
}

TEST_P(LiveWindow, SettingsPersistAndADamagedFileIsLeftAlone) {
  open({.source = "figure-eight"});
  click("Look");
  click("Axes");
  open({.source = "figure-eight"});
  EXPECT_TRUE(desk().look.axes);
  close();
  const std::string path = folder().write("settings.toml", "axis = true\n");
  open({.source = "figure-eight"});
  EXPECT_THAT(desk().error, testing::HasSubstr("nearest valid key is axes"));
  close();
  EXPECT_EQ(read_file(path), "axis = true\n");
}

TEST_P(LiveWindow, ThePanelAnswersDuringALongPass) {
  open({.source = "plummer",
        .bodies = device().is_gpu ? 3'000'000U : 500'000U,
        .physics = {.solver = Solver::direct, .precision = Precision::float64}},
       false);
  click("Pause");
  EXPECT_EQ(wait_until([](auto& now) { return now.paused; }).steps, 0);
}

TEST_P(LiveWindow, ARealFileRuns) {
  const auto path = real_input("text/nbabel_input1k");
  if (!path) GTEST_SKIP() << "VIRIAL_TEST_DATA is not set";
  open({.source = path.value_or("")}, false);
  wait_until([](auto& now) { return now.steps > 10; });
  click("Pause");
  step_once();
  expect_buffer_holds_the_run();
}

VIRIAL_ON_CPU_AND_GPUS(LiveWindow);

}  // namespace
}  // namespace virial::test
