#include "render/joiner.hpp"

namespace virial::render {

void Joiner::run(int way, const Picture& first, const Picture& second, const Picture& target, const Area& area) const {
  bind_sampled(0, first.texture());
  bind_sampled(1, second.texture());
  bind_written(0, target.texture());
  program_.set("way", way);
  program_.set("corner", glm::ivec2(area.corner.x, target.format().size.y - area.corner.y - area.size.y));
  program_.set("size", area.size);
  program_.set("face_angle", glm::radians(kFaceDegrees));
  program_.run(area.size);
}

}  // namespace virial::render
