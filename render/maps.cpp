#include "render/maps.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "common/errors.hpp"

#include "render/embedded.hpp"
#include "render/image.hpp"

namespace virial::render {

const Texture& Maps::decode(const std::string& name, std::string_view bytes) {
  Image image;
  try {
    image = bytes.starts_with("\x89PNG") ? decode_png(bytes) : decode_jpeg(bytes);
  } catch (const std::runtime_error& failure) {
    throw Error(fmt::format("{} is no PNG or JPEG that can be shown: {}", name, failure.what()));
  }
  GLuint made = 0;
  glGenTextures(1, &made);
  Texture texture(made);
  glBindTexture(GL_TEXTURE_2D, made);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, image.size.x, image.size.y, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               image.pixels.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  check_gl(fmt::format("load {}", name));
  return textures_[name] = std::move(texture);
}

const Texture& Maps::of_file(const std::string& path) {
  constexpr std::uintmax_t kMostBytes = 1 << 28;
  if (textures_.contains(path)) return textures_.at(path);
  std::error_code failure;
  if (std::filesystem::file_size(path, failure) > kMostBytes)
    throw Error(fmt::format("cannot read the picture {}: {}", path, failure ? failure.message() : "it is over 256 MB"));
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return decode(path, bytes.view());
}

const Texture& Maps::earth() { return textures_.contains("") ? textures_.at("") : decode("", earth_map_file()); }

}  // namespace virial::render
