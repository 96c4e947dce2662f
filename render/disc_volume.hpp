#pragma once

#include <optional>

#include "render/exposure.hpp"
#include "render/pyramid.hpp"

namespace virial::render {

/// A galaxy's disc as a glowing, dusty volume, for an eye that is in it or for a Milky Way that has no bodies.
///
/// Too few bodies are near the eye to fill a volume. So they are summed face on, into maps of their light, their dust
/// and how high each lies, and rays are followed through the layers that those describe.
class DiscVolume {
 public:
  explicit DiscVolume(const Pyramid::Passes& passes) : passes_(&passes) {}

  void make_drafts(bool drafts) { is_draft_ = drafts; }
  /// Costs nothing unless the eye is near disc stars, or there is a Milky Way. The palette must be bound to unit 0.
  void draw(const BodyBuffers& bodies, const Exposure& exposure, const Shading& shading, glm::ivec2 size);

  [[nodiscard]] bool is_shown() const { return shown_; }
  /// The fraction of the bodies' glow that it stands for.
  [[nodiscard]] float immersion() const { return immersion_; }
  /// In the units of a pyramid of that glow; or else, for a Milky Way, already exposed.
  [[nodiscard]] const Texture& light() const { return light_; }
  /// Those of the dust, up to four distances. It covers the picture.
  [[nodiscard]] const Texture& optical_depths() const { return optical_depths_; }

 private:
  /// Returns the way to the plane of the disc round the eye, and sets the immersion.
  glm::mat4 find_disc(const BodyBuffers& bodies, const Exposure& exposure, unsigned groups);
  void map_bodies(const BodyBuffers& bodies, const Exposure& exposure, const Shading& shading,
                  const glm::mat4& to_disc);
  void map_milky_way();
  void trace(const Viewpoint& viewpoint, const glm::mat4& to_disc, const glm::mat4& to_clouds, glm::ivec2 size,
             float gain);

  const Pyramid::Passes* passes_;
  std::optional<Program> find_;
  std::optional<Program> splat_;
  std::optional<Program> march_;
  std::optional<Program> finish_;
  Buffer moments_;
  std::vector<Pyramid> maps_;
  std::array<Texture, 3> milky_way_;
  glm::ivec2 size_{0};
  glm::ivec2 coarse_size_{0};
  Texture coarse_light_;
  Texture optical_depths_;
  Texture light_;
  float dust_ = 0;  // the optical depth of a unit of its map
  float immersion_ = 0;
  bool shown_ = false;
  bool is_draft_ = false;
};

}  // namespace virial::render
