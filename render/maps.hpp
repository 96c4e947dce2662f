#pragma once

#include <map>
#include <string>

#include "render/gl.hpp"

namespace virial::render {

/// Equirectangular pictures as textures, each read once.
class Maps {
 public:
  /// Of a PNG or JPEG file. Throws if it cannot be read.
  const Texture& of_file(const std::string& path);
  /// Only if the build has its file.
  const Texture& earth();

 private:
  const Texture& decode(const std::string& name, std::string_view bytes);

  std::map<std::string, Texture> textures_;
};

}  // namespace virial::render
