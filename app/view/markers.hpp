// Single bodies as shaded discs, with names and trails.
#pragma once

#include <deque>

#include "app/view/instant.hpp"
#include "app/view/lens.hpp"
#include "render/canvas.hpp"

namespace virial::app {

class Markers {
 public:
  /// Footprints from later than `instant`, as after a rewind, are forgotten.
  void follow(const Instant& instant);
  void forget() { trail_.clear(); }

  /// Bodies are drawn where they will be `lead` after the instant.
  void draw(render::Canvas& canvas, const Lens& lens, const Look& look, const Appearance& appearance,
            const Instant& instant, double lead) const;

 private:
  void draw_trail(render::Canvas& canvas, const Lens& lens, double seconds, double length, float most_turning,
                  std::size_t marker, glm::vec2 head, glm::vec4 colour) const;

  std::deque<Footprint> trail_;
};

}  // namespace virial::app
