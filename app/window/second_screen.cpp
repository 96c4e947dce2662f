#include "app/window/second_screen.hpp"

#include <GLFW/glfw3.h>

namespace virial::app {

SecondScreen::SecondScreen(GLFWwindow* first, GLFWmonitor* taken, InputEvents& events)
    : first_(first), window_({640, 360}, "Virial: second screen", first) {
  GLFWwindow* window = window_.window();
  events.listen_to(window);
  glfwSetWindowAttrib(window, GLFW_FOCUS_ON_SHOW, GLFW_FALSE);
  glfwSetWindowAttrib(window, GLFW_AUTO_ICONIFY, GLFW_FALSE);
  glfwShowWindow(window);
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (GLFWmonitor* monitor : std::span(monitors, count)) {
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    if (monitor == taken || mode == nullptr) continue;
    glfwSetWindowMonitor(window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
    break;
  }
  glfwMakeContextCurrent(window);
  glfwSwapInterval(0);  // or each frame would wait for two screens
  glfwMakeContextCurrent(first_);
}

bool SecondScreen::is_closed() const { return glfwWindowShouldClose(window_.window()) == GLFW_TRUE; }

void SecondScreen::draw(UiState& ui, double seconds) {
  glm::ivec2 whole;
  glfwGetFramebufferSize(window_.window(), &whole.x, &whole.y);
  const bool is_dome = ui.second_screen == SecondPicture::dome;
  const glm::ivec2 size =
      glm::clamp(is_dome ? glm::ivec2(std::min(whole.x, whole.y)) : whole, 1, render::kLargestPicture);
  const bool is_new = !picture_ || picture_->format().size != size;
  if (is_new) picture_ = std::make_unique<render::Picture>(render::PictureFormat{size});
  const Shot shot{ui.director.pose(), ui.look, size, is_dome};
  composer_.begin(ui.view, shot);
  composer_.expose(ui.view, shot);
  composer_.finish(ui.view, shot, ui.commentary(), *picture_, is_new ? 1 : exposure_adaptation(seconds));

  GLsync drawn = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  glfwMakeContextCurrent(window_.window());
  glWaitSync(drawn, 0, GL_TIMEOUT_IGNORED);
  glDeleteSync(drawn);
  picture_->present_shared(glm::max(whole, 1));
  glfwSwapBuffers(window_.window());
  glfwMakeContextCurrent(first_);
}

}  // namespace virial::app
