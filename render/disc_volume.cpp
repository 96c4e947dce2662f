#include "render/disc_volume.hpp"

#include <fmt/format.h>

#include <glm/gtc/matrix_transform.hpp>
#include <numeric>

#include "render/aim.hpp"

namespace virial::render {
namespace {

constexpr float kMapReach = 1.6F;  // from a map's middle to its edges
constexpr unsigned kDiscGroups = 1U << 2U | 1U << kNewStarGroup;
constexpr double kSampled = 16384;

std::string volume_constants() { return fmt::format("const float map_reach = {};\n", kMapReach); }

glm::ivec2 coarse_size_for(glm::ivec2 size, bool is_draft) {
  const double most_rays = is_draft ? 2.2e4 : 6e5;
  const int coarseness = static_cast<int>(std::ceil(std::sqrt(size.x * size.y / most_rays)));
  return (size + coarseness - 1) / coarseness;
}

/// The direction of least spread, by inverse iteration.
glm::dvec3 normal_of(const glm::dmat3& spread) {
  const double trace = spread[0][0] + spread[1][1] + spread[2][2];
  const glm::dmat3 inverse = glm::inverse(spread / trace + glm::dmat3(1e-6));
  const int widest = inverse[0][0] > std::max(inverse[1][1], inverse[2][2]) ? 0 : inverse[1][1] > inverse[2][2] ? 1 : 2;
  glm::dvec3 normal = inverse[widest];
  for (int turn = 0; turn < 12; ++turn) normal = glm::normalize(inverse * normal);
  return normal;
}

}  // namespace

glm::mat4 DiscVolume::find_disc(const BodyBuffers& bodies, const Exposure& exposure, unsigned groups) {
  std::array<std::uint64_t, 10> words{};
  if (!find_) {
    find_.emplace(Program({"bodies.glsl", "find_disc.comp"}));
    moments_ = make_buffer(sizeof(words), GL_DYNAMIC_READ);
  }
  const double count = bodies.totals(groups).count;
  bind_storage(0, moments_);
  glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  find_->set("sampled", static_cast<float>(kSampled / count));
  find_->run({aim_at_bodies(*find_, bodies, exposure, groups), 1});
  pool_words(moments_, sizeof(words), bodies.pool());
  glBindBuffer(GL_COPY_READ_BUFFER, moments_.name());
  glGetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof(words), words.data());

  const auto sum = [&](int k) { return static_cast<std::int32_t>(words.at(k)) / 16384.0; };
  const double near = sum(0) / std::min(count, kSampled);
  if (near < 0.002) return glm::mat4(1);
  const glm::dvec3 mean = glm::dvec3(sum(1), sum(2), sum(3)) / sum(0);
  const glm::dmat3 spread =
      glm::dmat3(sum(4), sum(7), sum(9), sum(7), sum(5), sum(8), sum(9), sum(8), sum(6)) / sum(0) -
      glm::outerProduct(mean, mean);
  const double trace = spread[0][0] + spread[1][1] + spread[2][2];
  if (!(trace > 1e-3)) return glm::mat4(1);
  const glm::dvec3 up = normal_of(spread);
  const double height = -glm::dot(up, mean);
  immersion_ = static_cast<float>(glm::smoothstep(0.002, 0.01, near) * glm::smoothstep(-0.3, -0.1, -std::abs(height)) *
                                  glm::smoothstep(-0.16, -0.08, -glm::dot(up, spread * up) / trace) *
                                  glm::smoothstep(-1.2, -0.8, -double{exposure.viewpoint.focus}));
  // The maps do not turn with the eye.
  const glm::dmat3 source(exposure.viewpoint.view);
  const glm::dvec3 right = glm::normalize(glm::cross(source * glm::dvec3(0.31, 0.95, 0.07), up));
  return glm::translate(glm::dmat4(1), {0, 0, height}) *
         glm::dmat4(glm::transpose(glm::dmat3(right, glm::cross(up, right), up)));
}

