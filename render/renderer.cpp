#include "render/renderer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "render/aim.hpp"

namespace virial::render {

Renderer::Renderer()
    : palette_(make_texture({kTints, 4}, GL_RGBA32F)),
      metered_stops_(make_buffer(sizeof(glm::vec4), GL_DYNAMIC_COPY, std::array<float, 4>().data())) {}

void Renderer::forget_scene() {
  backdrop_ = Backdrop();
  rock_.reset();
  volume_ = DiscVolume(passes_);
  dust_.reset();
  dust_column_ = Texture();
  has_gas_dust_ = false;
  crowding_ = Buffer();
  grid_side_ = 0;
}

void Renderer::begin(glm::ivec2 size, const Shading& shading, int supersampling) {
  size *= supersampling;
  if (!light_ || light_->size() != size) {
    light_.reset();
    dust_.reset();
    // Half floats save a GPU memory, but cost a CPU time.
    light_.emplace(passes_, size, gl_is_software() && size.x * size.y < 1 << 22 ? GL_RGBA32F : GL_RGBA16F, true);
  }
  bind_sampled(0, palette_);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, kTints, 4, GL_RGBA, GL_FLOAT, shading.palette);
  shading_ = shading;
  supersampling_ = supersampling;
  exposed_ = false;
}

const Program& Renderer::splat_pass() {
  const std::string constants =

      fmt::format("const bool has_gas_dust = {}, is_close_up = {}, is_telescope = {}, is_immersed = {}, is_box = {};\n",
                  has_gas_dust_, last_.close_up.affects_bodies(), shading_.has_spikes, volume_.immersion() > 0,
                  last_.viewpoint.box.w > 0);
  if (variants_.contains(constants)) return variants_.at(constants);
  Program program({"bodies.glsl", "deposit.glsl", "gas.glsl", "stars.glsl", "ages.glsl", "new_stars.glsl",
                   "planck.glsl", "bending.glsl", "ring_cells.glsl", "close_up.glsl", "voids.glsl", "splat_light.comp"},
                  constants + Backdrop::constants());
  return variants_.emplace(constants, std::move(program)).first->second;
}

const Program& Renderer::tone_pass() {
  const bool measures = shading_.colouring > Colouring::origin;
  const std::string constants =
      fmt::format("const bool measures = {}, has_gas_dust = {}, has_backdrop = {}, has_volume = {};\n", measures,
                  has_gas_dust_ && !measures, !last_.close_up.is_empty(), volume_.is_shown());
  if (variants_.contains(constants)) return variants_.at(constants);
  Program program(
      {"detail.glsl", "curves.glsl", "gas.glsl", measures ? "develop_measure.glsl" : "develop_light.glsl", "tone.comp"},
      constants);
  return variants_.emplace(constants, std::move(program)).first->second;
}

void Renderer::fit_dust(int coarseness) {
  const glm::ivec2 size = (light_->size() + coarseness - 1) / coarseness;
  if (!dust_ || dust_->size() != size) {
    dust_.emplace(passes_, size, GL_RGBA32F, false);  // depths need the digits
    dust_column_ = make_texture(dust_->padded(), GL_RGBA32F);
  }
  dust_scale_ = glm::vec2(size) / glm::vec2(light_->size()) / glm::vec2(dust_->padded());
}

double Renderer::deposit_gas(Pyramid& pyramid, const BodyBuffers& bodies, const Exposure& exposure, Deposit deposit) {
  const GroupTotals gas = bodies.totals(1);
  deposit.focus = exposure.viewpoint.focus;
  deposit.focal_length = exposure.viewpoint.focal_length(pyramid.size());
  deposit.bodies = std::max(1.0, gas.count);
  deposit.amount = std::max(1e-9, std::reduce(gas.weight.begin(), gas.weight.end()));
  deposit.has_own_widths = true;
  splat_gas_.set("for_dust", shading_.colouring == Colouring::tint);
  pyramid.deposit(splat_gas_, aim_at_bodies(splat_gas_, bodies, exposure, 1), deposit, bodies.pool());
  return deposit.amount;
}

void Renderer::gather_gas_dust(const BodyBuffers& bodies, const Exposure& exposure) {
  fit_dust(light_->size().x * light_->size().y > 1 << 22 ? 2 : 1);
  const double weight = deposit_gas(*dust_, bodies, exposure, {});
  dust_->smooth_for(finish_gas_, 1);
  bind_written(0, dust_column_);
  finish_gas_.set("opacity", static_cast<float>(weight) * shading_.gas_opacity * shading_.dust);
  finish_gas_.run(dust_->padded());
}

