#pragma once

#include <filesystem>
#include <glm/gtc/type_precision.hpp>
#include <vector>

namespace virial::render {

/// Opaque sRGB pixels, bottom row first as OpenGL has them.
struct Image {
  glm::ivec2 size{};
  std::vector<glm::u8vec4> pixels;
};

void write_png(const std::filesystem::path& path, const Image& image);

}  // namespace virial::render
