#include "render/body_buffers.hpp"

#include <stdexcept>

namespace virial::render {
namespace {

/// The driver's own transfer memory, for a writer on the CPU.
class MappedRoute final : public VertexRoute {
 public:
  MappedRoute(const BufferPair& buffers, std::size_t bytes) : buffers_(buffers), bytes_(bytes) {}

  float* map(unsigned buffer) override {
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffers_.at(buffer).name());
    void* memory = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(bytes_),
                                    GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    check_gl("map the position buffer");
    return static_cast<float*>(memory);
  }

  void unmap(unsigned buffer) override {
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffers_.at(buffer).name());
    glUnmapBuffer(GL_COPY_WRITE_BUFFER);
  }

 private:
  const BufferPair& buffers_;
  std::size_t bytes_;
};

}  // namespace

BodyBuffers::BodyBuffers(std::span<const BodyLight> lights, const VertexWriter& writer)
    : count_(lights.size()),
      lights_(make_buffer(lights.size_bytes(), GL_STATIC_DRAW, lights.data())),
      positions_{make_buffer(bytes(), GL_DYNAMIC_DRAW), make_buffer(bytes(), GL_DYNAMIC_DRAW)} {
  for (const BodyLight& light : lights) {
    visible_count_ += light.a > 0 ? 1 : 0;
    total_light_ += light.a / 255.0;
  }
  choose_route(writer);
}

void BodyBuffers::choose_route(const VertexWriter& writer) {
  if (!writer.cuda_device) {
    route_ = std::make_unique<MappedRoute>(positions_, bytes());
    path_reason_ = "the simulation runs on the CPU";
    return;
  }
  path_reason_ = "interop was turned off with --no-interop";
  if (writer.allow_interop) {
    try {
      route_ = make_interop_route(positions_, *writer.cuda_device);
      path_ = VertexPath::interop;
      path_reason_ = "the kernel writes the GL buffer, on the GPU that draws it";
      return;
    } catch (const std::runtime_error& failure) {
      path_reason_ = failure.what();
    }
  }
  route_ = make_pinned_route(positions_, bytes(), *writer.cuda_device);
  path_ = VertexPath::pinned_host;
}

const char* BodyBuffers::path_name() const {
  constexpr std::array kNames{"CUDA-GL interop", "pinned host memory", "mapped host memory"};
  return kNames.at(static_cast<std::size_t>(path_));
}

float* BodyBuffers::lend() {
  float* memory = route_->map(1 - drawn_);
  lent_ = true;
  return memory;
}

void BodyBuffers::take_back() {
  lent_ = false;
  route_->unmap(1 - drawn_);
  drawn_ = 1 - drawn_;
  filled_ = true;
}

std::vector<glm::vec3> BodyBuffers::read_positions() const {
  std::vector<glm::vec3> values(count_);
  glBindBuffer(GL_COPY_READ_BUFFER, positions().name());
  glGetBufferSubData(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(bytes()), values.data());
  check_gl("read the position buffer");
  return values;
}

}  // namespace virial::render
