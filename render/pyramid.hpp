#pragma once

#include <vector>

#include "render/body_buffers.hpp"
#include "render/gl.hpp"

namespace virial::render {

/// Adds up a buffer over the pool's processes, if there are any. No sum may overflow, as two share a word.
void pool_words(const Buffer& buffer, std::size_t bytes, const Pool& pool);

/// Where bodies go in a pyramid, and what their counts are worth.
struct Deposit {
  float focus = 1;
  float focal_length = 1;  ///< pixels
  double bodies = 1;       ///< that are shown
  double amount = 1;       ///< their sum; spread over the unit disc at the focus, it has the value 1
  float exposure = 1;      ///< this deposit's share of the picture
  bool accumulate = false;
  bool has_own_widths = false;  ///< each body chooses its level
};

/// An image at full, half, quarter... resolution that bodies are summed into, and that is smoothed as far as their
/// local number calls for. Equal input gives equal texels.
class Pyramid {
 public:
  /// The shaders that all pyramids share.
  struct Passes {
    Program resolve{"resolve.comp"};
    Program shrink{"shrink.comp"};
    Program smooth{"detail.glsl", "smooth.comp"};
  };

  static constexpr float kCountsPerStarLight = 1024;

  /// `with_stars` adds a plane of full resolution that is never smoothed.
  Pyramid(const Passes& passes, glm::ivec2 size, GLenum format, bool with_stars);

  /// Runs `splat`, which includes deposit.glsl, over `invocations`.
  void deposit(const Program& splat, std::size_t invocations, const Deposit& deposit, const Pool& pool);
  /// Smooths all levels but the finest, and binds what `finish` needs to do that one with detail.glsl.
  void smooth_for(const Program& finish, float most_detail);

  [[nodiscard]] glm::ivec2 size() const { return size_; }
  [[nodiscard]] glm::ivec2 padded() const { return padded_; }
  [[nodiscard]] int levels() const { return levels_; }
  /// From level 1 up.
  [[nodiscard]] const Texture& smoothed(int level) const {
    return level + 1 == levels_ ? sharp_[level] : smooth_[level];
  }
  [[nodiscard]] const Texture& stars() const { return sharp_.back(); }

 private:
  void resolve(std::size_t first_cell, const Deposit& deposit, float per_count, float focus_level);
  [[nodiscard]] glm::ivec2 size_of(std::size_t plane) const;

  const Passes* passes_;
  glm::ivec2 size_;
  int levels_;
  glm::ivec2 padded_;  // so that every level halves exactly
  std::size_t cells_ = 0;
  std::size_t cells_held_;  // a large picture is summed a stretch at a time
  Buffer sums_;
  Texture sums_as_texels_;
  std::vector<Texture> sharp_;      // what was deposited at a level or below it; then the stars
  std::vector<Texture> inherited_;  // the part of that from below
  std::vector<Texture> smooth_;
};

}  // namespace virial::render
