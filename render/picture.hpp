#pragma once

#include "render/gl.hpp"

namespace virial::render {

inline constexpr int kLargestPicture = 8192;  ///< pixels along either side

struct PictureFormat {
  glm::ivec2 size{0};
  bool deep = false;  ///< 16 bits a channel instead of 8
  bool transparent = false;

  [[nodiscard]] std::size_t row_bytes() const { return static_cast<std::size_t>(size.x) * (deep ? 8 : 4); }
  [[nodiscard]] std::size_t bytes() const { return row_bytes() * size.y; }

  bool operator==(const PictureFormat&) const = default;
};

/// Pixels from a picture's upper left corner.
struct Area {
  glm::ivec2 corner{0};
  glm::ivec2 size{0};
};

/// sRGB pixels on the GPU, with premultiplied alpha.
class Picture {
 public:
  explicit Picture(const PictureFormat& format);

  [[nodiscard]] const PictureFormat& format() const { return format_; }
  [[nodiscard]] const Texture& texture() const { return texture_; }
  [[nodiscard]] GLuint framebuffer() const { return framebuffer_.name(); }

  void clear() const;
  /// To the middle of the window, as large as fits.
  void present(glm::ivec2 window_size) const;
  /// The same from another context, which shares textures but no framebuffers.
  void present_shared(glm::ivec2 window_size) const;
  /// The other way: takes what has been drawn in the window.
  void capture_window(glm::ivec2 window_size) const;

 private:
  PictureFormat format_;
  Texture texture_;
  Framebuffer framebuffer_;
};

}  // namespace virial::render
