#include "render/vertex_route.hpp"

#include <cudaGL.h>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "common/cuda_driver.hpp"
#include "common/owner.hpp"

namespace virial::render {
namespace {

/// A route that fails leaves others, so this is no failure of the device.
void check(CUresult status, const char* action) {
  if (status != CUDA_SUCCESS)
    throw std::runtime_error(fmt::format("CUDA failed to {}: {}", action, cuda::text_of(status)));
}

void require_display_on(int index) {
  const CUdevice wanted = cuda::device_at(index);
  std::array<CUdevice, 16> devices{};
  unsigned count = 0;
  const CUresult status = CUDA_DRIVER(cuGLGetDevices)(&count, devices.data(), devices.size(), CU_GL_DEVICE_LIST_ALL);
  if (std::count(devices.begin(), devices.begin() + count, wanted) > 0) return;
  throw std::runtime_error(
      fmt::format("cuda:{} ({}) cannot share buffers with OpenGL on {} ({}). On a hybrid laptop, {}", index,
                  cuda::name_of_device(index), gl_renderer_name(),
                  status == CUDA_SUCCESS ? "another GPU" : cuda::text_of(status), os::how_to_draw_on_nvidia()));
}

class InteropRoute final : public VertexRoute {
 public:
  InteropRoute(const BufferPair& buffers, int device) : context_(cuda::primary_context(device)) {
    cuda::make_current(context_);
    require_display_on(device);
    // With a stream of its own, mapping never waits for the simulation's kernels.
    CUstream stream = nullptr;
    check(CUDA_DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING), "create a stream");
    stream_.reset(stream);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      CUgraphicsResource resource = nullptr;
      check(CUDA_DRIVER(cuGraphicsGLRegisterBuffer)(&resource, buffers[i].name(),
                                                    CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD),
            "register the GL buffer");
      resources_[i].reset(resource);
    }
  }

  ~InteropRoute() override {
    CUDA_DRIVER(cuCtxSetCurrent)(context_);
    if (mapped_ != nullptr) CUDA_DRIVER(cuGraphicsUnmapResources)(1, &mapped_, stream_.get());
  }

  float* map(unsigned buffer) override {
    CUgraphicsResource resource = resources_.at(buffer).get();
    cuda::make_current(context_);
    check(CUDA_DRIVER(cuGraphicsMapResources)(1, &resource, stream_.get()), "map the GL buffer");
    mapped_ = resource;
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    check(CUDA_DRIVER(cuGraphicsResourceGetMappedPointer)(&address, &bytes, resource), "map the GL buffer");
    // Only this stream is ordered after GL's last read, and the writer has another.
    check(CUDA_DRIVER(cuStreamSynchronize)(stream_.get()), "map the GL buffer");
    return static_cast<float*>(cuda::memory_at(address));
  }

  void unmap(unsigned /*buffer*/) override {
    CUgraphicsResource resource = std::exchange(mapped_, nullptr);
    cuda::make_current(context_);
    check(CUDA_DRIVER(cuGraphicsUnmapResources)(1, &resource, stream_.get()), "unmap the GL buffer");
  }

 private:
  CUcontext context_;
  Owner<CUstream_st, CUDA_DRIVER(cuStreamDestroy)> stream_;
  std::array<Owner<CUgraphicsResource_st, CUDA_DRIVER(cuGraphicsUnregisterResource)>, 2> resources_;
  CUgraphicsResource mapped_ = nullptr;
};

class PinnedRoute final : public VertexRoute {
 public:
  PinnedRoute(const BufferPair& buffers, std::size_t bytes, int device) : buffers_(buffers), bytes_(bytes) {
    void* memory = nullptr;
    cuda::make_current(cuda::primary_context(device));
    check(CUDA_DRIVER(cuMemHostAlloc)(&memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP), "allocate pinned memory");
    memory_.reset(memory);
  }

  float* map(unsigned /*buffer*/) override { return static_cast<float*>(memory_.get()); }

  void unmap(unsigned buffer) override {
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffers_.at(buffer).name());
    glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, static_cast<GLsizeiptr>(bytes_), memory_.get());
  }

 private:
  const BufferPair& buffers_;
  std::size_t bytes_;
  Owner<void, CUDA_DRIVER(cuMemFreeHost)> memory_;
};

}  // namespace

std::unique_ptr<VertexRoute> make_interop_route(const BufferPair& buffers, int cuda_device) {
  return std::make_unique<InteropRoute>(buffers, cuda_device);
}

std::unique_ptr<VertexRoute> make_pinned_route(const BufferPair& buffers, std::size_t bytes, int cuda_device) {
  return std::make_unique<PinnedRoute>(buffers, bytes, cuda_device);
}

}  // namespace virial::render
