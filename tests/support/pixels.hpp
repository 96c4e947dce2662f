// Measures of pictures.
#pragma once

#include <algorithm>
#include <glm/gtc/color_space.hpp>

#include "render/film/png.hpp"

namespace virial::test {

inline double mean_level(const render::Image& image) {
  double sum = 0;
  for (const glm::u8vec4& pixel : image.pixels) sum += pixel.g;
  return sum / static_cast<double>(image.pixels.size());
}

/// Calls `visit(middle of the pixel, linear green)` where there is more than the sky.
template <class Visit>
void for_each_lit_pixel(const render::Image& image, int least_level, const Visit& visit) {
  for (int y = 0; y < image.size.y; ++y) {
    for (int x = 0; x < image.size.x; ++x) {
      const int level = image.at(x, y).g;
      if (level >= least_level) visit(glm::dvec2(x, y) + 0.5, glm::convertSRGBToLinear(glm::dvec3(level / 255.0)).g);
    }
  }
}

inline double linear_light(const render::Image& image) {
  double sum = 0;
  for_each_lit_pixel(image, 6, [&](glm::dvec2, double light) { sum += light; });
  return sum;
}

inline int half_of_peak(const render::Image& image) {
  return std::ranges::max(image.pixels, {}, [](glm::u8vec4 pixel) { return pixel.g; }).g / 2;
}

/// In pixels from the upper left corner.
inline glm::dvec2 centre_of_light(const render::Image& image) {
  glm::dvec3 sum(0);
  for_each_lit_pixel(image, half_of_peak(image),
                     [&](glm::dvec2 point, double light) { sum += light * glm::dvec3(point, 1); });
  return glm::dvec2(sum) / sum.z;
}

/// The light's root mean square distance from its centre.
inline double width_of_light(const render::Image& image) {
  const glm::dvec2 centre = centre_of_light(image);
  glm::dvec2 sum(0);
  for_each_lit_pixel(image, half_of_peak(image), [&](glm::dvec2 point, double light) {
    sum += light * glm::dvec2(glm::dot(point - centre, point - centre), 1);
  });
  return std::sqrt(sum.x / sum.y);
}

}  // namespace virial::test
