// The real window, driven through X with xdotool.
#pragma once

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/start/start_run.hpp"
#include "app/window/window.hpp"
#include "tests/support/display.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"
#include "tests/support/vertices.hpp"

namespace virial::test {

using app::RunStatus;

#ifdef __SANITIZE_THREAD__
inline constexpr double kPatience = 600;
#else
inline constexpr double kPatience = 60;  // seconds
#endif

class WindowTest : public OnEveryDevice {
 protected:
  void SetUp() override {
    OnEveryDevice::SetUp();
    if (!IsSkipped() && !use_own_display()) GTEST_SKIP() << "needs Xvfb";
  }

  void open(RunSpec spec, bool paused = true) {
    spec.device = device().id;
    window_.reset();
    window_ = std::make_unique<app::Window>(spec, app::WindowOptions{.size = glm::ivec2(760, 720),
                                                                     .allow_interop = allow_interop,
                                                                     .paused = paused,
                                                                     .settings_file = folder_ / "settings.toml"});
    ui().settings.output_folder = folder_.path().string();
    ui().settings.quality = app::Quality::half;
    glfwFocusWindow(window_->context().window());
    wait_until([&](auto&) { return shown_step() && find("Device"); });
  }

  /// In the window that is open.
  void switch_to(const std::string& source, std::size_t bodies) {
    ui().spec = {.source = source, .bodies = bodies, .device = device().id};
    ui().submit();
    wait_until([&](auto& now) {
      return now.spec.source == source && ui().status.shown_bodies == now.shown_bodies && shown_step();
    });
  }

  /// The run's thread does nothing else until the promise is kept or dropped.
  std::promise<void> hold_up_run() {
    std::promise<void> let_go;
    ui().simulation.save_snapshot([held = let_go.get_future().share(), path = folder_.path() / "held.hdf5"] {
      held.wait();
      return path;
    });
    return let_go;
  }

  void close() { window_.reset(); }
  app::UiState& ui() { return window_->ui(); }
  const render::BodyBuffers& buffers() { return *ui().view.buffers(); }
  std::optional<std::uint64_t> shown_step() { return window_->viewport().shown_step(); }
  app::Lens lens() { return ui().lens(window_->context().framebuffer_size()); }
  void wait_for_camera() {
    wait_until([&](auto&) { return !ui().director.moving(); });
  }
  void wait_for_file(const std::string& name) {
    wait_until([&](auto&) { return ui().notice.ends_with(name); });
  }

  void drag(glm::ivec2 from, glm::ivec2 to, const char* button = "1") {
    point_at(from);
    xdotool({"mousedown", button});
    point_at(to);
    xdotool({"mouseup", button});
  }

  std::optional<glm::vec2> find(const std::string& label) {
    const auto& controls = window_->interface().controls();
    return controls.contains(label) ? std::optional(controls.at(label)) : std::nullopt;
  }

  /// As if a file were dropped on the window.
  void drop(const std::string& path) {
    GLFWwindow* handle = window_->context().window();
    const GLFWdropfun callback = glfwSetDropCallback(handle, nullptr);
    glfwSetDropCallback(handle, callback);
    const char* name = path.c_str();
    callback(handle, 1, &name);
  }

  app::Window& window() { return *window_; }
  [[nodiscard]] const TemporaryFolder& folder() const { return folder_; }

  template <class Condition>
  RunStatus wait_until(const Condition& condition, int line = __builtin_LINE()) {
    for (const Stopwatch waited; waited.seconds() < kPatience;) {
      RunStatus status = window_->status();
      window_->frame();
      if (!status.changing && condition(status)) return status;
    }
    const RunStatus last = window_->status();
    throw std::runtime_error(fmt::format(
        "the condition in line {} never held, with {} bodies of {} on {} at step {}{}{}; the panel's error: {}", line,
        last.bodies(), last.spec.source, last.spec.device, last.steps, last.changing ? ", changing" : "",
        ui().recorder.busy() ? ", recording" : "", last.error));
  }

  void xdotool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "xdotool");
    ASSERT_EQ(run_program(arguments).status, 0);
    for (int frame = 0; frame < 3; ++frame) window_->frame();
  }

  void point_at(glm::ivec2 place) {
    glm::ivec2 corner;
    glfwGetWindowPos(window_->context().window(), &corner.x, &corner.y);
    xdotool({"mousemove", "--", std::to_string(corner.x + place.x), std::to_string(corner.y + place.y)});
  }

  void click(const std::string& label, glm::vec2 offset = {}) {
    wait_until([&](auto&) { return find(label); });
    point_at(find(label).value_or(glm::vec2()) + offset);
    xdotool({"click", "1"});
  }

  void type_into(const std::string& label, const std::string& text) {
    click(label);
    type(text);
  }
  void type(const std::string& text) {
    wait_until([&](auto&) { return app::Interface::is_typing(); });
    xdotool({"type", "--", text + "\r"});
    for (std::size_t frame = 0; frame < 2 * text.size(); ++frame) window_->frame();
  }

  /// Among My scenes.
  std::string save_as(const std::string& name) {
    xdotool({"key", "ctrl+s"});
    type(name);
    wait_for_file(name + ".toml");
    return folder_ / ("scenes/" + name + ".toml");
  }

  /// Until the run has done all that it was told, and that is on screen.
  RunStatus settle() {
    return wait_until([&](auto& now) {
      return !now.sought && ui().status.shown_bodies == now.shown_bodies && shown_step() == now.steps;
    });
  }

  RunStatus step_once() {
    const std::uint64_t next = window_->status().steps + 1;
    click("Step");
    return wait_until([&](auto& now) { return now.steps == next && shown_step() == next; });
  }

  /// Against a run of its own, which is bit-identical.
  void expect_buffer_holds_the_run() {
    const RunStatus status = window_->status();
    Simulation comparison_run = app::prepare_run(status.spec).simulation();
    while (comparison_run.steps() < status.steps) comparison_run.step();
    EXPECT_LT(vertex_error(buffers(), comparison_run), 2e-6 * comparison_run.frame().length);
    if (allow_interop && device().kind == DeviceKind::cuda && render::gl_renderer_name().starts_with(device().name)) {
      EXPECT_EQ(buffers().path(), render::VertexPath::interop);
    }
  }

  bool allow_interop = true;

 private:
  TemporaryFolder folder_;
  std::unique_ptr<app::Window> window_;
};

}  // namespace virial::test
