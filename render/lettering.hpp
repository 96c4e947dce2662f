#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "render/fonts.hpp"
#include "render/gl.hpp"

namespace virial::render {

/// Lines of UTF-8 text as textures of their exact size, so that they are crisp in a picture of any size.
class Lettering {
 public:
  struct Line {
    Texture coverage;  ///< top row first
    glm::ivec2 size{};
    int idle = 0;
  };

  /// Valid until forget_unused() has been called a few dozen times without it.
  const Line& line(const std::string& text, int height);
  void forget_unused();

  int width(const std::string& text, int height);
  /// Into lines no wider than `width`: at line ends and blanks, between Chinese or Japanese letters, or else anywhere.
  std::vector<std::string> wrap(const std::string& text, int height, int width);
  /// The letters that no font has, each the first time that it is met, like "U+2609 U+661F".
  std::string take_missing();

 private:
  Line make_line(const std::string& text, int height);
  /// Null for a letter that takes no room.
  FT_FaceRec_* load(char32_t letter, int height, bool render);
  /// In 64ths of a pixel.
  int advance(char32_t letter, int height);

  Fonts fonts_;
  std::map<std::pair<char32_t, int>, int> advances_;
  std::set<char32_t> missing_;
  std::string newly_missing_;
  std::map<std::pair<std::string, int>, Line> lines_;
};

}  // namespace virial::render
