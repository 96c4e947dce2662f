// The title, clock, scale bar, axes, colour bar, plots and captions.
#pragma once

#include "app/view/layout.hpp"
#include "app/view/lens.hpp"
#include "app/view/plot.hpp"
#include "sim/scene/scene.hpp"

namespace virial::app {

/// What the ends of the colour ramp stand for. A logarithmic one's are powers of ten.
struct Legend {
  const render::ColourRow* ramp;
  std::string title;
  double low = 0;
  double high = 1;
  bool logarithmic = false;
};

/// What is said over a picture, besides what its look asks for.
struct Commentary {
  const SceneInfo& info;
  std::span<const Caption> captions;
  double seconds = 0;  ///< of film
  std::shared_ptr<const Plots> plots;
  glm::vec2 covered{0};  ///< pixels at the left and at the bottom that a panel hides
};

/// Over one eye's area of a picture.
class Overlays {
 public:
  Overlays(render::Canvas& canvas, const render::Area& area, Optics optics, const Commentary& commentary);

  /// The lens gives the scale and the axes.
  void draw(const Lens& lens, const Look& look, double time, const std::optional<Legend>& legend);
  void name_halves(const std::string& left, const std::string& right);
  /// With the room that is left.
  Layout& layout() { return layout_; }

 private:
  /// A dome's stand in a pile, from its front horizon up.
  [[nodiscard]] glm::vec2 anchor(float x, float y) const { return {x, optics_ == Optics::dome ? 1 : y}; }
  void draw_heading(const Look& look, double time);
  void draw_scale_bar(const Lens& lens);
  void draw_axes(const Lens& lens);
  void draw_legend(const Legend& legend);
  void draw_captions(bool cards, double time);
  void draw_plots(const Look& look);

  const Commentary& commentary_;
  render::Canvas& canvas_;
  render::Area area_;
  Optics optics_;
  float em_;
  Layout layout_;
};

}  // namespace virial::app
