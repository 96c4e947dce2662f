#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <glm/glm.hpp>

namespace virial::render {

inline constexpr int kGroups = 8;
inline constexpr int kOrigins = 8;
inline constexpr int kTints = 256;

/// How one body is drawn, in the four bytes that shaders/bodies.glsl reads.
struct BodyStyle {
  std::uint8_t tint = 0;
  std::uint8_t weight_code = 128;
  std::uint8_t sparkle_code = 0;
  std::uint8_t group : 3 = 0;  ///< groups are shown or hidden together
  std::uint8_t origin : 3 = 0;
  std::uint8_t dust : 1 = 0;   ///< it darkens what lies behind it
  std::uint8_t young : 1 = 0;  ///< it shines more where dust gathers

  /// Its amount of matter, where a usual body has about 1.
  [[nodiscard]] double weight() const { return std::exp2((weight_code - 128) / 8.0); }
  void set_weight(double value) { weight_code = std::max<std::uint8_t>(1, code_of(value, 128)); }
  /// It has no part in the glow, and shows as a point however faint its sparkle is.
  void make_grain() { weight_code = 0; }
  /// The share of all light with which it shows as a star, besides its part in the glow.
  void set_sparkle(double share) { sparkle_code = code_of(share, 255); }

  void brighten(double stops) {
    for (std::uint8_t* code : {&weight_code, &sparkle_code})
      *code = *code == 0 ? 0 : static_cast<std::uint8_t>(std::clamp(*code + std::round(8 * stops), 1.0, 255.0));
  }

 private:
  static std::uint8_t code_of(double value, double of_one) {
    return static_cast<std::uint8_t>(std::clamp(std::round(of_one + 8 * std::log2(value)), 0.0, 255.0));
  }
};
static_assert(sizeof(BodyStyle) == 4);

/// Colours in linear sRGB. Alpha is the light that a unit of weight gives.
using ColourRow = std::array<glm::vec4, kTints>;

struct Palette {
  ColourRow tints;
  ColourRow origins;
  ColourRow ramp;
  ColourRow ages;  ///< of new stars, evenly in the logarithm from a million years to ten thousand million
};

}  // namespace virial::render
