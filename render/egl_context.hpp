#pragma once

#include <memory>
#include <string>

namespace virial::render {

/// An OpenGL 4.3 context that needs no display, current on this thread. GPUs are tried before software.
class EglContext {
 public:
  /// The GPU that computes draws too, if it can: the one with this number of CUDA's, or in this slot. Otherwise
  /// processes that share a machine take its GPUs in turn.
  explicit EglContext(int cuda_device = -1, const std::string& pci_slot = {}, unsigned turn = 0);

 private:
  struct Terminate {
    void operator()(void* display) const;
  };

  bool open(void* device);

  std::unique_ptr<void, Terminate> display_;  // terminating it destroys its context
};

}  // namespace virial::render
