// Single bodies as shaded discs, with names and trails.
#pragma once

#include <deque>

#include "app/view/instant.hpp"
#include "app/view/layout.hpp"
#include "app/view/lens.hpp"

namespace virial::app {

inline constexpr Vec3 kDistantSun{-0.8, -0.5, 0.4};  ///< lights a system without a star

/// A name that is to stand beside something, if there is room.
struct Label {
  glm::vec2 centre;
  float radius;
  glm::vec4 colour;
  std::string text;
};

/// The earlier ones have the first choice.
void draw_labels(Layout& layout, const Lens& lens, std::span<const Label> labels);

/// Through points in the source's coordinates, each plus `offset`.
void draw_curve(render::Canvas& canvas, const Lens& lens, std::span<const Vec3> points, const Vec3& offset,
                glm::vec4 colour);

class Markers {
 public:
  /// Footprints from later than `instant`, as after a rewind, are forgotten.
  void follow(const Instant& instant);
  void forget() { trail_.clear(); }

  /// The markers at one moment.
  struct Sitting {
    const Appearance& appearance;
    const Instant& instant;
    std::vector<Motion> motion;  ///< which may be a little after the instant
    BodyFrame frame;
  };

  std::vector<Label> draw(render::Canvas& canvas, const Lens& lens, const Look& look, const Sitting& now) const;

 private:
  void draw_trail(render::Canvas& canvas, const Lens& lens, const Sitting& now, double length, float most_turning,
                  std::size_t marker, glm::vec2 head, glm::vec4 colour) const;

  std::deque<Footprint> trail_;
};

}  // namespace virial::app
