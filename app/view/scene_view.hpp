#pragma once

#include <cmath>
#include <memory>

#include "app/view/markers.hpp"
#include "app/view/overlays.hpp"
#include "render/renderer.hpp"

namespace virial::app {

/// How far the automatic exposure follows a change in this many seconds.
inline float exposure_adaptation(double seconds) { return static_cast<float>(-std::expm1(-seconds / 0.35)); }

/// The bodies as they are shown, and all that draws them. The window and films share it.
class SceneView {
 public:
  /// Makes buffers for new bodies, or a new device. Nothing may be writing to the old ones.
  void set_bodies(std::shared_ptr<const Appearance> appearance, const render::VertexWriter& writer,
                  bool with_velocities);
  /// Takes back the lent buffer, which now holds `instant`.
  void arrive(Instant instant);
  /// Bodies are drawn where their velocities take them in this much of a step, which fills in between steps.
  void set_lead(double step, const Gravity& gravity) {
    lead_ = step * gravity.expansion(instant_.time, instant_.time).drift();
    time_ahead_ = gravity.expands() ? gravity.time_after(instant_.time, step) - instant_.time : step;
  }

  /// As Renderer's.
  void begin(glm::ivec2 size, const Look& wanted, int supersampling = 1);
  void expose(const Lens& lens, float share = 1);
  void develop(const render::Picture& picture, float adaptation = 1) { renderer_.develop(picture, adaptation); }

  /// Puts markers and overlays on the canvas, for the caller to draw.
  void annotate(const Lens& lens, const Look& wanted, const SceneInfo& info, glm::vec2 covered = {});
  render::Canvas& canvas() { return canvas_; }

  /// The shown body nearest to a pixel.
  std::optional<std::uint32_t> pick(const Lens& lens, const Look& look, glm::vec2 pixel);

  /// Null until there are bodies.
  [[nodiscard]] render::BodyBuffers* buffers() const { return buffers_.get(); }
  [[nodiscard]] const std::shared_ptr<const Appearance>& appearance() const { return appearance_; }
  [[nodiscard]] const Instant& instant() const { return instant_; }
  [[nodiscard]] double time() const { return instant_.time + time_ahead_; }

 private:
  [[nodiscard]] render::Viewpoint viewpoint_of(const Lens& lens, const Look& look, const ReferenceFrame& frame) const;
  /// Without live gas, its views show the density of all.
  [[nodiscard]] Look possible(Look look) const;
  [[nodiscard]] std::optional<Legend> legend(const Look& look, const Units& units) const;

  render::Renderer renderer_;
  render::Canvas canvas_;
  std::shared_ptr<const Appearance> appearance_;
  std::unique_ptr<render::BodyBuffers> buffers_;
  Markers markers_;
  Instant instant_;
  Look look_;  // of the picture that has begun
  double lead_ = 0;
  double time_ahead_ = 0;
};

}  // namespace virial::app
