#include "render/glfw_context.hpp"

#include "render/gl.hpp"

#include <GLFW/glfw3.h>

#include <cstdlib>

namespace virial::render {
namespace {

std::string last_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

}  // namespace

GlfwContext::Library::Library() {
  if (glfwInit() != GLFW_TRUE) throw NoDisplay("there is no display to open a window on (" + last_error() + ")");
}

GlfwContext::Library::~Library() { glfwTerminate(); }

void GlfwContext::Destroy::operator()(GLFWwindow* window) const { glfwDestroyWindow(window); }

GlfwContext::GlfwContext(glm::ivec2 size, const char* title) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  // The desktop finds the window's icon by this name.
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "virial");
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "virial");
#ifdef GLFW_WAYLAND_APP_ID
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "virial");
#endif
  window_.reset(glfwCreateWindow(size.x, size.y, title, nullptr, nullptr));
  if (!window_)
    throw NoDisplay("Virial needs a GPU and a graphics driver with OpenGL 4.3, which this display lacks (" +
                    last_error() + ")");
  glfwMakeContextCurrent(window());
  // A Wayland compositor sends a hidden window no refreshes, so a swap that waits for one would stop the run. It also
  // never tears, and the caller keeps the pace.
  glfwSwapInterval(std::getenv("WAYLAND_DISPLAY") != nullptr ? 0 : 1);
  load_gl();
}

glm::ivec2 GlfwContext::framebuffer_size() const {
  glm::ivec2 size;
  glfwGetFramebufferSize(window(), &size.x, &size.y);
  return size;
}

ExtraWindow::ExtraWindow(glm::ivec2 size, const char* title, GLFWwindow* sharing)
    : window_(glfwCreateWindow(size.x, size.y, title, nullptr, sharing), glfwDestroyWindow) {
  if (!window_) throw NoDisplay("the display cannot open another OpenGL window (" + last_error() + ")");
}

}  // namespace virial::render
