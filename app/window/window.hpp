#pragma once

#include <chrono>
#include <optional>

#include "app/window/gestures.hpp"
#include "app/window/imgui_layer.hpp"
#include "app/window/input_events.hpp"
#include "app/window/panels/interface.hpp"
#include "app/window/second_screen.hpp"
#include "app/window/ui_state.hpp"
#include "app/window/viewport.hpp"
#include "render/glfw_context.hpp"

namespace virial::app {

struct WindowOptions {
  std::optional<glm::ivec2> size;
  bool allow_interop = true;
  bool paused = false;
  std::filesystem::path settings_file;  ///< empty to remember nothing
};

class Window {
 public:
  /// Without a count, a built-in scene gets as many bodies as run smoothly.
  Window(const RunSpec& spec, const WindowOptions& options);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// Handles input and draws once, or waits a little if nothing has changed. Returns false when the user has closed it.
  bool frame();

  [[nodiscard]] RunStatus status() const { return ui_.simulation.status(); }
  UiState& ui() { return ui_; }
  [[nodiscard]] const Interface& interface() const { return interface_; }
  [[nodiscard]] const Viewport& viewport() const { return viewport_; }
  [[nodiscard]] const render::GlfwContext& context() const { return context_; }
  [[nodiscard]] const SecondScreen* second_screen() const { return second_screen_.get(); }
  /// Idle waits do not count.
  [[nodiscard]] std::uint64_t frames_drawn() const { return frames_drawn_; }

 private:
  struct Stored {
    explicit Stored(const std::filesystem::path& path);

    Settings settings;
    std::string error;  // a damaged file is left for its owner to mend
  };

  bool is_idle();
  void handle_input(const Lens& lens, double seconds);
  void sample_view(double seconds);
  void tend_recorder(glm::ivec2 size);
  void draw_scene(glm::ivec2 size, double seconds, bool film_frame);
  void capture(glm::ivec2 size, bool film_frame);
  void draw(glm::ivec2 size, double seconds);
  void tend_second_screen(double seconds);
  void apply_full_screen();
  void wait_for_next_frame();

  WindowOptions options_;
  Stored stored_;
  render::GlfwContext context_;
  InputEvents events_;
  ImGuiLayer imgui_;
  UiState ui_;
  Viewport viewport_;
  Interface interface_;
  Gestures gestures_;
  std::unique_ptr<SecondScreen> second_screen_;

  std::uint64_t frames_drawn_ = 0;
  std::uint64_t seen_version_ = 0;
  int frames_to_settle_ = 0;
  ViewSample last_sample_;
  Stopwatch since_frame_;
  std::optional<glm::ivec4> windowed_;  // position and size to come back to from full screen
  std::chrono::steady_clock::time_point next_frame_;
};

}  // namespace virial::app
