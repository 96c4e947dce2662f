#include "render/image.hpp"

#include <fmt/format.h>
#include <png.h>

#include <stdexcept>

namespace virial::render {

void write_png(const std::filesystem::path& path, const Image& image) {
  const std::vector<glm::u8vec3> colours(image.pixels.begin(), image.pixels.end());
  png_image header{.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.size.x),
                   .height = static_cast<png_uint_32>(image.size.y),
                   .format = PNG_FORMAT_RGB,
                   .flags = PNG_IMAGE_FLAG_FAST};
  const int bottom_up_stride = -3 * image.size.x;
  if (png_image_write_to_file(&header, path.c_str(), 0, colours.data(), bottom_up_stride, nullptr) == 0) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), header.message));
  }
}

}  // namespace virial::render
