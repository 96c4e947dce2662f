#include "render/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/constants.hpp>

namespace virial::render {
namespace {

constexpr int kLevels = 7;
constexpr std::size_t kMostInvocations = 1 << 22;  // keeps within GL's least limit of 65,535 groups
constexpr float kMostBoost = 4;                    // of a near body's light; with it, all light sums to under 2^32

void read_from(GLuint unit, const Texture& texture) {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, texture.name());
}

void write_to(const Texture& texture, GLenum format = GL_RGBA16F) {
  glBindImageTexture(0, texture.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, format);
}

}  // namespace

Renderer::Targets::Targets(glm::ivec2 picture_size)
    : size(picture_size),
      padded((((size - 1) >> (kLevels - 1)) + 1) << (kLevels - 1)),
      sums(make_buffer(sizeof(glm::uvec3) * padded.x * padded.y, GL_DYNAMIC_COPY)) {
  glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  for (int level = 0; level < kLevels; ++level) {
    sharp.push_back(make_texture(padded >> level, GL_RGBA16F));
    smooth.push_back(level > 0 && level < kLevels - 1 ? make_texture(padded >> level, GL_RGBA16F) : Texture());
  }
  picture = make_texture(size, GL_RGBA8);
  framebuffer = make_framebuffer(picture);
  readback = make_buffer(sizeof(glm::u8vec4) * size.x * size.y, GL_STREAM_READ);
}

void Renderer::draw(const BodyBuffers& bodies, const glm::mat4& placement, const Camera& camera, glm::ivec2 size) {
  if (size != targets_.size) targets_ = Targets(size);
  const glm::ivec2 padded = targets_.padded;

  const auto total_light = static_cast<float>(std::max(bodies.total_light(), 1e-3));
  const float counts_per_light = 0.9F * 0x1p32F / kMostBoost / total_light;
  const float focal_length = Camera::kFocalLength * static_cast<float>(std::min(size.x, size.y));
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, targets_.sums.name());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, bodies.positions().name());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, bodies.lights().name());
  splat_.set("count", bodies.filled() ? static_cast<unsigned>(bodies.count()) : 0);
  splat_.set("view", camera.view() * placement);
  splat_.set("size", size);
  splat_.set("padded", padded);
  splat_.set("focal_length", focal_length);
  splat_.set("focus", camera.distance());
  splat_.set("most_boost", kMostBoost);
  splat_.set("counts_per_light", counts_per_light);
  splat_.run({std::min(bodies.count(), kMostInvocations), 1});

  // All light spread evenly over the unit disc has brightness 1, at any count, resolution and zoom.
  const float unit_disc_pixels = glm::pi<float>() * std::pow(focal_length / camera.distance(), 2.0F);
  resolve_.set("padded", padded);
  resolve_.set("brightness_per_count", unit_disc_pixels / (counts_per_light * total_light));
  write_to(targets_.sharp[0]);
  resolve_.run(padded);

  for (int level = 1; level < kLevels; ++level) {
    read_from(0, targets_.sharp[level - 1]);
    write_to(targets_.sharp[level]);
    shrink_.run(padded >> level);
  }

  const auto visible = static_cast<float>(std::max<std::size_t>(bodies.visible_count(), 1));
  const auto prepare_blend = [&](const ComputeProgram& program, int level) {
    program.set("bodies_per_brightness", visible / unit_disc_pixels * static_cast<float>(1 << (2 * level)));
    program.set("least_sharpness", std::clamp(6 / std::sqrt(visible), 0.07F, 0.6F));
    read_from(1, level + 2 == kLevels ? targets_.sharp.back() : targets_.smooth[level + 1]);
    read_from(0, targets_.sharp[level]);
  };
  for (int level = kLevels - 2; level > 0; --level) {
    prepare_blend(blend_, level);
    write_to(targets_.smooth[level]);
    blend_.run(padded >> level);
  }
  prepare_blend(tone_, 0);
  write_to(targets_.picture, GL_RGBA8);
  tone_.run(size);
  check_gl("draw the bodies");
}

void Renderer::present(glm::ivec2 window_size) const {
  const glm::ivec2 size = targets_.size;
  const glm::vec2 ratio = glm::vec2(window_size) / glm::vec2(size);
  const glm::ivec2 shown(glm::round(glm::vec2(size) * std::min(ratio.x, ratio.y)));
  const glm::ivec2 corner = (window_size - shown) / 2;
  glBindFramebuffer(GL_READ_FRAMEBUFFER, targets_.framebuffer.name());
  if (shown != window_size) glClear(GL_COLOR_BUFFER_BIT);
  glBlitFramebuffer(0, 0, size.x, size.y, corner.x, corner.y, corner.x + shown.x, corner.y + shown.y,
                    GL_COLOR_BUFFER_BIT, shown == size ? GL_NEAREST : GL_LINEAR);
}

Image Renderer::read() const {
  const glm::ivec2 size = targets_.size;
  Image image{size, std::vector<glm::u8vec4>(static_cast<std::size_t>(size.x) * size.y)};
  // glReadPixels takes over half a second for this on NVIDIA's data-centre GPUs.
  read_from(0, targets_.picture);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, targets_.readback.name());
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, static_cast<GLsizeiptr>(std::span(image.pixels).size_bytes()),
                     image.pixels.data());
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  check_gl("read the picture");
  return image;
}

}  // namespace virial::render
