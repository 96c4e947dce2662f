#pragma once

#include "common/os/headless_gl.hpp"
#include "render/gl.hpp"

namespace virial::render {

/// OpenGL for this thread, with nothing on screen. The arguments are those of os::open_headless_gl().
class HeadlessContext {
 public:
  explicit HeadlessContext(int cuda_device = -1, const std::string& pci_slot = {}, unsigned turn = 0)
      : context_(os::open_headless_gl(cuda_device, pci_slot, turn)) {
    load_gl();
  }

 private:
  std::shared_ptr<void> context_;
};

}  // namespace virial::render
