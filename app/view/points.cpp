#include <algorithm>

#include "app/view/colours.hpp"
#include "app/view/scene_view.hpp"

namespace virial::app {

std::vector<ColouredPoint> SceneView::points(const Look& look) const {
  const std::vector<render::BodyStyle> styles = appearance_->styles_with(look.parts).each;
  const std::vector<float> floats = buffers_->read_floats();
  const render::Palette& palette = palette_for(look.colour);
  const auto vector_at = [&](std::size_t i) { return Vec3{floats[3 * i], floats[3 * i + 1], floats[3 * i + 2]}; };
  const ReferenceFrame& frame = instant_.frame;
  const unsigned groups = shown_groups(look);
  auto marker = appearance_->markers.begin();
  std::vector<ColouredPoint> points;
  for (std::size_t i = 0; i < styles.size(); ++i) {
    const bool is_marked = marker != appearance_->markers.end() && marker->body == i;
    if (!(is_marked ? (marker++)->shows_in(look) : ((groups >> styles[i].group) & 1U) != 0)) continue;
    Vec3 position = frame.origin + frame.length * vector_at(i);
    if (buffers_->has_velocities())
      position += lead_ * (frame.velocity + appearance_->scales.speed * vector_at(styles.size() + i));
    glm::vec4 light =
        look.colour == Colouring::origin ? palette.origins.at(styles[i].origin) : palette.tints.at(styles[i].tint);
    if (const std::size_t trait = buffers_->first_trait() + 2 * i; buffers_->first_trait() > 0 && floats[trait] < 0)
      light = palette.ages.at(
          static_cast<std::size_t>(255 * std::min(std::log10(std::max(floats[trait + 1], 1.0F)) / 4, 1.0F)));
    points.push_back(
        {{position.x, position.y, position.z}, glm::round(255.0F * glm::clamp(to_srgb(light), 0.0F, 1.0F))});
  }
  return points;
}

}  // namespace virial::app
