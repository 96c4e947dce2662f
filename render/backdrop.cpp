#include "render/backdrop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>
#include <numeric>

#include "render/aim.hpp"

namespace virial::render {
namespace {

/// From one eye of a pair.
glm::vec3 from_eye(const glm::vec3& point, const Viewpoint& viewpoint) {
  return point -
         viewpoint.eye * (viewpoint.fisheye ? glm::cross(glm::normalize(point), {0, 1, 0}) : glm::vec3(1, 0, 0));
}

/// To its radii, in axes that are turned back by `angle`.
glm::mat4 to_axes_of(const World& world, const glm::vec3& centre, float angle, float polar_stretch) {
  const glm::mat4 scaled = glm::scale(glm::mat4(1), glm::vec3(1, 1, polar_stretch) / world.radius);
  return glm::translate(glm::rotate(scaled, angle, {0, 0, 1}) * glm::mat4(glm::transpose(world.axes)), -centre);
}

/// The lowest and highest pixel that a ball can reach.
std::pair<glm::ivec2, glm::ivec2> bounds_of(const glm::vec3& centre, float radius, const Viewpoint& viewpoint,
                                            glm::ivec2 size) {
  glm::vec2 low(size);
  glm::vec2 high(0);
  for (int corner = 0; corner < 8; ++corner) {
    const std::optional<glm::vec3> seen = viewpoint.project(
        centre + radius * glm::vec3(2 * (corner & 1) - 1, (corner & 2) - 1, (corner & 4) / 2 - 1), size);
    if (!seen || (viewpoint.fisheye && radius > 0.1F * seen->z)) return {{0, 0}, size};
    low = glm::min(low, glm::vec2(*seen) - 3.0F);
    high = glm::max(high, glm::vec2(*seen) + 3.0F);
  }
  return {glm::clamp(low, {0, 0}, glm::vec2(size)), glm::clamp(high, {0, 0}, glm::vec2(size))};
}

}  // namespace

std::string Backdrop::constants() { return fmt::format("const float ring_reach = {};\n", kRingReach); }

void Backdrop::measure_ring(const CloseUp& close_up, const std::function<void(const Program&)>& visit_bodies) {
  if (nothing_.name() == 0) {
    nothing_ = make_texture({1, 1}, GL_RGBA32F);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_FLOAT, std::array<float, 4>().data());
  }
  const auto host =
      std::ranges::find_if(close_up.worlds, [](const World& world) { return world.surface != Surface::star; });
  ringed_.reset();
  if (host == close_up.worlds.end() || close_up.grains < 200) return;
  ringed_ = host - close_up.worlds.begin();
  if (!count_ring_ || !finish_ring_) {
    count_ring_.emplace(Program({"bodies.glsl", "ring_cells.glsl", "count_ring.comp"}, constants()));
    finish_ring_.emplace(Program({"finish_ring.comp"}, constants()));
  }
  const double root = std::sqrt(close_up.grains);
  const glm::ivec2 cells(std::clamp(root / 5, 8.0, 512.0), std::clamp(root / 2, 32.0, 1024.0));
  if (std::exchange(ring_cells_, cells) != cells) {
    ring_counts_ = make_buffer(sizeof(GLuint) * cells.x * cells.y, GL_DYNAMIC_COPY);
    ring_ = make_texture(cells, GL_RGBA16F);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
  }
  bind_storage(0, ring_counts_);
  glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  count_ring_->set("to_ring", to_axes_of(*host, host->centre, host->turned, 1));
  count_ring_->set("cells", cells);
  visit_bodies(*count_ring_);
  bind_written(0, ring_);
  finish_ring_->set("cells", cells);
  finish_ring_->run({1, 1});
}

void Backdrop::inform(const Program& splat, const CloseUp& close_up, const Viewpoint& viewpoint) const {
  const std::size_t count = std::min<std::size_t>(close_up.worlds.size(), 4);
  splat.set("ball_count", static_cast<int>(count));
  for (std::size_t i = 0; i < count; ++i) {
    const World& world = close_up.worlds[i];
    const glm::vec3 centre = from_eye(world.centre, viewpoint);
    const glm::mat4 to_ball = to_axes_of(world, centre, 0, 1 / (1 - world.flattening));
    splat.set(fmt::format("to_balls[{}]", i).c_str(), to_ball);
    splat.set(fmt::format("suns[{}]", i).c_str(),
              world.surface == Surface::star ? glm::vec4(0) : glm::normalize(to_ball * glm::vec4(world.to_sun, 0)));
    if (i == ringed_) splat.set("to_ring", to_axes_of(world, centre, world.turned, 1));
  }
  bind_sampled(2, ringed_ ? ring_ : nothing_);
  const bool has_hole = !close_up.holes.empty();
  splat.set("hole",
            has_hole ? glm::vec4(from_eye(close_up.holes[0].centre, viewpoint), close_up.holes[0].gravitational_radius)
                     : glm::vec4(0));
  splat.set("per_light", close_up.per_light);
}

const Texture& Backdrop::milky_way() {
  if (milky_way_.name() != 0) return milky_way_;
  const glm::ivec2 size(2048, 1024);
  milky_way_ = make_texture(size, GL_RGBA16F);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
  bind_written(0, milky_way_);
  Program({"patterns.glsl", "milky_way.comp"}).run(size);
  return milky_way_;
}

