#pragma once

#include <deque>
#include <string>
#include <vector>

struct GLFWwindow;

namespace virial::app {

/// What GLFW reports between frames. Make it before the ImGuiLayer, which passes events on to it.
class InputEvents {
 public:
  struct Press {
    int key;  ///< GLFW's, but for letters by what they print on this keyboard
    bool control;
    bool repeat;
  };

  explicit InputEvents(GLFWwindow* window) { listen_to(window); }
  InputEvents(const InputEvents&) = delete;
  InputEvents& operator=(const InputEvents&) = delete;

  void listen_to(GLFWwindow* window);

  std::deque<Press> presses;
  std::vector<std::string> dropped;
  bool stirred = true;  ///< anything at all has happened
};

}  // namespace virial::app
