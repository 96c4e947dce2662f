#include "app/window/window.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui.h>

#include "app/window/smooth_count.hpp"
#include "sim/core/errors.hpp"
#include "sim/devices.hpp"

namespace virial::app {
namespace {

RunSpec with_smooth_count(RunSpec spec) {
  if (spec.bodies || find_built_in_scene(spec.source) == nullptr) return spec;
  // Two steps and the drawing share a frame. Software drawing is so slow that its frames leave more time.
  spec.bodies = find_smooth_count(spec, render::gl_is_software() ? 0.014 : 0.005);
  return spec;
}

std::filesystem::path unused_take_name(const std::filesystem::path& folder) {
  for (int take = 1;; ++take) {
    std::filesystem::path path = folder / fmt::format("virial-take-{:03}", take);
    if (!std::filesystem::exists(path)) return std::filesystem::absolute(path).lexically_normal();
  }
}

}  // namespace

Window::Window(const RunSpec& spec, const WindowOptions& options)
    : options_(options),
      context_(options.size, "Virial"),
      imgui_(context_.window()),
      simulation_(with_smooth_count(spec), options.paused),
      panel_(simulation_, list_devices()) {
  glfwShowWindow(context_.window());
}

bool Window::frame() {
  glfwPollEvents();
  const bool closing = glfwWindowShouldClose(context_.window()) == GLFW_TRUE;
  const glm::ivec2 size = glm::max(context_.framebuffer_size(), 1);
  const RunStatus status = simulation_.status();

  imgui_.begin_frame();
  view_.buffers = buffers_.get();
  view_.recording = take_.has_value();
  const bool record_pressed = panel_.draw(status, view_);
  handle_input(status);
  try {
    if (record_pressed || (closing && take_)) toggle_recording(size);
    if (status.cast != cast_) adopt_cast(status);
    draw_bodies(status, size);
  } catch (const std::exception& failure) {
    view_.error = message_for(failure);
    take_.reset();
    simulation_.set_lockstep(false);
    glClear(GL_COLOR_BUFFER_BIT);
  }
  ImGuiLayer::end_frame();
  glfwSwapBuffers(context_.window());
  wait_for_next_frame();
  return !closing;
}

void Window::adopt_cast(const RunStatus& status) {
  simulation_.revoke();
  buffers_.reset();
  shown_step_.reset();
  view_.error.clear();
  cast_ = status.cast;
  if (std::exchange(framed_source_, status.spec.source) != status.spec.source) camera_ = {};
  buffers_ = std::make_unique<render::BodyBuffers>(cast_->appearance->lights,
                                                   writer_for(cast_->device, options_.allow_interop));
  if (buffers_->path() == render::VertexPath::pinned_host && !std::exchange(warned_of_host_path_, true)) {
    warn_of_host_path(*buffers_);
  }
}

bool Window::collect_positions() {
  const std::optional<std::uint64_t> step = simulation_.collect();
  if (step) {
    buffers_->take_back();
    shown_step_ = step;
  }
  if (!buffers_->lent()) simulation_.lend(buffers_->lend(), cast_);
  return step.has_value();
}

void Window::draw_bodies(const RunStatus& status, glm::ivec2 window_size) {
  if (!buffers_) return glClear(GL_COLOR_BUFFER_BIT);
  const bool moved = collect_positions();
  renderer_.draw(*buffers_, cast_->appearance->placement, camera_, take_ ? take_->size : window_size);
  renderer_.present(window_size);
  // A paused run is still recorded, for the camera may move.
  if (take_ && buffers_->filled() && (moved || status.paused)) {
    take_->frames.add(renderer_.read());
    view_.recording_note = fmt::format("Recording: {} frames", take_->frames.frames());
  }
}

void Window::handle_input(const RunStatus& status) {
  if (ImGuiLayer::pressed(Key::space)) simulation_.set_paused(!status.paused);
  if (ImGuiLayer::pressed(Key::right)) simulation_.step_once();
  if (ImGuiLayer::pressed(Key::home)) camera_ = {};

  const ImGuiIO& io = ImGui::GetIO();
  if (io.WantCaptureMouse) return;
  camera_.zoom(io.MouseWheel);
  const glm::vec2 drag =
      glm::vec2(io.MouseDelta.x, io.MouseDelta.y) / std::max(1.0F, std::min(io.DisplaySize.x, io.DisplaySize.y));
  const auto held = [](ImGuiMouseButton button) {
    return ImGui::IsMouseDown(button) && !ImGui::IsMouseClicked(button);
  };
  if (held(ImGuiMouseButton_Right) || held(ImGuiMouseButton_Middle) || (held(ImGuiMouseButton_Left) && io.KeyShift)) {
    camera_.pan(drag);
  } else if (held(ImGuiMouseButton_Left)) {
    camera_.orbit(drag);
  }
}

void Window::toggle_recording(glm::ivec2 size) {
  view_.error.clear();
  if (take_) {
    take_->frames.finish();
    view_.recording_note =
        fmt::format("Saved {} frames in {}", take_->frames.frames(), take_->frames.folder().string());
    take_.reset();
  } else {
    // Video encoders need even sizes.
    take_.emplace(Take{glm::max(size / 2 * 2, 2), {unused_take_name(options_.takes_folder), false}});
  }
  simulation_.set_lockstep(take_.has_value());
}

// Frames pace the run, so they are held to 60 a second on faster screens and where there is no vertical sync.
void Window::wait_for_next_frame() {
  constexpr std::chrono::microseconds kPeriod(16'500);
  std::this_thread::sleep_until(next_frame_);
  next_frame_ = std::max(next_frame_ + kPeriod, std::chrono::steady_clock::now());
}

}  // namespace virial::app
