#include "render/embedded.hpp"

#include <map>

namespace virial::render {

std::string_view shader_source(std::string_view file_name) {
  static const std::map<std::string_view, std::string_view> kShaders{
#include "shaders.inc"
  };
  return kShaders.at(file_name);
}

std::string_view font_file() {
  constexpr std::pair<std::string_view, std::string_view> kFonts[]{
#include "font.inc"
  };
  return kFonts[0].second;
}

std::string_view earth_map_file() {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> maps{
#include "earth.inc"
  };
  return std::empty(maps) ? "" : maps.begin()->second;
}

}  // namespace virial::render
