#pragma once

#include <glm/glm.hpp>
#include <memory>
#include <stdexcept>

struct GLFWwindow;

namespace virial::render {

class NoDisplay : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A window, hidden at first, with an OpenGL 4.3 context current on this thread. Only one may exist at a time.
class GlfwContext {
 public:
  GlfwContext(glm::ivec2 size, const char* title);

  [[nodiscard]] GLFWwindow* window() const { return window_.get(); }

  /// In pixels, which on a HiDPI screen may differ from the window's size. Zero when minimised.
  [[nodiscard]] glm::ivec2 framebuffer_size() const;

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();
  };
  struct Destroy {
    void operator()(GLFWwindow* window) const;
  };

  Library library_;
  std::unique_ptr<GLFWwindow, Destroy> window_;
};

/// Another window, hidden at first, whose context may go to another thread. The GlfwContext's thread makes and ends it.
class ExtraWindow {
 public:
  /// It shares the textures of `sharing`, unless that is null.
  ExtraWindow(glm::ivec2 size, const char* title, GLFWwindow* sharing);

  [[nodiscard]] GLFWwindow* window() const { return window_.get(); }

 private:
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
};

}  // namespace virial::render
