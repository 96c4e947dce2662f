#pragma once

#include <map>
#include <memory>
#include <optional>

#include "common/os/fonts.hpp"

struct FT_LibraryRec_;
struct FT_FaceRec_;

namespace virial::render {

/// The built-in font, and the system's for the letters that it lacks.
class Fonts {
 public:
  using File = os::FontFile;  ///< with no path for the built-in font

  Fonts();

  /// Null if no font has the letter. The faces live as long as this does.
  FT_FaceRec_* face_for(char32_t letter);
  /// Of that face, if it is plain TrueType or OpenType.
  std::optional<File> file_for(char32_t letter);
  [[nodiscard]] FT_FaceRec_* own_face() const { return own_; }

 private:
  FT_FaceRec_* find_in_system(char32_t letter);

  std::unique_ptr<FT_LibraryRec_, int (*)(FT_LibraryRec_*)> library_;
  FT_FaceRec_* own_ = nullptr;
  std::map<File, FT_FaceRec_*> opened_;
  std::map<char32_t, FT_FaceRec_*> found_;
};

}  // namespace virial::render
