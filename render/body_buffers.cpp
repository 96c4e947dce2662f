#include "render/body_buffers.hpp"

#include <stdexcept>

namespace virial::render {
namespace {

/// The driver's own transfer memory, for a writer on the host.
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

Buffer buffer_of(const BodyStyles& styles) {
  const auto each = static_cast<GLsizeiptr>(styles.each.size() * sizeof(BodyStyle));
  const auto places = static_cast<GLsizeiptr>(styles.places.size() * sizeof(std::uint32_t));
  Buffer buffer = make_buffer(std::max<std::size_t>(each + places, sizeof(BodyStyle)), GL_STATIC_DRAW);
  glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, each, styles.each.data());
  glBufferSubData(GL_SHADER_STORAGE_BUFFER, each, places, styles.places.data());
  return buffer;
}

}  // namespace

GroupTotals& GroupTotals::operator+=(const GroupTotals& more) {
  count += more.count;
  dust_count += more.dust_count;
  dust_weight += more.dust_weight;
  for (int tint = 0; tint < kTints; ++tint) weight.at(tint) += more.weight.at(tint);
  return *this;
}

BodyStyles::BodyStyles(std::vector<BodyStyle> styles, bool with_traits)
    : each(std::move(styles)), has_traits(with_traits) {
  std::array<double, 256> weights{};
  for (std::size_t code = 0; code < weights.size(); ++code) {
    weights.at(code) = BodyStyle{.weight_code = static_cast<std::uint8_t>(code)}.weight();
  }
  for (const BodyStyle& style : each) {
    GroupTotals& group = totals.at(style.group);
    const double weight = weights.at(style.weight_code);
    group.count += 1;
    group.weight.at(style.tint) += weight;
    group.dust_count += style.dust;
    group.dust_weight += style.dust * weight;
  }
}

BodyBuffers::BodyBuffers(const BodyStyles& styles, const VertexWriter& writer, bool with_velocities)
    : count_(styles.each.size()),
      has_velocities_(with_velocities),
      has_traits_(styles.has_traits),
      totals_(styles.totals),
      pool_(styles.pool),
      styles_(buffer_of(styles)),
      vertices_{make_buffer(bytes(), GL_DYNAMIC_DRAW), make_buffer(bytes(), GL_DYNAMIC_DRAW)} {
  choose_route(writer);
}

void BodyBuffers::restyle(const BodyStyles& styles) {
  styles_ = buffer_of(styles);
  totals_ = styles.totals;
}

GroupTotals BodyBuffers::totals(unsigned groups) const {
  GroupTotals sum;
  for (unsigned group = 0; group < kGroups; ++group) {
    if ((groups >> group & 1U) != 0) sum += totals_.at(group);
  }
  return sum;
}

void BodyBuffers::choose_route(const VertexWriter& writer) {
  if (!writer.cuda_device) {
    route_ = std::make_unique<MappedRoute>(vertices_, bytes());
    path_reason_ = "only CUDA can write OpenGL's buffers itself";
    return;
  }
  path_reason_ = "interop was turned off with --no-interop";
  if (writer.allow_interop) {
    try {
      route_ = make_interop_route(vertices_, *writer.cuda_device);
      path_ = VertexPath::interop;
      path_reason_ = "the kernel writes the GL buffer, on the GPU that draws it";
      return;
    } catch (const std::runtime_error& failure) {
      path_reason_ = failure.what();
    }
  }
  route_ = make_pinned_route(vertices_, bytes(), *writer.cuda_device);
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

std::vector<float> BodyBuffers::read_floats() const {
  std::vector<float> values(floats());
  glBindBuffer(GL_COPY_READ_BUFFER, vertices().name());
  glGetBufferSubData(GL_COPY_READ_BUFFER, 0, std::ssize(values) * static_cast<GLsizeiptr>(sizeof(float)),
                     values.data());
  return values;
}

std::vector<glm::vec3> BodyBuffers::read_positions() const {
  std::vector<glm::vec3> values(count_);
  glBindBuffer(GL_COPY_READ_BUFFER, vertices().name());
  glGetBufferSubData(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(count_ * sizeof(glm::vec3)), values.data());
  check_gl("read the position buffer");
  return values;
}

}  // namespace virial::render
