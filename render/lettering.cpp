#include "render/lettering.hpp"

#include <ft2build.h>
#include FT_FREETYPE_H

#include <algorithm>
#include <locale>
#include <stdexcept>
#include <vector>

#include "render/embedded.hpp"
#include "render/picture.hpp"

namespace virial::render {
namespace {

/// Up to the first byte that is not UTF-8.
std::u32string decode(const std::string& text) {
  std::u32string letters(text.size(), 0);
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  const char8_t* bytes_end = nullptr;
  char32_t* letters_end = nullptr;
  std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .in(state, bytes, bytes + text.size(), bytes_end, letters.data(), letters.data() + letters.size(), letters_end);
  letters.resize(letters_end - letters.data());
  return letters;
}

}  // namespace

Lettering::Lettering() : library_(nullptr, FT_Done_FreeType) {
  FT_Library library = nullptr;
  const std::string_view font = font_file();
  const bool started = FT_Init_FreeType(&library) == 0;
  library_.reset(library);
  if (!started ||
      FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(font.data()), std::ssize(font), 0, &face_) != 0) {
    throw std::runtime_error("cannot load the font");
  }
}

const Lettering::Line& Lettering::line(const std::string& text, int height) {
  auto found = lines_.find({text, height});
  if (found == lines_.end()) found = lines_.emplace(std::pair(text, height), make_line(text, height)).first;
  found->second.used = true;
  return found->second;
}

void Lettering::forget_unused() {
  std::erase_if(lines_, [](auto& entry) { return !entry.second.used; });
  for (auto& [key, line] : lines_) line.used = false;
}

Lettering::Line Lettering::make_line(const std::string& text, int height) const {
  FT_Set_Pixel_Sizes(face_, 0, height);
  const int rows = height * 3 / 2 + 2;
  const int baseline = height * 9 / 8 + 1;
  const std::u32string letters = decode(text);
  const int stride =
      static_cast<int>(std::min<std::size_t>((letters.size() + 1) * 2 * height, kLargestPicture)) / 4 * 4 + 4;
  std::vector<std::uint8_t> coverage(static_cast<std::size_t>(stride) * rows);

  // Digits share one width, so that a running clock does not jitter.
  FT_Load_Char(face_, '0', FT_LOAD_TARGET_LIGHT);
  const FT_Pos digit_advance = face_->glyph->advance.x;
  FT_Pos pen = 2 << 6;  // 1/64 of a pixel
  for (const char32_t letter : letters) {
    if ((pen >> 6) >= stride || FT_Load_Char(face_, letter, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT) != 0) continue;
    const FT_GlyphSlotRec& glyph = *face_->glyph;
    const FT_Pos advance = letter >= '0' && letter <= '9' ? digit_advance : glyph.advance.x;
    const glm::ivec2 corner(((pen + (advance - glyph.advance.x) / 2) >> 6) + glyph.bitmap_left,
                            baseline - glyph.bitmap_top);
    const glm::ivec2 end =
        glm::min(glm::ivec2(glyph.bitmap.width, glyph.bitmap.rows), glm::ivec2(stride, rows) - corner);
    for (int y = std::max(0, -corner.y); y < end.y; ++y) {
      for (int x = std::max(0, -corner.x); x < end.x; ++x) {
        std::uint8_t& texel = coverage[(corner.y + y) * stride + corner.x + x];
        texel = std::max(texel, glyph.bitmap.buffer[y * glyph.bitmap.pitch + x]);
      }
    }
    pen += advance;
  }

  const glm::ivec2 size(std::min<FT_Pos>((pen >> 6) + 2, stride), rows);
  Line line{make_texture(size, GL_R8), size};
  glPixelStorei(GL_UNPACK_ROW_LENGTH, stride);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.x, size.y, GL_RED, GL_UNSIGNED_BYTE, coverage.data());
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  return line;
}

}  // namespace virial::render