void DiscVolume::map_bodies(const BodyBuffers& bodies, const Exposure& exposure, const Shading& shading,
                            const glm::mat4& to_disc) {
  constexpr int kSide = 512;
  if (!splat_) splat_.emplace(Program({"bodies.glsl", "deposit.glsl", "ages.glsl", "splat_disc.comp"}));
  while (maps_.size() < 3) maps_.emplace_back(*passes_, glm::ivec2(kSide), GL_RGBA32F, false);
  const GroupTotals stars = bodies.totals(shading.shown_groups | (bodies.first_trait() > 0 ? 1U : 0U));
  double light = 1e-9;
  for (int tint = 0; tint < kTints; ++tint) light += stars.weight.at(tint) * shading.palette->tints.at(tint).a;
  const bool has_gas_dust = shading.gas_opacity > 0 && (shading.shown_groups & 1U) != 0;
  const GroupTotals gas = bodies.totals(1);
  const double dust = 1e-9 + (has_gas_dust ? std::reduce(gas.weight.begin(), gas.weight.end()) : stars.dust_weight);
  dust_ = shading.dust * (has_gas_dust ? 0.5F * static_cast<float>(dust) * shading.gas_opacity : 0.12F);

  splat_->set("to_disc", to_disc);
  splat_->set("has_gas_dust", has_gas_dust);
  for (int map = 0; map < 3; ++map) {
    const double count = map < 2 ? stars.count : has_gas_dust ? gas.count : stars.dust_count;
    splat_->set("map", map);
    maps_[map].deposit(*splat_, aim_at_bodies(*splat_, bodies, exposure, shading.shown_groups),
                       {1, kSide / (2 * kMapReach), std::max(1.0, count), map < 2 ? light : dust}, bodies.pool());
  }
  for (Pyramid& map : maps_) map.smooth_for(*splat_, 1);
  for (int map = 0; map < 3; ++map) bind_sampled(map, maps_[map].smoothed(1));
}

void DiscVolume::map_milky_way() {
  if (milky_way_[0].name() == 0) {
    const glm::ivec2 size(1024);
    for (int map = 0; map < 3; ++map) bind_written(map, milky_way_.at(map) = make_texture(size, GL_RGBA32F, 8));
    Program({"patterns.glsl", "map_milky_way.comp"}, volume_constants()).run(size);
    for (const Texture& map : milky_way_) {
      bind_sampled(0, map);
      glGenerateMipmap(GL_TEXTURE_2D);
    }
  }
  for (int map = 0; map < 3; ++map) bind_sampled(map, milky_way_.at(map));
}

void DiscVolume::trace(const Viewpoint& viewpoint, const glm::mat4& to_disc, const glm::mat4& to_clouds,
                       glm::ivec2 size, float gain) {
  const glm::ivec2 coarse = coarse_size_;
  if (!march_ || !finish_) {
    march_.emplace(Program({"rays.glsl", "patterns.glsl", "march_disc.comp"}, volume_constants()));
    finish_.emplace(Program({"rays.glsl", "patterns.glsl", "planck.glsl", "star_field.glsl", "finish_disc.comp"}));
  }
  aim_rays(*march_, viewpoint, coarse);
  march_->set("focal_length", viewpoint.focal_length(size) * static_cast<float>(coarse.y) / static_cast<float>(size.y));
  march_->set("eye", viewpoint.eye);
  march_->set("to_disc", to_disc);
  march_->set("to_clouds", to_clouds);
  march_->set("dust", dust_);
  march_->set("steps", is_draft_ ? 24 : 56);
  bind_written(0, coarse_light_);
  bind_written(1, optical_depths_);
  march_->run(coarse);

  aim_rays(*finish_, viewpoint, size);
  finish_->set("to_clouds", to_clouds);
  finish_->set("gain", gain);
  bind_sampled(0, coarse_light_);
  bind_sampled(1, optical_depths_);
  bind_written(0, light_);
  finish_->run(size);
}

void DiscVolume::draw(const BodyBuffers& bodies, const Exposure& exposure, const Shading& shading, glm::ivec2 size) {
  const Viewpoint& viewpoint = exposure.viewpoint;
  const unsigned groups = shading.shown_groups & kDiscGroups;
  const bool is_natural = shading.colouring == Colouring::tint && viewpoint.box.w == 0;
  immersion_ = 0;
  const bool may_be_inside =
      is_natural && shading.is_galaxy && viewpoint.focus < 1.2F && bodies.totals(groups).count >= 500;
  const glm::mat4 to_disc = may_be_inside ? find_disc(bodies, exposure, groups) : glm::mat4(1);
  shown_ = immersion_ > 0 || (is_natural && exposure.to_milky_way);
  if (!shown_) return;
  glActiveTexture(GL_TEXTURE1);  // making a texture binds it, and the palette must stay
  const glm::ivec2 coarse = coarse_size_for(size, is_draft_);
  if (size_ != size || coarse_size_ != coarse) {
    coarse_light_ = make_texture(coarse, GL_RGBA16F);
    optical_depths_ = make_texture(coarse, GL_RGBA16F);
    light_ = make_texture(size, GL_RGBA16F);
    size_ = size;
    coarse_size_ = coarse;
  }
  if (immersion_ > 0) {
    map_bodies(bodies, exposure, shading, to_disc);
    const glm::mat4 to_source =
        glm::scale(glm::mat4(1), glm::vec3(glm::length(viewpoint.view[0]))) * glm::inverse(viewpoint.view);
    return trace(viewpoint, to_disc, to_source, size, immersion_);
  }
  const glm::mat4 to_milky_way = exposure.to_milky_way.value_or(glm::mat4(1));
  map_milky_way();
  dust_ = shading.dust;
  trace(viewpoint, to_milky_way, to_milky_way, size, 1);
}

}  // namespace virial::render
