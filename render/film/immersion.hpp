// How a film's frames hold two eyes or the whole sky, and the tags that tell players so.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

namespace virial::render {

/// The left eye comes first.
enum class Stereo : std::uint8_t { none, side_by_side, top_bottom, anaglyph };

constexpr auto names_of(Stereo /*tag*/) { return std::array{"none", "side-by-side", "top-bottom", "anaglyph"}; }

struct Immersion {
  Stereo stereo = Stereo::none;
  bool equirectangular = false;

  [[nodiscard]] bool has_two_areas() const { return stereo == Stereo::side_by_side || stereo == Stereo::top_bottom; }
  [[nodiscard]] bool needs_tags() const { return equirectangular || has_two_areas(); }
};

/// Adds the boxes of Spherical Video V2, which ffmpeg can copy but not make, to an MP4 or QuickTime file of one track
/// whose index is at its end.
void tag_immersion(const std::filesystem::path& film, const Immersion& immersion);

}  // namespace virial::render
