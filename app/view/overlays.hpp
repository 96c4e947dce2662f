// The title, clock, scale bar, axes and colour bar.
#pragma once

#include "app/view/lens.hpp"
#include "render/canvas.hpp"
#include "sim/scene/scene.hpp"

namespace virial::app {

/// What the ends of the colour ramp stand for. A logarithmic one's are powers of ten.
struct Legend {
  std::string title;
  double low = 0;
  double high = 1;
  bool logarithmic = false;
};

struct Overlays {
  const SceneInfo& info;
  const Look& look;
  double time = 0;
  std::optional<Legend> legend;
  glm::vec2 covered{0};  ///< pixels at the left and at the bottom that a panel hides

  void draw(render::Canvas& canvas, const Lens& lens) const;
};

}  // namespace virial::app
