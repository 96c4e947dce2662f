#include "render/pyramid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace virial::render {
namespace {

constexpr float kCountsPerBody = 16;  // as in deposit.glsl
constexpr std::size_t kCellBytes = sizeof(glm::uvec4);
// As in resolve.comp. The splat shaders keep their own textures bound.
constexpr GLuint kSumsUnit = 6;
constexpr GLuint kEarlierUnit = 7;

/// The coarsest level has 12 to 24 texels across the shorter side.
int levels_for(glm::ivec2 size) {
  return std::max(3, static_cast<int>(std::bit_width(static_cast<unsigned>(std::min(size.x, size.y)) / 12)));
}

}  // namespace

void pool_words(const Buffer& buffer, std::size_t bytes, const Pool& pool) {
  if (!pool.add_up) return;
  std::vector<std::uint64_t> words(bytes / sizeof(std::uint64_t));
  glBindBuffer(GL_COPY_READ_BUFFER, buffer.name());
  glGetBufferSubData(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(bytes), words.data());
  pool.add_up(words);
  glBufferSubData(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(bytes), words.data());
}

Pyramid::Pyramid(const Passes& passes, glm::ivec2 size, GLenum format, bool with_stars)
    : passes_(&passes),
      size_(size),
      levels_(levels_for(size)),
      padded_((((size - 1) >> (levels_ - 1)) + 1) << (levels_ - 1)) {
  for (int plane = 0; plane < levels_ + (with_stars ? 1 : 0); ++plane) {
    const glm::ivec2 texels = size_of(plane);
    cells_ += static_cast<std::size_t>(texels.x) * texels.y;
    sharp_.push_back(make_texture(texels, format));
    inherited_.push_back(plane > 0 && plane < levels_ ? make_texture(texels, format) : Texture());
    smooth_.push_back(plane > 0 && plane < levels_ - 1 ? make_texture(texels, format) : Texture());
  }
  cells_held_ = std::min(cells_, std::min<std::size_t>(largest_buffer(), 1U << 29U) / kCellBytes);
  sums_ = make_buffer(cells_held_ * kCellBytes, GL_DYNAMIC_COPY);
  // Only this once: on some GPUs it takes longer than a whole picture.
  glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  sums_as_texels_ = make_buffer_texture(sums_, GL_RGBA32UI);
}

glm::ivec2 Pyramid::size_of(std::size_t plane) const { return padded_ >> (static_cast<int>(plane) % levels_); }

void Pyramid::deposit(const Program& splat, std::size_t invocations, const Deposit& deposit, const Pool& pool) {
  // Nearness multiplies a body's counts by 4 at most, the lens and dust by 3, so all on one texel cannot overflow.
  // Gas needs more digits for its depths, and is never all on one texel and near at once.
  const float room = deposit.has_own_widths ? 2 : 13;
  const auto counts_per_amount = static_cast<float>(0x1p32 / room / deposit.amount);
  constexpr double kMostBodiesInPixel = 64;  // on average over the unit disc
  const float unit = deposit.focal_length / deposit.focus;
  const float body_width = 0.1F * unit / std::sqrt(static_cast<float>(deposit.bodies));
  const float focus_level = deposit.has_own_widths
                                ? static_cast<float>(levels_ - 1)
                                : std::clamp(std::log2(body_width), 0.0F, static_cast<float>(levels_ - 2));
  splat.set("padded", padded_);
  splat.set("levels", levels_);
  splat.set("centre", 0.5F * glm::vec2(size_));
  splat.set("focal_length", deposit.focal_length);
  splat.set("focus", deposit.focus);
  splat.set("focus_level", focus_level);
  splat.set("thinning_depth", deposit.focal_length * static_cast<float>(std::sqrt(kMostBodiesInPixel *
                                                                                  std::numbers::pi / deposit.bodies)));
  splat.set("counts_per_amount", counts_per_amount);
  splat.set("cell_count", static_cast<unsigned>(cells_held_));
  bind_storage(0, sums_);
  for (std::size_t first_cell = 0; first_cell < cells_; first_cell += cells_held_) {
    splat.set("first_cell", static_cast<unsigned>(first_cell));
    splat.run({invocations, 1});
    pool_words(sums_, cells_held_ * kCellBytes, pool);
    resolve(first_cell, deposit, std::numbers::pi_v<float> * unit * unit * room / 0x1p32F, focus_level);
  }
}

void Pyramid::resolve(std::size_t first_cell, const Deposit& deposit, float per_count, float focus_level) {
  const Program& resolve = passes_->resolve;
  glActiveTexture(GL_TEXTURE0 + kSumsUnit);
  glBindTexture(GL_TEXTURE_BUFFER, sums_as_texels_.name());
  resolve.set("cell_count", static_cast<unsigned>(cells_held_));
  resolve.set("accumulate", deposit.accumulate);
  auto start = -static_cast<std::int64_t>(first_cell);  // of the plane, from the buffer's start
  for (std::size_t plane = 0; plane < sharp_.size(); ++plane) {
    const glm::ivec2 size = size_of(plane);
    const std::int64_t first_row = std::max<std::int64_t>(0, -start / size.x);
    const std::int64_t end_row =
        std::min<std::int64_t>(size.y, (static_cast<std::int64_t>(cells_held_) - start) / size.x + 1);
    if (first_row < end_row) {
      const float amount = std::cmp_equal(plane, levels_)
                               ? 1 / kCountsPerStarLight
                               : per_count * std::exp2(-2 * std::min(static_cast<float>(plane), focus_level));
      resolve.set("size", size);
      resolve.set("first_row", static_cast<int>(first_row));
      resolve.set("plane", static_cast<unsigned>(start));  // wraps round, as the shader's sum does
      resolve.set("per_count", deposit.exposure * glm::vec4(amount, amount, amount, 1 / kCountsPerBody));
      bind_sampled(kEarlierUnit, sharp_[plane]);
      bind_written(0, sharp_[plane]);
      resolve.run({size.x, end_row - first_row});
    }
    start += static_cast<std::int64_t>(size.x) * size.y;
  }
}

void Pyramid::smooth_for(const Program& finish, float most_detail) {
  for (int level = 1; level < levels_; ++level) {
    bind_sampled(0, sharp_[level - 1]);
    bind_sampled(1, sharp_[level]);
    bind_written(0, inherited_[level]);
    bind_written(1, sharp_[level]);
    passes_->shrink.run(size_of(level));
  }
  for (int level = levels_ - 2; level >= 0; --level) {
    (level > 0 ? passes_->smooth : finish).set("most_detail", most_detail);
    bind_sampled(0, sharp_[level]);
    bind_sampled(1, inherited_[level + 1]);
    bind_sampled(2, smoothed(level + 1));
    if (level == 0) break;
    bind_written(0, smooth_[level]);
    passes_->smooth.run(size_of(level));
  }
}

}  // namespace virial::render
