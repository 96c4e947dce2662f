#pragma once

#include "render/picture.hpp"

namespace virial::render {

/// Puts pictures together into an area of a larger one.
class Joiner {
 public:
  /// Of each fisheye that sphere() takes. They overlap so widely that neither's edge is used.
  static constexpr float kFaceDegrees = 240;

  void copy(const Picture& source, const Picture& target, const Area& area) const {
    run(0, source, source, target, area);
  }
  /// For glasses that are red on the left and cyan on the right.
  void anaglyph(const Picture& left, const Picture& right, const Picture& target, const Area& area) const {
    run(1, left, right, target, area);
  }
  /// Equirectangular, with the front in the middle.
  void sphere(const Picture& front, const Picture& back, const Picture& target, const Area& area) const {
    run(2, front, back, target, area);
  }

 private:
  void run(int way, const Picture& first, const Picture& second, const Picture& target, const Area& area) const;

  Program program_{"join.comp"};
};

}  // namespace virial::render
