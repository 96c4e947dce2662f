// Dear ImGui's set-up, and all that differs between its versions from 1.86 on.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>

struct GLFWwindow;

namespace virial::app {

enum class Key : std::uint8_t { space, right, home };

class ImGuiLayer {
 public:
  explicit ImGuiLayer(GLFWwindow* window);
  ImGuiLayer(const ImGuiLayer&) = delete;
  ImGuiLayer& operator=(const ImGuiLayer&) = delete;
  ~ImGuiLayer();

  void begin_frame();
  static void end_frame();

  /// Whether the key went down this frame, while no text is being typed.
  static bool pressed(Key key);

 private:
  void queue_input();

  GLFWwindow* window_;
  /// ImGui before 1.87 sees only how keys stand at a frame's start. An event that returns true ends a frame's share.
  std::deque<std::function<bool()>> events_;
};

}  // namespace virial::app
