#pragma once

#include "render/gl.hpp"
#include "tests/support/host.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {

/// What this process holds. It needs a GL context.
struct ResourceUse {
  double host_mb = 0;
  double gpu_mb = 0;  ///< CUDA's, OpenCL's and GL's together, if `device` is a CUDA one
  int gl_objects = 0;

  static ResourceUse now(const Device& device) {
    glFinish();
    ResourceUse use{1e-6 * static_cast<double>(heap_in_use()),
                    device.kind == DeviceKind::cuda ? 1e-6 * static_cast<double>(used_gpu_memory(device.index)) : 0};
    for (GLuint name = 1; name < 200'000; ++name)
      use.gl_objects += glIsBuffer(name) + glIsTexture(name) + glIsFramebuffer(name);
    return use;
  }

  friend std::ostream& operator<<(std::ostream& out, const ResourceUse& use) {
    return out << "heap " << use.host_mb << " MB, GPU " << use.gpu_mb << " MB, " << use.gl_objects << " GL objects";
  }
};

}  // namespace virial::test
