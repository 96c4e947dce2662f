#include "render/lettering.hpp"

#include <fmt/format.h>
#include <ft2build.h>
#include FT_FREETYPE_H

#include <algorithm>
#include <locale>
#include <vector>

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

constexpr int kMargin = 2;

std::size_t bytes_of(char32_t letter) { return letter < 0x80 ? 1 : letter < 0x800 ? 2 : letter < 0x10000 ? 3 : 4; }

bool may_break_between(char32_t before, char32_t after) {
  const auto is_ideograph = [](char32_t letter) { return letter >= 0x3000 && (letter < 0xa000 || letter > 0xf900); };
  return before == ' ' || (is_ideograph(before) && is_ideograph(after) &&
                           std::u32string_view(U"、。，．！？：；）」』").find(after) == std::u32string_view::npos);
}

}  // namespace

FT_Face Lettering::load(char32_t letter, int height, bool render) {
  if (letter < ' ') return nullptr;
  FT_Face face = fonts_.face_for(letter);
  if (face == nullptr) {
    if (missing_.insert(letter).second && newly_missing_.size() < 100)
      newly_missing_ += fmt::format("{}U+{:04X}", newly_missing_.empty() ? "" : " ", static_cast<unsigned>(letter));
    face = fonts_.own_face();
  }
  FT_Set_Pixel_Sizes(face, 0, height);
  return FT_Load_Char(face, letter, FT_LOAD_TARGET_LIGHT | FT_LOAD_NO_BITMAP | (render ? FT_LOAD_RENDER : 0)) == 0
             ? face
             : nullptr;
}

int Lettering::advance(char32_t letter, int height) {
  // Digits share one width, so that a running clock does not jitter.
  if (letter > '0' && letter <= '9') letter = '0';
  const auto [entry, is_new] = advances_.try_emplace({letter, height});
  if (const FT_FaceRec* face = is_new ? load(letter, height, false) : nullptr)
    entry->second = static_cast<int>(face->glyph->advance.x);
  return entry->second;
}

int Lettering::width(const std::string& text, int height) {
  std::int64_t pen = 0;
  for (const char32_t letter : decode(text)) pen += advance(letter, height);
  return static_cast<int>(std::min<std::int64_t>(pen / 64, kLargestPicture)) + 2 * kMargin;
}

std::vector<std::string> Lettering::wrap(const std::string& text, int height, int width) {
  const std::u32string letters = decode(text);
  std::vector<std::string> lines;
  for (std::size_t start = 0, byte = 0; start < letters.size();) {
    std::size_t end = start;
    std::size_t last_break = start;
    for (int pen = 0; end < letters.size() && letters[end] != '\n'; ++end) {
      if (end > start && may_break_between(letters[end - 1], letters[end])) last_break = end;
      pen += advance(letters[end], height);
      if (pen / 64 + 2 * kMargin <= width || end == start || letters[end] == ' ') continue;
      end = last_break > start ? last_break : end;
      break;
    }
    if (end < letters.size() && letters[end] == '\n') ++end;
    const std::size_t first_byte = byte;
    while (start < end) byte += bytes_of(letters[start++]);
    std::string& line = lines.emplace_back(text, first_byte, byte - first_byte);
    line.erase(line.find_last_not_of(" \r\n") + 1);
  }
  return lines;
}

std::string Lettering::take_missing() { return std::exchange(newly_missing_, {}); }

const Lettering::Line& Lettering::line(const std::string& text, int height) {
  auto found = lines_.find({text, height});
  if (found == lines_.end()) found = lines_.emplace(std::pair(text, height), make_line(text, height)).first;
  found->second.idle = 0;
  return found->second;
}

void Lettering::forget_unused() {
  std::erase_if(lines_, [](auto& entry) { return entry.second.idle > 30; });
  for (auto& [key, line] : lines_) ++line.idle;
}

Lettering::Line Lettering::make_line(const std::string& text, int height) {
  const int rows = height * 3 / 2 + 2;
  const int baseline = height * 9 / 8 + 1;
  const glm::ivec2 size(width(text, height), rows);
  const int stride = size.x / 4 * 4 + 4;
  std::vector<std::uint8_t> coverage(static_cast<std::size_t>(stride) * rows);

  FT_Pos pen = kMargin << 6;  // 1/64 of a pixel
  for (const char32_t letter : decode(text)) {
    const FT_Pos step = advance(letter, height);
    const FT_FaceRec* face = (pen >> 6) < stride ? load(letter, height, true) : nullptr;
    if (face == nullptr) continue;
    const FT_GlyphSlotRec& glyph = *face->glyph;
    const glm::ivec2 corner(((pen + (step - glyph.advance.x) / 2) >> 6) + glyph.bitmap_left,
                            baseline - glyph.bitmap_top);
    const glm::ivec2 end =
        glm::min(glm::ivec2(glyph.bitmap.width, glyph.bitmap.rows), glm::ivec2(stride, rows) - corner);
    for (int y = std::max(0, -corner.y); y < end.y; ++y) {
      for (int x = std::max(0, -corner.x); x < end.x; ++x) {
        std::uint8_t& texel = coverage[(corner.y + y) * stride + corner.x + x];
        texel = std::max(texel, glyph.bitmap.buffer[y * glyph.bitmap.pitch + x]);
      }
    }
    pen += step;
  }

  Line line{make_texture(size, GL_R8), size};
  glPixelStorei(GL_UNPACK_ROW_LENGTH, stride);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.x, size.y, GL_RED, GL_UNSIGNED_BYTE, coverage.data());
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  return line;
}

}  // namespace virial::render
