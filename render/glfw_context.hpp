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

}  // namespace virial::render
