#pragma once

#include <memory>

#include "app/view/markers.hpp"
#include "app/view/overlays.hpp"
#include "render/renderer.hpp"

namespace virial::app {

struct ColouredPoint {
  glm::vec3 position;  ///< in the source's coordinates
  glm::u8vec4 colour;  ///< sRGB
};

/// One run's bodies as they are shown. The window and films share it.
class SceneView {
 public:
  /// Makes buffers for new bodies, or a new device. Nothing may be writing to the old ones.
  void set_bodies(std::shared_ptr<const Appearance> appearance, const render::VertexWriter& writer,
                  bool with_velocities);
  /// Takes back the lent buffer, which now holds `instant`. The comparison run's too, if the instant has one.
  void arrive(Instant instant);
  /// Bodies are drawn where their velocities take them in this much of a step, which fills in between steps.
  void set_lead(double step, const Gravity& gravity) {
    lead_ = step * gravity.expansion(instant_.time, instant_.time).drift();
    time_ahead_ = gravity.expands() ? gravity.time_after(instant_.time, step) - instant_.time : step;
  }

  /// As Renderer's.
  void begin(render::Renderer& renderer, glm::ivec2 size, const Look& wanted, int supersampling);
  void expose(render::Renderer& renderer, const Lens& lens, const Look& look, float share) const;
  std::vector<Label> draw_markers(render::Canvas& canvas, const Lens& lens, const Look& look) const;
  [[nodiscard]] std::optional<Legend> legend(const Look& wanted, const Units& units) const;

  /// Those that are shown, in their order, and in the colours of their populations or origins.
  [[nodiscard]] std::vector<ColouredPoint> points(const Look& look) const;

  /// The shown body nearest to a pixel.
  std::optional<std::uint32_t> pick(render::Renderer& renderer, const Lens& lens, const Look& look,
                                    glm::vec2 pixel) const;

  [[nodiscard]] BodyFrame frame(const Look& look) const;
  /// Where the scene's camera.follow is, in that frame.
  [[nodiscard]] std::optional<Vec3> followed(const Look& look) const;

  /// Null until there are bodies.
  [[nodiscard]] render::BodyBuffers* buffers() const { return buffers_.get(); }
  [[nodiscard]] const std::shared_ptr<const Appearance>& appearance() const { return appearance_; }
  [[nodiscard]] const Instant& instant() const { return instant_; }
  [[nodiscard]] double time() const { return instant_.time + time_ahead_; }

  std::unique_ptr<SceneView> comparison_run;  ///< of a comparison
  unsigned scenes_shown = 0;

 private:
  [[nodiscard]] render::Viewpoint viewpoint_of(const Lens& lens, const Look& look, const ReferenceFrame& frame) const;
  /// Without live gas, its views show the density of all.
  [[nodiscard]] Look possible(Look look) const;
  [[nodiscard]] std::vector<Motion> marker_motion() const;
  void dress(const Look& look);

  std::shared_ptr<const Appearance> appearance_;
  std::unique_ptr<render::BodyBuffers> buffers_;
  std::vector<PartLook> dressed_as_;
  Markers markers_;
  Instant instant_;
  double lead_ = 0;
  double time_ahead_ = 0;
};

}  // namespace virial::app
