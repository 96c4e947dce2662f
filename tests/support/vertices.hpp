#pragma once

#include <vector>

#include "render/body_buffers.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {

/// The largest gap between what GL holds and where the simulation has its bodies, in the source's units.
inline double vertex_error(const render::BodyBuffers& buffers, Simulation& simulation) {
  const ReferenceFrame& frame = simulation.frame();
  std::vector<Vec3> held;
  for (const glm::vec3& v : buffers.read_positions()) held.push_back(frame.origin + frame.length * Vec3{v.x, v.y, v.z});
  return held.size() == simulation.size() ? largest_difference(held, simulation.bodies().position) : HUGE_VAL;
}

}  // namespace virial::test
