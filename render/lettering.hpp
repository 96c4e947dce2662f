#pragma once

#include <map>
#include <memory>
#include <string>

#include "render/gl.hpp"

struct FT_LibraryRec_;
struct FT_FaceRec_;

namespace virial::render {

/// Lines of UTF-8 text as textures of their exact size, so that they are crisp in a picture of any size.
class Lettering {
 public:
  struct Line {
    Texture coverage;  ///< top row first
    glm::ivec2 size{};
    bool used = true;
  };

  Lettering();

  /// Valid until forget_unused() has been called twice.
  const Line& line(const std::string& text, int height);
  void forget_unused();

 private:
  [[nodiscard]] Line make_line(const std::string& text, int height) const;

  std::unique_ptr<FT_LibraryRec_, int (*)(FT_LibraryRec_*)> library_;
  FT_FaceRec_* face_ = nullptr;  // the library owns it
  std::map<std::pair<std::string, int>, Line> lines_;
};

}  // namespace virial::render
