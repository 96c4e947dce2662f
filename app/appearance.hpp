#pragma once

#include <vector>

#include "render/body_buffers.hpp"
#include "sim/core/device.hpp"
#include "sim/core/frame.hpp"
#include "sim/scene/scene.hpp"

namespace virial::app {

/// How a scene's bodies are shown. It does not change while they run.
struct Appearance {
  Appearance(const Scene& scene, const Frame& frame);

  std::vector<render::BodyLight> lights;
  double radius = 1;       ///< that the camera frames at first, in the source's units
  glm::mat4 placement{1};  ///< from the simulation's frame to the camera's world
};

render::VertexWriter writer_for(const Device& device, bool allow_interop);

/// Says on standard error why a CUDA device's positions take the slow path, if they do.
void warn_of_host_path(const render::BodyBuffers& buffers);

}  // namespace virial::app
