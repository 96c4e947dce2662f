#include "render/film/readback.hpp"

#include <algorithm>

namespace virial::render {

void Readback::start(const Picture& picture) {
  const auto idle = std::ranges::find_if(slots_, [](const Slot& slot) { return !slot.busy; });
  Slot& slot = idle != slots_.end() ? *idle : slots_.emplace_back();
  const PictureFormat& format = picture.format();
  if (slot.format != format) {
    slot.buffer = make_pack_buffer(format.bytes());
    slot.format = format;
    slot.mapped = false;
  }
  glBindBuffer(GL_PIXEL_PACK_BUFFER, slot.buffer.name());
  if (std::exchange(slot.mapped, false)) glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
  // glReadPixels takes over half a second for this on NVIDIA's data-centre GPUs.
  bind_sampled(0, picture.texture());
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, format.deep ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE, nullptr);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  glFlush();
  check_gl("read the picture");
  slot.busy = true;
  pending_.push_back(&slot);
}

HostPicture Readback::take() {
  Slot& slot = *pending_.front();
  pending_.pop_front();
  glBindBuffer(GL_PIXEL_PACK_BUFFER, slot.buffer.name());
  const void* pixels =
      glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, static_cast<GLsizeiptr>(slot.format.bytes()), GL_MAP_READ_BIT);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  check_gl("read the picture");
  slot.mapped = true;
  return {slot.format, {static_cast<const std::uint8_t*>(pixels), [&slot](const std::uint8_t*) { slot.busy = false; }}};
}

}  // namespace virial::render
