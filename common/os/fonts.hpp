#pragma once

#include <string>
#include <vector>

namespace virial::os {

struct FontFile {
  std::string path;
  int index = 0;  ///< of the face

  auto operator<=>(const FontFile&) const = default;
};

/// The installed fonts that may have this letter, the best first.
std::vector<FontFile> fonts_for(char32_t letter);

}  // namespace virial::os
