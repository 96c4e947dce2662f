#pragma once

#include <chrono>
#include <optional>

#include "app/simulation_thread.hpp"
#include "app/window/control_panel.hpp"
#include "app/window/imgui_layer.hpp"
#include "render/glfw_context.hpp"
#include "render/png_sequence.hpp"
#include "render/renderer.hpp"

namespace virial::app {

struct WindowOptions {
  glm::ivec2 size{1280, 720};
  bool allow_interop = true;
  bool paused = false;
  std::filesystem::path takes_folder = ".";
};

class Window {
 public:
  /// Without a count, a built-in scene gets as many bodies as run smoothly.
  Window(const RunSpec& spec, const WindowOptions& options);

  /// Handles input and draws once. Returns false when the user has closed the window.
  bool frame();

  [[nodiscard]] RunStatus status() const { return simulation_.status(); }
  [[nodiscard]] const ControlPanel& panel() const { return panel_; }
  [[nodiscard]] const render::GlfwContext& context() const { return context_; }
  [[nodiscard]] const render::Renderer& renderer() const { return renderer_; }
  /// Null if the bodies cannot be drawn.
  [[nodiscard]] const render::BodyBuffers* buffers() const { return buffers_.get(); }
  /// The step whose positions are on screen.
  [[nodiscard]] std::optional<std::uint64_t> shown_step() const { return shown_step_; }

 private:
  /// A recording keeps the size that it began with.
  struct Take {
    glm::ivec2 size;
    render::PngSequence frames;
  };

  void adopt_cast(const RunStatus& status);
  bool collect_positions();
  void handle_input(const RunStatus& status);
  void draw_bodies(const RunStatus& status, glm::ivec2 window_size);
  void toggle_recording(glm::ivec2 size);
  void wait_for_next_frame();

  WindowOptions options_;
  render::GlfwContext context_;
  ImGuiLayer imgui_;
  render::Renderer renderer_;
  render::Camera camera_;
  std::string framed_source_;
  std::shared_ptr<const Cast> cast_;
  std::unique_ptr<render::BodyBuffers> buffers_;
  std::optional<std::uint64_t> shown_step_;
  std::optional<Take> take_;
  ViewStatus view_;
  bool warned_of_host_path_ = false;
  std::chrono::steady_clock::time_point next_frame_;
  SimulationThread simulation_;  // after the buffers, so that it stops writing before they go
  ControlPanel panel_;
};

}  // namespace virial::app
