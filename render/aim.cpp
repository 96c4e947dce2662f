#include "render/aim.hpp"

namespace virial::render {

std::size_t aim_at_bodies(const Program& program, const BodyBuffers& bodies, const Exposure& exposure,
                          unsigned shown_groups) {
  constexpr std::size_t kMostInvocations = 1 << 22;  // keeps within GL's least limit of 65,535 groups
  bind_storage(1, bodies.vertices());
  bind_storage(2, bodies.styles());
  const std::size_t count = bodies.filled() && shown_groups != 0 ? bodies.count() : 0;
  program.set("count", static_cast<unsigned>(count));
  program.set("whole_count", static_cast<unsigned>(bodies.pool().whole_count));
  program.set("shown_groups", shown_groups);
  program.set("first_trait", static_cast<unsigned>(bodies.first_trait()));
  program.set("new_star_group", kNewStarGroup);
  program.set("view", exposure.viewpoint.view);
  program.set("fisheye", exposure.viewpoint.fisheye);
  program.set("widest_angle", exposure.viewpoint.widest_angle());
  program.set("eye", exposure.viewpoint.eye * glm::vec2(1, 1 / exposure.viewpoint.focus));
  program.set("box", exposure.viewpoint.box);
  program.set("slab", exposure.viewpoint.slab);
  program.set("fades", exposure.viewpoint.fades);
  program.set("drift", bodies.has_velocities() ? exposure.drift : 0);
  return std::clamp<std::size_t>(count, 1, kMostInvocations);
}

void aim_rays(const Program& program, const Viewpoint& viewpoint, glm::ivec2 size) {
  program.set("centre", glm::vec2(size) / 2.0F);
  program.set("focal_length", viewpoint.focal_length(size));
  program.set("fisheye", viewpoint.fisheye);
  program.set("squint", viewpoint.eye / viewpoint.focus);
}

}  // namespace virial::render
