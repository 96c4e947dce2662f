#include "render/image.hpp"

#include <fmt/format.h>
#include <png.h>
#include <turbojpeg.h>

#include <stdexcept>

#include "common/owner.hpp"
#include "render/picture.hpp"

namespace virial::render {
namespace {

Image blank_image(glm::ivec2 size) {
  if (size != glm::clamp(size, 1, kLargestPicture))
    throw std::runtime_error(fmt::format("its sides must be from 1 to {} pixels", kLargestPicture));
  return {size, std::vector<glm::u8vec4>(static_cast<std::size_t>(size.x) * size.y)};
}

}  // namespace

Image decode_png(std::string_view bytes) {
  png_image header{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&header, bytes.data(), bytes.size()) != 0) {
    header.format = PNG_FORMAT_RGBA;
    const Owner<png_image, png_image_free> reading(&header);
    Image image = blank_image({header.width, header.height});
    if (png_image_finish_read(&header, nullptr, image.pixels.data(), 0, nullptr) != 0) return image;
  }
  throw std::runtime_error(fmt::format("cannot read a PNG image: {}", header.message));
}

Image decode_jpeg(std::string_view bytes) {
  const std::unique_ptr<void, int (*)(void*)> decoder(tjInitDecompress(), tjDestroy);
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  Image image;
  int sampling = 0;
  int colours = 0;
  if (tjDecompressHeader3(decoder.get(), data, bytes.size(), &image.size.x, &image.size.y, &sampling, &colours) == 0) {
    image = blank_image(image.size);
    if (tjDecompress2(decoder.get(), data, bytes.size(), reinterpret_cast<unsigned char*>(image.pixels.data()), 0, 0, 0,
                      TJPF_RGBA, 0) == 0)
      return image;
  }
  throw std::runtime_error(tjGetErrorStr2(decoder.get()));
}

}  // namespace virial::render
