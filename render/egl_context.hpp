#pragma once

#include <memory>

namespace virial::render {

/// An OpenGL 4.3 context that needs no display, current on this thread. GPUs are tried before software.
class EglContext {
 public:
  /// Processes that share a machine take its GPUs in turn.
  explicit EglContext(unsigned turn = 0);

 private:
  struct Terminate {
    void operator()(void* display) const;
  };

  bool open(void* device);

  std::unique_ptr<void, Terminate> display_;  // terminating it destroys its context
};

}  // namespace virial::render
