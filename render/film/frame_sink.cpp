#include "render/film/frame_sink.hpp"

#include <algorithm>
#include <limits>

namespace virial::render {
namespace {

template <class Channel>
void divide_by_alpha(const std::uint8_t* from, std::uint8_t* to, int width) {
  constexpr std::uint32_t kFull = std::numeric_limits<Channel>::max();
  const auto* in = reinterpret_cast<const Channel*>(from);
  auto* out = reinterpret_cast<Channel*>(to);
  for (int i = 0; i < 4 * width; i += 4) {
    const std::uint32_t alpha = out[i + 3] = in[i + 3];
    for (int c = i; c < i + 3; ++c) out[c] = alpha > 0 ? std::min(kFull, (in[c] * kFull + alpha / 2) / alpha) : 0;
  }
}

}  // namespace

const std::uint8_t* HostPicture::row(int y, std::uint8_t* scratch) const {
  const std::uint8_t* stored = pixels.get() + (format.size.y - 1 - y) * format.row_bytes();
  if (!format.transparent) return stored;
  (format.deep ? divide_by_alpha<std::uint16_t> : divide_by_alpha<std::uint8_t>)(stored, scratch, format.size.x);
  return scratch;
}

}  // namespace virial::render
