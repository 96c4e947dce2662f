#include "render/fonts.hpp"

#include <ft2build.h>
#include FT_FREETYPE_H

#include <stdexcept>

#include "render/embedded.hpp"

namespace virial::render {

Fonts::Fonts() : library_(nullptr, FT_Done_FreeType) {
  FT_Library library = nullptr;
  const std::string_view font = font_file();
  const bool started = FT_Init_FreeType(&library) == 0;
  library_.reset(library);
  if (!started ||
      FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(font.data()), std::ssize(font), 0, &own_) != 0) {
    throw std::runtime_error("cannot load the font");
  }
}

FT_Face Fonts::face_for(char32_t letter) {
  if (FT_Get_Char_Index(own_, letter) != 0) return own_;
  const auto [entry, is_new] = found_.try_emplace(letter);
  if (is_new) entry->second = find_in_system(letter);
  return entry->second;
}

std::optional<Fonts::File> Fonts::file_for(char32_t letter) {
  FT_Face face = face_for(letter);
  if (face == own_) return File();
  for (const auto& [file, opened] : opened_) {
    if (face != nullptr && opened == face && FT_IS_SFNT(face) && !FT_HAS_MULTIPLE_MASTERS(face)) return file;
  }
  return std::nullopt;
}

FT_Face Fonts::find_in_system(char32_t letter) {
  for (const File& file : os::fonts_for(letter)) {
    const auto [entry, is_new] = opened_.try_emplace(file);
    FT_Face& face = entry->second;
    if (is_new) FT_New_Face(library_.get(), file.path.c_str(), file.index, &face);
    if (face != nullptr && FT_IS_SCALABLE(face) && FT_Get_Char_Index(face, letter) != 0) return face;
  }
  return nullptr;
}

}  // namespace virial::render