void Backdrop::draw_sky(const CloseUp& close_up, const Viewpoint& viewpoint) {
  if (!sky_)
    sky_.emplace(Program({"rays.glsl", "patterns.glsl", "planck.glsl", "bending.glsl", "star_field.glsl", "sky.comp"}));
  const Program& sky = *sky_;
  aim_rays(sky, viewpoint, size_);
  const std::size_t count = std::min<std::size_t>(close_up.holes.size(), 2);
  const std::vector<BlackHole>& holes = close_up.holes;
  for (std::size_t i = 0; i < count; ++i)
    sky.set(fmt::format("holes[{}]", i).c_str(),
            glm::vec4(from_eye(holes[i].centre, viewpoint), holes[i].gravitational_radius));
  sky.set("hole_count", static_cast<int>(count));
  sky.set("to_source", glm::mat4(close_up.to_source));
  sky.set("has_stars", close_up.sky == "stars");
  sky.set("brightness", close_up.sky.empty() ? 0.0F : 1.0F);
  sky.run(size_);
}

void Backdrop::draw_world(const World& world, const Viewpoint& viewpoint, bool has_own_ring,
                          std::span<const BlackHole> holes) {
  const bool has_rings = has_own_ring || world.has_saturns_rings;
  const bool is_lensed = !holes.empty() && glm::length(holes[0].centre) < glm::length(world.centre);
  const std::tuple kind(world.surface, has_rings, is_lensed);
  if (!worlds_.contains(kind)) {
    worlds_.emplace(
        kind, Program({"rays.glsl", "patterns.glsl", "bending.glsl", "surfaces.glsl", "world.comp"},
                      constants() + fmt::format("const int surface = {};\nconst bool has_rings = {}, is_lensed = {};\n",
                                                static_cast<int>(world.surface), has_rings, is_lensed)));
  }
  const Program& program = worlds_.at(kind);
  bind_sampled(0, world.surface == Surface::mapped  ? maps_.of_file(world.map)
                  : world.surface == Surface::earth ? maps_.earth()
                                                    : nothing_);
  bind_sampled(1, has_own_ring ? ring_ : nothing_);
  aim_rays(program, viewpoint, size_);
  const glm::mat3 to_world = glm::transpose(world.axes);
  const glm::vec3 centre = from_eye(world.centre, viewpoint) / world.radius;
  program.set("to_world", glm::mat4(to_world));
  program.set("middle", glm::vec4(glm::normalize(centre), glm::length(centre)));
  program.set("sun", glm::vec4(to_world * world.to_sun, world.sun_radius));
  for (std::size_t i = 0; i < world.casters.size(); ++i)
    program.set(fmt::format("casters[{}]", i).c_str(),
                glm::vec4(to_world * glm::vec3(world.casters.at(i)), world.casters.at(i).w));
  program.set("polar_stretch", 1 / (1 - world.flattening));
  program.set("turned", world.turned);
  program.set("has_saturns_rings", world.has_saturns_rings);
  program.set("air", world.air);
  program.set("colour", glm::vec4(world.colour, world.contrast));
  program.set("pattern", glm::vec4(world.seed % 61, world.seed % 67, world.seed % 71, 0) + 0.37F);

  if (is_lensed)
    program.set("hole", glm::vec4(from_eye(holes[0].centre, viewpoint), holes[0].gravitational_radius) / world.radius);

  const auto [low, high] =
      is_lensed
          ? std::pair(glm::ivec2(0), size_)
          : bounds_of(world.centre, world.radius * (has_rings || world.surface == Surface::star ? kRingReach : 1.1F),
                      viewpoint, size_);
  if (low.x >= high.x || low.y >= high.y) return;
  program.set("first_pixel", glm::ivec2(low.x, size_.y - high.y));
  program.run(high - low);
}

const Texture& Backdrop::draw(const CloseUp& close_up, const Viewpoint& viewpoint, glm::ivec2 size) {
  if (std::exchange(size_, size) != size) {
    light_ = make_texture(size, GL_RGBA16F);
    framebuffer_ = make_framebuffer(light_);
  }
  // What can fail comes before the state is changed.
  for (const World& world : close_up.worlds) {
    if (world.surface == Surface::mapped) maps_.of_file(world.map);
  }
  if (!close_up.sky.empty() && close_up.sky != "stars") maps_.of_file(close_up.sky);

  bind_sampled(0, close_up.sky.empty()      ? nothing_
                  : close_up.sky == "stars" ? milky_way()
                                            : maps_.of_file(close_up.sky));
  bind_written(0, light_, GL_READ_WRITE);
  if (!close_up.sky.empty() || !close_up.holes.empty()) {
    draw_sky(close_up, viewpoint);
  } else {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer_.name());
    glClearBufferfv(GL_COLOR, 0, std::array<float, 4>().data());
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  }

  std::vector<std::size_t> order(close_up.worlds.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t i) { return glm::length(close_up.worlds[i].centre); });
  for (const std::size_t i : order) draw_world(close_up.worlds[i], viewpoint, i == ringed_, close_up.holes);
  check_gl("draw the worlds");
  return light_;
}

}  // namespace virial::render
