// Takes the place of cuda_routes.cpp in a build without nvcc.

#include <stdexcept>

#include "render/vertex_route.hpp"

namespace virial::render {

std::unique_ptr<VertexRoute> make_interop_route(const BufferPair& /*buffers*/, int /*cuda_device*/) {
  throw std::runtime_error("this build has no CUDA");
}

std::unique_ptr<VertexRoute> make_pinned_route(const BufferPair& /*buffers*/, std::size_t /*bytes*/,
                                               int /*cuda_device*/) {
  throw std::runtime_error("this build has no CUDA");
}

}  // namespace virial::render
