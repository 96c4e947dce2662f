#pragma once

#include "render/body_buffers.hpp"
#include "render/exposure.hpp"
#include "render/gl.hpp"

namespace virial::render {

/// For a program with bodies.glsl. Returns how many invocations to run.
std::size_t aim_at_bodies(const Program& program, const BodyBuffers& bodies, const Exposure& exposure,
                          unsigned shown_groups);

/// For one with rays.glsl.
void aim_rays(const Program& program, const Viewpoint& viewpoint, glm::ivec2 size);

}  // namespace virial::render
