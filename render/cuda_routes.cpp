#include "render/vertex_route.hpp"

#include <cuda_gl_interop.h>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace virial::render {
namespace {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw std::runtime_error(fmt::format("CUDA failed to {}: {}", action, cudaGetErrorString(status)));
}

template <class T>
using Owner = std::unique_ptr<T, cudaError_t (*)(T*)>;

void require_display_on(int device) {
  std::array<int, 16> devices{};
  unsigned count = 0;
  const cudaError_t status = cudaGLGetDevices(&count, devices.data(), devices.size(), cudaGLDeviceListAll);
  cudaGetLastError();
  if (std::count(devices.begin(), devices.begin() + count, device) > 0) return;
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "query the device");
  throw std::runtime_error(fmt::format(
      "cuda:{} ({}) cannot share buffers with OpenGL on {} ({}). On a hybrid laptop, set __NV_PRIME_RENDER_OFFLOAD=1 "
      "and __GLX_VENDOR_LIBRARY_NAME=nvidia",
      device, properties.name, gl_renderer_name(), status == cudaSuccess ? "another GPU" : cudaGetErrorString(status)));
}

class InteropRoute final : public VertexRoute {
 public:
  InteropRoute(const BufferPair& buffers, int device) : device_(device) {
    require_display_on(device);
    check(cudaSetDevice(device), "select the device");
    // With a stream of its own, mapping never waits for the simulation's kernels.
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      cudaGraphicsResource_t resource = nullptr;
      check(cudaGraphicsGLRegisterBuffer(&resource, buffers[i].name(), cudaGraphicsRegisterFlagsWriteDiscard),
            "register the GL buffer");
      resources_[i].reset(resource);
    }
  }

  ~InteropRoute() override {
    if (mapped_ != nullptr) cudaGraphicsUnmapResources(1, &mapped_, stream_.get());
  }

  float* map(unsigned buffer) override {
    cudaGraphicsResource_t resource = resources_.at(buffer).get();
    check(cudaSetDevice(device_), "select the device");
    check(cudaGraphicsMapResources(1, &resource, stream_.get()), "map the GL buffer");
    mapped_ = resource;
    void* memory = nullptr;
    std::size_t bytes = 0;
    check(cudaGraphicsResourceGetMappedPointer(&memory, &bytes, resource), "map the GL buffer");
    // Only this stream is ordered after GL's last read, and the writer has another.
    check(cudaStreamSynchronize(stream_.get()), "map the GL buffer");
    return static_cast<float*>(memory);
  }

  void unmap(unsigned /*buffer*/) override {
    cudaGraphicsResource_t resource = std::exchange(mapped_, nullptr);
    check(cudaGraphicsUnmapResources(1, &resource, stream_.get()), "unmap the GL buffer");
  }

 private:
  int device_;
  Owner<CUstream_st> stream_{nullptr, cudaStreamDestroy};
  std::array<Owner<cudaGraphicsResource>, 2> resources_{
      {{nullptr, cudaGraphicsUnregisterResource}, {nullptr, cudaGraphicsUnregisterResource}}};
  cudaGraphicsResource_t mapped_ = nullptr;
};

class PinnedRoute final : public VertexRoute {
 public:
  PinnedRoute(const BufferPair& buffers, std::size_t bytes, int device) : buffers_(buffers), bytes_(bytes) {
    void* memory = nullptr;
    check(cudaSetDevice(device), "select the device");
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "allocate pinned memory");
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
  Owner<void> memory_{nullptr, cudaFreeHost};
};

}  // namespace

std::unique_ptr<VertexRoute> make_interop_route(const BufferPair& buffers, int cuda_device) {
  return std::make_unique<InteropRoute>(buffers, cuda_device);
}

std::unique_ptr<VertexRoute> make_pinned_route(const BufferPair& buffers, std::size_t bytes, int cuda_device) {
  return std::make_unique<PinnedRoute>(buffers, bytes, cuda_device);
}

}  // namespace virial::render
