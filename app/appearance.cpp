#include "app/appearance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

#include "sim/core/extent.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"

namespace virial::app {
namespace {

constexpr glm::vec3 kOld{1.0F, 0.55F, 0.22F};
constexpr glm::vec3 kSunlike{1.0F, 0.86F, 0.72F};
constexpr glm::vec3 kYoung{0.2F, 0.44F, 1.0F};
constexpr glm::vec3 kNebula{1.0F, 0.3F, 0.5F};

/// Most stars are faint and a few stand out, which is what makes a picture read as stars.
render::BodyLight light_of(BodyType type, std::uint64_t id) {
  Random random(id);
  const auto age = static_cast<float>(random.uniform());
  float brightness = std::min(1.0F, 0.03F / std::pow(static_cast<float>(random.uniform()), 0.45F));
  glm::vec3 colour = age < 0.5F ? glm::mix(kYoung, kSunlike, 2 * age) : glm::mix(kSunlike, kOld, 2 * age - 1);
  if (type == BodyType::disc) {
    colour = age < 0.02F ? kNebula : glm::mix(kYoung, kSunlike, std::pow(age, 4.0F));
  } else if (type == BodyType::bulge) {
    colour = glm::mix(kSunlike, kOld, 0.6F + 0.4F * age);
    brightness = 0.08F;
  } else if (type == BodyType::gas) {
    colour = glm::mix(kNebula, kYoung, 0.5F * age);
  }
  return {glm::round(255.0F * glm::vec4(colour, brightness))};
}

}  // namespace

Appearance::Appearance(const Scene& scene, const Frame& frame) : lights(scene.bodies.size()) {
  const Bodies& bodies = scene.bodies;
  const bool all_dark = std::ranges::count(bodies.type, BodyType::halo) == std::ssize(bodies.type);
  const auto visible = [&](std::size_t i) { return all_dark || bodies.type[i] != BodyType::halo; };
  parallel_for(bodies.size(), kLightWork, [&](std::size_t i) {
    lights[i] = visible(i) ? light_of(bodies.type[i], bodies.id[i]) : render::BodyLight(0);
  });

  std::vector<Vec3> shown;
  const std::size_t stride = 1 + bodies.size() / 100'000;
  for (std::size_t i = 0, seen = 0; i < bodies.size(); ++i) {
    if (visible(i) && seen++ % stride == 0) shown.push_back(bodies.position[i]);
  }
  const Extent extent(shown);
  const Vec3 centre = frame.to_local(extent.centre());
  radius = scene.info.view_radius.value_or(1.15 * extent.radius(0.9));
  placement = glm::translate(glm::scale(glm::mat4(1), glm::vec3(static_cast<float>(frame.length / radius))),
                             -glm::vec3(centre.x, centre.y, centre.z));
}

render::VertexWriter writer_for(const Device& device, bool allow_interop) {
  return {device.kind == DeviceKind::cuda ? std::optional(device.index) : std::nullopt, allow_interop};
}

void warn_of_host_path(const render::BodyBuffers& buffers) {
  if (buffers.path() != render::VertexPath::pinned_host) return;
  fmt::print(stderr, "virial: note: positions go through {}: {}\n", buffers.path_name(), buffers.path_reason());
}

}  // namespace virial::app
