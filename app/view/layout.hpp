#pragma once

#include <optional>
#include <vector>

#include "render/canvas.hpp"

namespace virial::app {

struct Box {
  glm::vec2 low{0};
  glm::vec2 high{0};

  [[nodiscard]] glm::vec2 size() const { return high - low; }
  [[nodiscard]] glm::vec2 at(glm::vec2 share) const { return low + share * size(); }
  [[nodiscard]] bool holds(const Box& other) const {
    return glm::min(low, other.low) == low && glm::max(high, other.high) == high;
  }
};

struct TextStyle {
  float height = 0;
  glm::vec4 colour{1};
  glm::vec2 room{0};  ///< the most that it may take
  bool backed = false;
};

/// Hands out room in a part of a picture, so that nothing that is written covers anything else or leaves it.
class Layout {
 public:
  Layout(render::Canvas& canvas, const Box& region, float gap) : canvas_(canvas), region_(region), gap_(gap) {}

  /// At `anchor`, from (0, 0) to (1, 1) in the region, or else as near above or below as is free. Unset if nothing is.
  std::optional<Box> place(glm::vec2 size, glm::vec2 anchor);
  /// Takes exactly that, if it is free.
  bool claim(const Box& box);
  /// Wraps it, makes it smaller if it needs too much room, and in the end cuts it short.
  void write(const std::string& text, glm::vec2 anchor, TextStyle style);

  [[nodiscard]] const Box& region() const { return region_; }
  render::Canvas& canvas() { return canvas_; }

 private:
  render::Canvas& canvas_;
  Box region_;
  float gap_;
  std::vector<Box> taken_;
};

}  // namespace virial::app
