#pragma once

#include "app/window/input_events.hpp"
#include "app/window/ui_state.hpp"
#include "render/glfw_context.hpp"

struct GLFWmonitor;

namespace virial::app {

/// The picture without panels. It fills another monitor if there is one, and is else a window to move there.
class SecondScreen {
 public:
  /// Its keys count as the first window's.
  SecondScreen(GLFWwindow* first, GLFWmonitor* taken, InputEvents& events);

  void draw(UiState& ui, double seconds);
  [[nodiscard]] bool is_closed() const;
  /// Null until it has drawn.
  [[nodiscard]] const render::Picture* picture() const { return picture_.get(); }

 private:
  GLFWwindow* first_;
  render::ExtraWindow window_;
  Composer composer_;
  std::unique_ptr<render::Picture> picture_;
};

}  // namespace virial::app
