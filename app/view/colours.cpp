#include "app/view/colours.hpp"

#include <glm/gtc/color_space.hpp>
#include <span>
#include <vector>

namespace virial::app {
namespace {

/// Lightness, chroma, and hue in degrees.
glm::vec4 from_oklch(glm::vec3 lch) {
  const glm::vec3 lab(lch.x, lch.y * glm::cos(glm::radians(lch.z)), lch.y * glm::sin(glm::radians(lch.z)));
  const glm::vec3 roots =
      lab * glm::mat3(1, 0.3963378F, 0.2158038F, 1, -0.1055613F, -0.0638542F, 1, -0.0894842F, -1.2914855F);
  const glm::vec3 linear = roots * roots * roots *
                           glm::mat3(4.0767417F, -3.3077116F, 0.2309699F, -1.268438F, 2.6097574F, -0.3413194F,
                                     -0.0041961F, -0.7034186F, 1.7076147F);
  return {glm::clamp(linear, 0.0F, 1.0F), 1};
}

/// Through evenly spaced stops.
template <class Stop, class Convert>
void fill(std::span<glm::vec4> colours, const std::vector<Stop>& stops, const Convert& convert) {
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const float place = static_cast<float>(i * (stops.size() - 1)) / static_cast<float>(colours.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    colours[i] = convert(glm::mix(stops[below], stops[below + 1], place - static_cast<float>(below)));
  }
}

render::Palette make_palette(const std::vector<glm::vec3>& ramp) {
  render::Palette palette{};
  const auto tints = [&](Tint first, Tint end, const std::vector<glm::vec4>& stops) {
    fill(std::span(palette.tints).subspan(first, end - first), stops, [](glm::vec4 colour) { return colour; });
  };
  tints(kYoungTints, kDiscTints,
        {{0.3, 0.45, 1, 3}, {0.2, 0.45, 1, 12}, {0.14, 0.4, 1, 16}, {0.2, 0.45, 1, 3}, {0.35, 0.55, 1, 0.8}});
  tints(kDiscTints, kStarTints,
        {{0.35, 0.56, 1, 0.8}, {0.85, 0.82, 0.8, 0.75}, {1, 0.72, 0.42, 1}, {1, 0.62, 0.3, 1.2}});
  tints(kStarTints, kBulgeTints,
        {{0.25, 0.48, 1, 0.5}, {0.75, 0.82, 1, 0.4}, {1, 0.82, 0.58, 1}, {1, 0.66, 0.34, 1.3}, {1, 0.45, 0.16, 1}});
  tints(kBulgeTints, kPaintTints, {{1, 0.72, 0.42, 1.9}, {1, 0.58, 0.28, 1.9}});
  palette.tints[kGasTint] = {0.3, 0.62, 1, 1.5};
  palette.tints[kNebulaTint] = {1, 0.16, 0.34, 9};
  palette.tints[kDarkTint] = {0.42, 0.3, 1, 0.5};

  // Light for a mass falls a hundredfold as a population ages (Bruzual and Charlot 2003).
  fill(palette.ages,
       std::vector<glm::vec4>{{0.25, 0.5, 1, 60},
                              {0.2, 0.46, 1, 110},
                              {0.18, 0.45, 1, 85},
                              {0.18, 0.45, 1, 45},
                              {0.22, 0.48, 1, 21},
                              {0.36, 0.6, 1, 8},
                              {0.85, 0.85, 0.85, 2.6},
                              {1, 0.74, 0.46, 1.4},
                              {1, 0.62, 0.3, 1.2}},
       [](glm::vec4 colour) { return colour; });

  constexpr std::array<float, render::kOrigins> kHues{245, 55, 150, 340, 100, 295, 195, 20};
  for (std::size_t i = 0; i < kHues.size(); ++i) {
    const glm::vec3 colour = from_oklch({0.72, 0.16, kHues.at(i)});
    palette.origins.at(i) = {colour / glm::max(colour.r, glm::max(colour.g, colour.b)), 1};
    palette.tints.at(kPaintTints + i) = palette.origins.at(i);
  }
  fill(palette.ramp, ramp, from_oklch);
  return palette;
}

}  // namespace

const render::Palette& palette_for(Colouring colouring) {
  static const render::Palette kEmbers =
      make_palette({{0.14, 0.05, 275}, {0.345, 0.15, 305}, {0.55, 0.19, 365}, {0.765, 0.15, 420}, {0.98, 0.06, 460}});
  static const render::Palette kSea =
      make_palette({{0.42, 0.17, 305}, {0.55, 0.13, 255}, {0.68, 0.11, 200}, {0.81, 0.17, 145}, {0.94, 0.18, 105}});
  // Negative chroma gives the opposite hue, so this one passes through white.
  static const render::Palette kDoppler = make_palette({{0.55, 0.2, 255}, {0.93, 0, 255}, {0.55, -0.2, 210}});
  static const render::Palette kIceToFire = make_palette(
      {{0.5, 0.14, 262}, {0.62, 0.13, 250}, {0.58, 0.18, 325}, {0.7, 0.19, 400}, {0.86, 0.15, 445}, {0.98, 0.03, 460}});
  if (colouring == Colouring::temperature) return kIceToFire;
  if (column_of(colouring) != nullptr) return kSea;
  if (colouring == Colouring::line_of_sight) return kDoppler;
  return colouring == Colouring::speed ? kSea : kEmbers;
}

glm::vec4 to_srgb(glm::vec3 linear, float alpha) { return {glm::convertLinearToSRGB(linear), alpha}; }

}  // namespace virial::app