void Renderer::gather_dust(const BodyBuffers& bodies, const Exposure& exposure, const GroupTotals& totals) {
  constexpr float kSurroundings = 0.09F;  // of the unit radius
  // Among few bodies, a finer level would keep none of its detail.
  const int coarseness = totals.dust_count < 0.02 * light_->size().x * light_->size().y ? 4 : 2;
  fit_dust(coarseness);
  const Viewpoint& viewpoint = exposure.viewpoint;
  const float focal_length = viewpoint.focal_length(light_->size()) / static_cast<float>(coarseness);
  dust_->deposit(splat_dust_, aim_at_bodies(splat_dust_, bodies, exposure, shading_.shown_groups),
                 {viewpoint.focus, focal_length, totals.dust_count, totals.dust_weight}, bodies.pool());
  dust_->smooth_for(finish_dust_, 1);

  const float level = std::clamp(std::log2(kSurroundings * focal_length / viewpoint.focus), 1.0F,
                                 static_cast<float>(dust_->levels()) - 1.001F);
  bind_sampled(3, dust_->smoothed(static_cast<int>(level)));
  bind_sampled(4, dust_->smoothed(static_cast<int>(level) + 1));
  bind_written(0, dust_column_);
  finish_dust_.set("wider_share", level - std::floor(level));
  finish_dust_.set("opacity", 0.5F * shading_.dust);
  finish_dust_.run(dust_->padded());
}

void Renderer::count_voids(const BodyBuffers& bodies, const Exposure& exposure, double count) {
  const int side = 2 * std::clamp(static_cast<int>(std::lround(std::cbrt(count) / 4)), 1, 128);
  const std::size_t bytes = sizeof(GLuint) * side * side * side;
  if (!count_voids_) count_voids_.emplace(Program({"bodies.glsl", "voids.glsl", "count_voids.comp"}));
  if (grid_side_ != side) crowding_ = make_buffer(bytes, GL_DYNAMIC_COPY);
  grid_side_ = side;
  bind_storage(4, crowding_);
  glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  count_voids_->set("grid_side", side);
  count_voids_->run({aim_at_bodies(*count_voids_, bodies, exposure, shading_.shown_groups), 1});
  pool_words(crowding_, bytes, bodies.pool());
}

void Renderer::expose(const BodyBuffers& bodies, const Exposure& exposure) {
  last_ = exposure;
  if (!bodies.has_velocities()) last_.close_up.per_light = 0;
  if (bodies.pool().whole_count > 0) last_.close_up.grains = 0;  // each process would count its own
  if (!last_.close_up.is_empty())
    backdrop_.measure_ring(last_.close_up, [&](const Program& count) {
      count.run({aim_at_bodies(count, bodies, exposure, shading_.shown_groups), 1});
    });
  const bool accumulate = std::exchange(exposed_, true);
  bind_sampled(0, palette_);
  if (last_.close_up.rock)
    (rock_ ? *rock_ : rock_.emplace()).gather(bodies, last_, *last_.close_up.rock, shading_, backdrop_, light_->size());
  bind_sampled(0, palette_);
  if (!accumulate) volume_.draw(bodies, exposure, shading_, light_->size());
  if (shading_.colouring >= Colouring::gas_density) {
    deposit_gas(*light_, bodies, exposure, {.exposure = exposure.share, .accumulate = accumulate});
    return;
  }
  const bool shows_new_stars = bodies.first_trait() > 0 && (shading_.shown_groups >> kNewStarGroup & 1U) != 0;
  const GroupTotals totals = bodies.totals(shading_.shown_groups | (shows_new_stars ? 1U : 0U));
  const bool by_tint = shading_.colouring == Colouring::tint;
  const bool has_painted_dust = by_tint && shading_.dust > 0 && totals.dust_count > 0;
  has_gas_dust_ = by_tint && shading_.gas_opacity > 0 && (shading_.shown_groups & 1U) != 0;
  if (exposure.viewpoint.box.w > 0 && !accumulate) count_voids(bodies, exposure, totals.count);
  if (has_painted_dust) gather_dust(bodies, exposure, totals);
  if (has_gas_dust_) gather_gas_dust(bodies, exposure);
  if (has_painted_dust || has_gas_dust_) bind_sampled(1, dust_column_);
  double amount = 0;
  for (int tint = 0; tint < kTints; ++tint)
    amount += totals.weight.at(tint) * (by_tint ? shading_.palette->tints.at(tint).a : 1);

  const Viewpoint& viewpoint = exposure.viewpoint;
  const glm::ivec2 size = light_->size();
  const auto side = static_cast<float>(std::min(size.x, size.y));
  const float unit_disc_pixels =
      std::numbers::pi_v<float> * std::pow(viewpoint.focal_length(size) / viewpoint.focus, 2.0F);
  constexpr float kFaintestStar = 2.5e-7F;  // its light, over that of a square picture filled at brightness 1
  const Program& splat = splat_pass();
  if (last_.close_up.affects_bodies()) backdrop_.inform(splat, last_.close_up, viewpoint);
  if (volume_.immersion() > 0) bind_sampled(3, volume_.optical_depths());
  splat.set("grid_side", grid_side_);
  splat.set("immersion", volume_.immersion());
  splat.set("colouring", static_cast<int>(shading_.colouring));
  splat.set("has_painted_dust", has_painted_dust);
  splat.set("evenness", has_gas_dust_ ? 0.3F : shading_.evenness);  // gas draws the detail then

  splat.set("dust_scale", dust_scale_);
  splat.set("share_per_weight", static_cast<float>(1 / std::max(1e-9, amount)));
  splat.set("nebula_radius",
            1.5F * viewpoint.focal_length(size) / viewpoint.focus / std::cbrt(static_cast<float>(totals.count) + 1));
  splat.set("star_width", std::max(0.68F, 6e-4F * side));
  splat.set("star_counts_per_sparkle", Pyramid::kCountsPerStarLight * unit_disc_pixels);
  splat.set("faintest_star", kFaintestStar * side * side / unit_disc_pixels);
  bind_sampled(0, palette_);
  light_->deposit(splat, aim_at_bodies(splat, bodies, exposure, shading_.shown_groups),
                  {viewpoint.focus, viewpoint.focal_length(size), std::max(1.0, totals.count), std::max(1e-9, amount),
                   exposure.share, accumulate},
                  bodies.pool());
}

