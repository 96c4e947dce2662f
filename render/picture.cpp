#include "render/picture.hpp"

#include <algorithm>

namespace virial::render {
namespace {

void copy_to_fit(GLuint from, glm::ivec2 from_size, GLuint to, glm::ivec2 to_size) {
  const glm::vec2 ratio = glm::vec2(to_size) / glm::vec2(from_size);
  glm::ivec2 shown(glm::round(glm::vec2(from_size) * std::min(ratio.x, ratio.y)));
  // A scaled picture's sides are rounded, which must not leave a dark edge.
  if (glm::all(glm::lessThanEqual(to_size - shown, glm::ivec2(glm::ceil(ratio))))) shown = to_size;
  const glm::ivec2 corner = (to_size - shown) / 2;
  glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
  glClearColor(0, 0, 0, 1);
  if (shown != to_size) glClear(GL_COLOR_BUFFER_BIT);
  glBlitFramebuffer(0, 0, from_size.x, from_size.y, corner.x, corner.y, corner.x + shown.x, corner.y + shown.y,
                    GL_COLOR_BUFFER_BIT, shown == from_size ? GL_NEAREST : GL_LINEAR);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
}

}  // namespace

Picture::Picture(const PictureFormat& format)
    : format_(format),
      texture_(make_texture(format.size, format.deep ? GL_RGBA16 : GL_RGBA8)),
      framebuffer_(make_framebuffer(texture_)) {}

void Picture::clear() const {
  const glm::vec4 sky = format_.transparent ? glm::vec4(0) : glm::vec4(2, 3, 6, 255) / 255.0F;  // as in tone.comp
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer());
  glClearBufferfv(GL_COLOR, 0, &sky.r);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
}

void Picture::present(glm::ivec2 window_size) const { copy_to_fit(framebuffer(), format_.size, 0, window_size); }

void Picture::present_shared(glm::ivec2 window_size) const {
  copy_to_fit(make_framebuffer(texture_).name(), format_.size, 0, window_size);
}

void Picture::capture_window(glm::ivec2 window_size) const { copy_to_fit(0, window_size, framebuffer(), format_.size); }

}  // namespace virial::render
