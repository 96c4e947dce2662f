#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/type_precision.hpp>
#include <string_view>
#include <vector>

namespace virial::render {

/// sRGB with straight alpha, top row first.
struct Image {
  glm::ivec2 size{};
  std::vector<glm::u8vec4> pixels;

  [[nodiscard]] glm::u8vec4 at(int x, int y) const { return pixels.at(static_cast<std::size_t>(y) * size.x + x); }
};

/// Both throw for a damaged file, and for sides above kLargestPicture.
Image decode_png(std::string_view bytes);
Image decode_jpeg(std::string_view bytes);

}  // namespace virial::render
