#include "render/rock_surface.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

#include "render/aim.hpp"

namespace virial::render {
namespace {

constexpr std::size_t kCellWords = 8;  // this and the next are as in the shaders
constexpr std::size_t kVapourWords = 8;
constexpr int kMostShadowSide = 1536;

/// The surface and the vapour's first level have at most about 1080p's pixels, and a quarter of those.
float least_coarseness(glm::ivec2 size) {
  return std::max(1.0F, std::sqrt(static_cast<float>(size.x) * static_cast<float>(size.y) / 2.1e6F));
}

glm::ivec2 texels_of(glm::ivec2 size, float coarseness) { return glm::ceil(glm::vec2(size) / coarseness); }
glm::ivec2 vapour_size(glm::ivec2 size, int level) {
  return (texels_of(size, least_coarseness(size)) >> (level + 1)) + 1;
}
std::size_t area_of(glm::ivec2 size) { return static_cast<std::size_t>(size.x) * size.y; }

void clear(GLuint unit, const Buffer& buffer, std::size_t words) {
  bind_storage(unit, buffer);
  glClearBufferSubData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, 0, static_cast<GLsizeiptr>(sizeof(GLuint) * words),
                       GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
}

std::size_t first_vapour_word(glm::ivec2 size, int level) {
  return level == 0 ? 0 : first_vapour_word(size, level - 1) + kVapourWords * area_of(vapour_size(size, level - 1));
}

Program over_bodies(const char* file) {
  return Program({"bodies.glsl", "planck.glsl", "bending.glsl", "ring_cells.glsl", "close_up.glsl", "patterns.glsl",
                  "rock.glsl", "rock_bodies.glsl", "vapour.glsl", file},
                 Backdrop::constants());
}

}  // namespace

RockSurface::RockSurface()
    : cull_(over_bodies("rock_cull.comp")),
      find_depths_(over_bodies("rock_depths.comp")),
      splat_(over_bodies("rock_splat.comp")) {}

void RockSurface::fit(glm::ivec2 size) {
  if (size_ == size) return;
  size_ = {0, 0};
  const glm::ivec2 most = texels_of(size, least_coarseness(size));
  cells_ = make_buffer(sizeof(GLuint) * kCellWords * area_of(most), GL_DYNAMIC_COPY);
  tiles_ = make_buffer(sizeof(GLuint) * area_of(most), GL_DYNAMIC_COPY);
  shadows_ = make_buffer(sizeof(GLuint) * kMostShadowSide * kMostShadowSide, GL_DYNAMIC_COPY);
  vapour_ = make_buffer(sizeof(GLuint) * first_vapour_word(size, kVapourLevels), GL_DYNAMIC_COPY);
  glActiveTexture(GL_TEXTURE1);
  depths_ = {make_texture(most, GL_R32F), make_texture(most, GL_R32F)};
  lit_ = make_texture(most, GL_RGBA16F);
  heat_ = make_texture(most, GL_RGBA16F);
  veils_.clear();
  for (int level = 0; level < kVapourLevels; ++level)
    veils_.push_back(
        {make_texture(vapour_size(size, level), GL_RGBA16F), make_texture(vapour_size(size, level), GL_RGBA16F)});
  size_ = size;
}

void RockSurface::inform(const Program& program, const Viewpoint& viewpoint, const Rock& rock) const {
  aim_rays(program, viewpoint, size_);
  program.set("centre", glm::vec2(size_) / (2 * coarseness_));
  program.set("focal_length", viewpoint.focal_length(size_) / coarseness_);
  program.set("used", used_);
  program.set("spacing", rock.spacing);
  program.set("colouring", static_cast<int>(rock.colouring));
  program.set("cut", rock.cut);
  program.set("to_sun", glm::vec4(rock.sun_axes[2], 0));
  program.set("to_shadows", to_shadows_);
  program.set("shadow_side", shadow_side_);
}

void RockSurface::gather(const BodyBuffers& bodies, const Exposure& exposure, const Rock& rock, const Shading& shading,
                         const Backdrop& backdrop, glm::ivec2 size) {
  fit(size);
  const Viewpoint& viewpoint = exposure.viewpoint;
  const float distance = glm::length(rock.target);
  const float texels_in_spacing = gl_is_software() ? 3 : 6;
  const float spacing_in_pixels = rock.spacing * viewpoint.focal_length(size) / distance;
  coarseness_ = std::max(least_coarseness(size), spacing_in_pixels / texels_in_spacing);
  used_ = texels_of(size, coarseness_);
  // Texels of the shadows keep their size while they can, so that the edges do not crawl as the camera moves.
  const float reach = std::max(distance, 2.0F);
  const float texel = std::max(0.6F * rock.spacing, 2 * reach / kMostShadowSide);
  shadow_side_ = std::min(kMostShadowSide, 2 * static_cast<int>(reach / texel + 1));
  to_shadows_ = glm::translate(glm::mat4(1), glm::vec3(shadow_side_ / 2, shadow_side_ / 2, 1e4F)) *
                glm::translate(glm::mat4(glm::transpose(rock.sun_axes) / texel), -rock.target);

  clear(0, cells_, kCellWords * area_of(used_));
  clear(4, shadows_, area_of(glm::ivec2(shadow_side_)));
  clear(5, vapour_, first_vapour_word(size, kVapourLevels));
  splat_.set("vapour_base", texels_of(size, least_coarseness(size)));
  splat_.set("to_vapour", coarseness_ / least_coarseness(size) / 2);
  splat_.set("opacity", shading.dust);
  splat_.set("bloom", shading.bloom);
  for (const Program* program : {&splat_, &light_, &blend_}) program->set("gain", std::exp2(shading.stops));
  for (const Program* program : {&cull_, &find_depths_, &splat_}) {
    inform(*program, viewpoint, rock);
    backdrop.inform(*program, exposure.close_up, viewpoint);
  }
  cull(bodies, exposure, spacing_in_pixels / coarseness_);
  for (const Program* program : {&find_depths_, &splat_})
    program->run({aim_at_bodies(*program, bodies, exposure, ~0U), 1});
  smooth_and_light(viewpoint, rock);
  blur_vapour();
  blend_.set("colouring", static_cast<int>(rock.colouring));
}

void RockSurface::cull(const BodyBuffers& bodies, const Exposure& exposure, float spacing_in_texels) {
  if (most_listed_ < bodies.count()) {
    listed_ = make_buffer(sizeof(GLuint) * (bodies.count() + 1), GL_DYNAMIC_COPY);
    most_listed_ = bodies.count();
  }
  const float side = std::max(1.0F, 1.2F * spacing_in_texels);
  clear(6, listed_, 1);
  clear(7, tiles_, area_of(texels_of(used_, side)));
  cull_.set("tile_side", side);
  cull_.set("tile_counts", texels_of(used_, side));
  for (const bool lists : {false, true}) {
    cull_.set("lists", lists);
    cull_.run({aim_at_bodies(cull_, bodies, exposure, 1), 1});
  }
}

void RockSurface::smooth_and_light(const Viewpoint& viewpoint, const Rock& rock) const {
  inform(smooth_, viewpoint, rock);
  for (int pass = 0; pass < 4; ++pass) {
    smooth_.set("pass", pass);
    bind_sampled(1, depths_.at(1 - pass % 2));
    bind_written(0, depths_.at(pass % 2));
    smooth_.run(used_);
  }
  inform(light_, viewpoint, rock);
  bind_sampled(1, depths_[1]);
  bind_written(0, lit_);
  bind_written(1, heat_);
  light_.run(used_ + 3);
}

void RockSurface::blur_vapour() const {
  blur_vapour_.set("vapour_base", texels_of(size_, least_coarseness(size_)));
  for (int level = kVapourLevels; level-- > 0;) {
    blur_vapour_.set("level", level);
    for (GLuint side = 0; side < 2; ++side) {
      bind_sampled(1 + side, veils_[level + 1 < kVapourLevels ? level + 1 : 0].at(side));
      bind_written(side, veils_[level].at(side));
    }
    blur_vapour_.run(vapour_size(size_, level));
  }
}

void RockSurface::draw_over(const Texture& light) const {
  bind_sampled(1, lit_);
  bind_sampled(2, heat_);
  bind_sampled(3, veils_[0][0]);
  bind_sampled(4, veils_[0][1]);
  bind_written(0, light, GL_READ_WRITE);
  blend_.set("coarseness", glm::vec2(coarseness_, 2 * least_coarseness(size_)));
  blend_.run(size_);
  check_gl("draw the rock");
}

}  // namespace virial::render
