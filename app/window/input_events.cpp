#include "app/window/input_events.hpp"

#include <GLFW/glfw3.h>

namespace virial::app {
namespace {

InputEvents& stir(GLFWwindow* window) {
  auto& events = *static_cast<InputEvents*>(glfwGetWindowUserPointer(window));
  events.stirred = true;
  return events;
}

}  // namespace

void InputEvents::listen_to(GLFWwindow* window) {
  glfwSetWindowUserPointer(window, this);
  glfwSetKeyCallback(window, [](GLFWwindow* source, int key, int scancode, int action, int mods) {
    InputEvents& events = stir(source);
    const char* name = glfwGetKeyName(key, scancode);
    if (name != nullptr && name[0] >= 'a' && name[0] <= 'z') key = GLFW_KEY_A + (name[0] - 'a');
    if (action != GLFW_RELEASE) events.presses.push_back({key, (mods & GLFW_MOD_CONTROL) != 0, action == GLFW_REPEAT});
  });
  glfwSetDropCallback(window, [](GLFWwindow* source, int count, const char** paths) {
    stir(source).dropped.assign(paths, paths + count);
  });
  glfwSetCursorPosCallback(window, [](GLFWwindow* source, double, double) { stir(source); });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* source, int, int, int) { stir(source); });
  glfwSetScrollCallback(window, [](GLFWwindow* source, double, double) { stir(source); });
  glfwSetFramebufferSizeCallback(window, [](GLFWwindow* source, int, int) { stir(source); });
  glfwSetWindowRefreshCallback(window, [](GLFWwindow* source) { stir(source); });
  glfwSetWindowCloseCallback(window, [](GLFWwindow* source) { stir(source); });
}

}  // namespace virial::app
