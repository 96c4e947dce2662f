#pragma once

#include <string_view>

namespace virial::render {

/// A file of shaders/, which is compiled into the program.
std::string_view shader_source(std::string_view file_name);

/// The bytes of the font that the build found.
std::string_view font_file();

/// Empty if the build found none.
std::string_view earth_map_file();

}  // namespace virial::render
