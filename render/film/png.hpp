#pragma once

#include <filesystem>
#include <glm/gtc/type_precision.hpp>
#include <string_view>
#include <vector>

#include "render/film/frame_sink.hpp"

namespace virial::render {

std::string big_endian(std::uint32_t value);

/// The file appears whole or not at all.
void write_png(const std::filesystem::path& path, const HostPicture& frame);

/// sRGB with straight alpha, top row first.
struct Image {
  glm::ivec2 size{};
  std::vector<glm::u8vec4> pixels;

  [[nodiscard]] glm::u8vec4 at(int x, int y) const { return pixels.at(static_cast<std::size_t>(y) * size.x + x); }
};

Image decode_png(std::string_view bytes);

}  // namespace virial::render
