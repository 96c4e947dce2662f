#pragma once

#include <string>
#include <tuple>
#include <vector>

namespace virial::os {

struct FontFile {
  std::string path;
  int index = 0;  ///< of the face

  bool operator<(const FontFile& other) const { return std::tie(path, index) < std::tie(other.path, other.index); }
};

/// The installed fonts that may have this letter, the best first.
std::vector<FontFile> fonts_for(char32_t letter);

}  // namespace virial::os
