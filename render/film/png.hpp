#pragma once

#include <filesystem>
#include <glm/gtc/type_precision.hpp>
#include <string_view>
#include <vector>

#include "render/film/frame_sink.hpp"
#include "render/image.hpp"

namespace virial::render {

std::string big_endian(std::uint32_t value);

/// The file appears whole or not at all.
void write_png(const std::filesystem::path& path, const HostPicture& frame);

}  // namespace virial::render