void Renderer::develop(const Picture& picture, float adaptation, const Renderer* leader) {
  const bool measures = shading_.colouring > Colouring::origin;
  const Program& tone = tone_pass();
  const Texture* backdrop =
      last_.close_up.is_empty() ? nullptr : &backdrop_.draw(last_.close_up, last_.viewpoint, light_->size());
  if (backdrop != nullptr && last_.close_up.rock && rock_) rock_->draw_over(*backdrop);
  light_->smooth_for(tone, measures ? 1 : 1 - 0.14F * shading_.bloom - (shading_.has_spikes ? 0.05F : 0));

  bind_storage(3, metered_stops_);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, (leader != nullptr ? leader : this)->metered_stops_.name());
  bind_sampled(5, light_->smoothed(std::max(1, light_->levels() - 3)));
  meter_.set("extent", glm::vec2(light_->size()) / glm::vec2(light_->padded()));
  if (volume_.is_shown()) bind_sampled(7, volume_.light());
  meter_.set("is_immersed", volume_.immersion() > 0);
  meter_.set("adaptation", adaptation);
  meter_.set("measures", measures);
  if (leader == nullptr) meter_.run({1, 1});

  const PictureFormat& format = picture.format();
  bind_sampled(3, light_->stars());
  bind_sampled(4, palette_);
  if (backdrop != nullptr) bind_sampled(6, *backdrop);
  if (has_gas_dust_ && !measures) bind_sampled(5, dust_column_);

  tone.set("dust_scale", dust_scale_);
  tone.set("volume_gain", volume_.immersion() > 0 ? 0.0F : std::exp2(shading_.stops));
  bind_written(0, picture.texture());
  tone.set("pixels_in_coarsest", std::exp2(2.0F * static_cast<float>(light_->levels() - 1)));
  tone.set("size", format.size);
  tone.set("supersampling", supersampling_);
  tone.set("by_density", shading_.colouring == Colouring::density || shading_.colouring == Colouring::gas_density);
  tone.set("filmic", shading_.filmic);
  tone.set("metered", shading_.metered);
  tone.set("stops", shading_.stops);
  tone.set("density_decades", shading_.density_decades);
  tone.set("dither", format.deep ? 0.0F : 1.0F / 255);
  tone.set("transparent", format.transparent);
  tone.set("fisheye", last_.viewpoint.fisheye);
  tone.run(format.size);
  check_gl("draw the bodies");
}

std::optional<std::uint32_t> Renderer::pick(const BodyBuffers& bodies, const Viewpoint& viewpoint,
                                            unsigned shown_groups, glm::ivec2 size, glm::vec2 point, float reach) {
  constexpr std::uint32_t kNone = ~0U;
  std::array<std::uint32_t, 2> nearest{kNone, kNone};
  const Buffer result = make_buffer(sizeof(nearest), GL_DYNAMIC_READ, nearest.data());
  bind_storage(0, result);
  const std::size_t invocations = aim_at_bodies(pick_, bodies, {viewpoint}, shown_groups);
  pick_.set("centre", 0.5F * glm::vec2(size));
  pick_.set("focal_length", viewpoint.focal_length(size));
  pick_.set("pointer", glm::vec2(point.x, static_cast<float>(size.y) - point.y));
  pick_.set("reach", reach);
  for (const bool second_run : {false, true}) {
    pick_.set("second_run", second_run);
    pick_.run({invocations, 1});
  }
  glBindBuffer(GL_COPY_READ_BUFFER, result.name());
  glGetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof(nearest), nearest.data());
  return nearest[1] != kNone ? std::optional(nearest[1]) : std::nullopt;
}

}  // namespace virial::render
