// The real window, driven through X with xdotool.

#include "app/window/window.hpp"

#include <GLFW/glfw3.h>
#include <gmock/gmock.h>

#include "app/start_run.hpp"
#include "tests/support/program.hpp"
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
    window_ = std::make_unique<app::Window>(
        spec, app::WindowOptions{.size = {640, 600}, .paused = paused, .takes_folder = folder_.path()});
    glfwFocusWindow(window_->context().window());
    wait_until([&](auto&) { return window_->shown_step() && window_->panel().find("Device"); });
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
    wait_until([&](auto&) { return window_->panel().find(label); });
    point_at(window_->panel().find(label).value_or(glm::vec2()) + offset);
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
    return wait_until([&](auto& now) { return now.steps == next && window_->shown_step() == next; });
  }

  /// Against a run of its own, which is bit-identical.
  void expect_buffer_holds_the_run() {
    const RunStatus status = window_->status();
    Simulation twin = app::start_simulation(status.spec);
    while (twin.steps() < status.steps) twin.step();
    EXPECT_LT(vertex_error(*window_->buffers(), twin), 2e-6 * twin.frame().length);
    if (render::gl_renderer_name().starts_with(device().name)) {
      EXPECT_EQ(window_->buffers()->path(), render::VertexPath::interop);
    }
  }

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
  type_into("Softening", "0,5");
  EXPECT_EQ(step_once().physics.gravity.softening, 0.5);
  EXPECT_EQ(window().buffers()->count(), 1200);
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
  EXPECT_TRUE(wait_until([](auto& now) { return now.steps == 0; }).paused);
  type_into("Step size", "0");
  EXPECT_EQ(wait_until([](auto& now) { return !now.error.empty(); }).physics.dt, -0.5);
  xdotool({"key", "space"});
  wait_until([](auto& now) { return now.steps > 2; });
}

TEST_P(LiveWindow, ChangingDeviceCarriesTheBodiesOver) {
  if (device().kind == DeviceKind::cpu) GTEST_SKIP() << "needs a second device";
  open({.source = "collision", .bodies = 3000});
  for (const std::string& id : {std::string("cpu"), device().id}) {
    const RunStatus before = step_once();
    const std::vector<glm::vec3> positions = window().buffers()->read_positions();
    const render::VertexPath path = window().buffers()->path();
    click("Device");
    click(id);
    EXPECT_EQ(wait_until([&](auto& now) { return now.cast->device.id == id && window().shown_step(); }).time,
              before.time);
    EXPECT_NE(window().buffers()->path(), path);
    const std::vector<glm::vec3> carried = window().buffers()->read_positions();
    for (std::size_t i = 0; i < positions.size(); ++i) ASSERT_EQ(carried[i], positions[i]) << i;
  }
}

TEST_P(LiveWindow, TheMouseMovesTheCameraButNotThroughThePanel) {
  open({.source = "collision", .bodies = 1000});
  const auto picture_changes = [&](const auto& gesture) {
    const render::Image before = window().renderer().read();
    gesture();
    return window().renderer().read().pixels != before.pixels;
  };
  const auto drag = [&](const char* button, glm::ivec2 from) {
    point_at(from);
    xdotool({"mousedown", button});
    point_at(from + glm::ivec2(40, 3));
    xdotool({"mouseup", button});
  };
  EXPECT_FALSE(picture_changes([&] { drag("1", {200, 25}); }));
  EXPECT_TRUE(picture_changes([&] { drag("1", {450, 300}); }));
  EXPECT_TRUE(picture_changes([&] { drag("3", {450, 300}); }));
  EXPECT_TRUE(picture_changes([&] { xdotool({"click", "4"}); }));
}

TEST_P(LiveWindow, ARecordingSurvivesAResizeAndANewCount) {
  open({.source = "plummer", .bodies = 300}, false);
  click("Record");
  glfwSetWindowSize(window().context().window(), 501, 577);
  type_into("Bodies", "700");
  wait_until([](auto& now) { return now.bodies() == 700 && now.steps > 2; });
  click("Stop");
  wait_until([&](auto&) { return window().panel().find("Record"); });
  int frames = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder() / "virial-take-001")) {
    EXPECT_EQ(read_png(file.path()).size, glm::ivec2(640, 600));
    ++frames;
  }
  EXPECT_GE(frames, 5);
  EXPECT_EQ(window().renderer().read().size, glm::ivec2(501, 577));
}

TEST_P(LiveWindow, ThePanelAnswersDuringALongPass) {
  open({.source = "plummer",
        .bodies = 3'000'000,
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

VIRIAL_ON_EVERY_DEVICE(LiveWindow);

}  // namespace
}  // namespace virial::test
