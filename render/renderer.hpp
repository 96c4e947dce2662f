#pragma once

#include <optional>

#include "render/backdrop.hpp"
#include "render/body_buffers.hpp"
#include "render/disc_volume.hpp"
#include "render/picture.hpp"
#include "render/pyramid.hpp"
#include "render/rock_surface.hpp"

namespace virial::render {

/// Draws bodies as additive light in high dynamic range, off screen and in compute shaders alone.
/// A picture is begin(), any number of expose(), and develop(). Equal input gives equal pixels.
class Renderer {
 public:
  static constexpr int kMostSupersampledSide = 16384;

  Renderer();

  /// A draft follows far fewer rays through a disc, so that a CPU can draw it in motion.
  void make_drafts(bool drafts) { volume_.make_drafts(drafts); }
  /// Frees what only some scenes need: maps, dust, the surface of rock, a disc's volume and a box's voids.
  void forget_scene();
  void begin(glm::ivec2 size, const Shading& shading, int supersampling = 1);
  void expose(const BodyBuffers& bodies, const Exposure& exposure);
  /// `adaptation` is how far the automatic exposure moves toward this picture's, from 0 to 1. With a `leader`, the
  /// exposure is that one's.
  void develop(const Picture& picture, float adaptation = 1, const Renderer* leader = nullptr);

  /// The shown body nearest to a point given in pixels from the upper left, if there is one within `reach`.
  std::optional<std::uint32_t> pick(const BodyBuffers& bodies, const Viewpoint& viewpoint, unsigned shown_groups,
                                    glm::ivec2 size, glm::vec2 point, float reach);

 private:
  /// These are compiled for what the picture has, as llvmpipe runs a branch even where no lane takes it.
  const Program& splat_pass();
  const Program& tone_pass();
  void gather_dust(const BodyBuffers& bodies, const Exposure& exposure, const GroupTotals& totals);
  void gather_gas_dust(const BodyBuffers& bodies, const Exposure& exposure);
  void count_voids(const BodyBuffers& bodies, const Exposure& exposure, double count);
  void fit_dust(int coarseness);
  /// Returns its weight.
  double deposit_gas(Pyramid& pyramid, const BodyBuffers& bodies, const Exposure& exposure, Deposit deposit);

  Pyramid::Passes passes_;
  Program splat_dust_{"bodies.glsl", "deposit.glsl", "splat_dust.comp"};
  Program finish_dust_{"detail.glsl", "finish_dust.comp"};
  Program splat_gas_{"bodies.glsl", "deposit.glsl", "gas.glsl", "splat_gas.comp"};
  Program finish_gas_{"detail.glsl", "finish_gas.comp"};
  Program meter_{"meter.comp"};
  std::map<std::string, Program> variants_;  // by their constants
  Program pick_{"bodies.glsl", "pick.comp"};
  std::optional<Program> count_voids_;
  Buffer crowding_;
  int grid_side_ = 0;
  Texture palette_;
  Buffer metered_stops_;
  std::optional<Pyramid> light_;
  std::optional<Pyramid> dust_;
  Texture dust_column_;
  glm::vec2 dust_scale_{};  // from the light's texels to that texture
  bool has_gas_dust_ = false;

  Shading shading_;
  int supersampling_ = 1;
  bool exposed_ = false;
  Exposure last_;
  Backdrop backdrop_;
  std::optional<RockSurface> rock_;
  DiscVolume volume_{passes_};
};

}  // namespace virial::render
