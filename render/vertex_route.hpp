#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "render/gl.hpp"

namespace virial::render {

/// A way for another thread's writes to reach one of two GL buffers. Call it on the GL thread only.
class VertexRoute {
 public:
  VertexRoute() = default;
  VertexRoute(const VertexRoute&) = delete;
  VertexRoute& operator=(const VertexRoute&) = delete;
  virtual ~VertexRoute() = default;

  /// Memory that stands for the buffer until unmap(). All of it must be written.
  virtual float* map(unsigned buffer) = 0;
  virtual void unmap(unsigned buffer) = 0;
};

using BufferPair = std::array<Buffer, 2>;

/// CUDA kernels write the GL buffer itself. Throws, with the reason, where that cannot be.
std::unique_ptr<VertexRoute> make_interop_route(const BufferPair& buffers, int cuda_device);

/// CUDA kernels write pinned host memory, which GL then uploads.
std::unique_ptr<VertexRoute> make_pinned_route(const BufferPair& buffers, std::size_t bytes, int cuda_device);

}  // namespace virial::render
