#include "render/film/png.hpp"

#include <fmt/format.h>
#include <libdeflate.h>
#include <png.h>

#include <bit>
#include <cstring>
#include <stdexcept>

#include "common/output_file.hpp"

namespace virial::render {
namespace {

/// Each row as its difference from the one above, which is PNG's filter 2. Samples are big-endian.
template <class Sample, int kChannels>
void filter_rows(const HostPicture& frame, std::uint8_t* out) {
  constexpr int kSwap = sizeof(Sample) == 2 && std::endian::native == std::endian::little ? 1 : 0;
  const PictureFormat& format = frame.format;
  std::vector<std::uint8_t> scratch(2 * format.row_bytes());
  const std::uint8_t* above = scratch.data();
  for (int y = 0; y < format.size.y; ++y) {
    const std::uint8_t* row = frame.row(y, &scratch[(y + 1) % 2 * format.row_bytes()]);
    *out++ = 2;
    for (std::size_t pixel = 0; pixel < format.row_bytes(); pixel += 4 * sizeof(Sample)) {
      for (std::size_t byte = 0; byte < kChannels * sizeof(Sample); ++byte) {
        *out++ = row[pixel + (byte ^ kSwap)] - above[pixel + (byte ^ kSwap)];
      }
    }
    above = row;
  }
}

void write_chunk(OutputFile& file, std::string_view type, std::string_view data) {
  const std::uint32_t check = libdeflate_crc32(libdeflate_crc32(0, type.data(), type.size()), data.data(), data.size());
  file.write(big_endian(data.size()).append(type));
  file.write(data);
  file.write(big_endian(check));
}

/// libpng's zlib is several times slower than libdeflate, and sets the pace of a whole recording.
void encode(OutputFile& file, const HostPicture& frame) {
  const PictureFormat& format = frame.format;
  const std::size_t size = format.bytes() / 4 * (format.transparent ? 4 : 3) + format.size.y;
  const auto filtered = std::make_unique_for_overwrite<std::uint8_t[]>(size);
  const auto filter = format.deep ? (format.transparent ? filter_rows<std::uint16_t, 4> : filter_rows<std::uint16_t, 3>)
                                  : (format.transparent ? filter_rows<std::uint8_t, 4> : filter_rows<std::uint8_t, 3>);
  filter(frame, filtered.get());

  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const std::size_t room = libdeflate_zlib_compress_bound(compressor.get(), size);
  const auto packed = std::make_unique_for_overwrite<char[]>(room);
  const std::size_t packed_size = libdeflate_zlib_compress(compressor.get(), filtered.get(), size, packed.get(), room);

  const std::string layout{static_cast<char>(format.deep ? 16 : 8),
                           static_cast<char>(format.transparent ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB), 0, 0, 0};
  file.write("\x89PNG\r\n\x1a\n");
  write_chunk(file, "IHDR", big_endian(format.size.x) + big_endian(format.size.y) + layout);
  write_chunk(file, "sRGB", std::string(1, PNG_sRGB_INTENT_PERCEPTUAL));
  write_chunk(file, "IDAT", {packed.get(), packed_size});
  write_chunk(file, "IEND", "");
}

}  // namespace

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U), static_cast<char>(value >> 8U),
          static_cast<char>(value)};
}

void write_png(const std::filesystem::path& path, const HostPicture& frame) {
  OutputFile file(path);
  encode(file, frame);
  file.commit(false);
}

}  // namespace virial::render
