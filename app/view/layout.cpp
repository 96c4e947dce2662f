#include "app/view/layout.hpp"

#include <algorithm>

namespace virial::app {

bool Layout::claim(const Box& box) {
  const auto overlaps = [&](const Box& other) {
    return glm::all(glm::lessThan(glm::max(box.low, other.low), glm::min(box.high, other.high)));
  };
  if (std::ranges::any_of(taken_, overlaps)) return false;
  taken_.push_back(box);
  return true;
}

std::optional<Box> Layout::place(glm::vec2 size, glm::vec2 anchor) {
  const glm::vec2 spare = region_.size() - size;
  if (spare.x < -0.5F) return std::nullopt;
  const glm::vec2 wanted = region_.low + anchor * spare;
  std::vector<float> tops{wanted.y};
  for (const Box& other : taken_) tops.insert(tops.end(), {other.high.y + 0.01F, other.low.y - gap_ / 2 - size.y});
  std::ranges::stable_sort(tops, {}, [&](float top) { return std::abs(top - wanted.y); });
  for (const float top : tops) {
    const Box box{{wanted.x, top}, glm::vec2(wanted.x, top) + size};
    if (top < region_.low.y - 0.5F || box.high.y > region_.high.y + 0.5F || !claim(box)) continue;
    taken_.back() = {box.low - gap_ / 2, box.high + gap_ / 2};
    return box;
  }
  return std::nullopt;
}

void Layout::write(const std::string& text, glm::vec2 anchor, TextStyle style) {
  constexpr float kLeading = 1.3F;
  style.room = glm::min(style.room, region_.size());
  const glm::vec2 padding = style.backed ? style.height * glm::vec2(0.5, 0.2) : glm::vec2(0);
  const float width = style.room.x - 2 * padding.x;
  const auto most_lines = [&] {
    return std::max<std::size_t>(1, std::lround(std::max(0.0F, style.room.y / (kLeading * style.height) - 0.5F)));
  };
  std::vector<std::string> lines = canvas_.wrap(style.height, text, width);
  for (const float least = std::max(9.0F, 0.55F * style.height); lines.size() > most_lines() && style.height > least;) {
    style.height = std::max(least, 0.9F * style.height);
    lines = canvas_.wrap(style.height, text, width);
  }
  if (lines.empty()) return;
  if (lines.size() > most_lines()) {
    lines.resize(most_lines());
    lines.back() = canvas_.wrap(style.height, lines.back() + ' ', width - 1.2F * style.height).front() + "…";
  } else if (lines.size() > 1) {
    // Lines of like length read better than a full one over a stray word.
    const std::vector<std::string> full = lines;
    for (int cut = 1; cut < 12; ++cut) {
      std::vector<std::string> narrower =
          canvas_.wrap(style.height, text, width * (1 - 0.04F * static_cast<float>(cut)));
      if (narrower.size() > full.size()) break;
      lines = std::move(narrower);
    }
  }
  glm::vec2 size(0, kLeading * style.height * static_cast<float>(lines.size()));
  for (const std::string& line : lines) size.x = std::max(size.x, canvas_.text_width(style.height, line));
  const std::optional<Box> box = place(size + 2.0F * padding, anchor);
  if (!box) return;
  if (style.backed)
    canvas_.fill(glm::round(box->low), glm::round(box->high), {0.01, 0.015, 0.03, 0.62F * style.colour.a});
  glm::vec2 pen = box->low + padding + glm::vec2(anchor.x * size.x, 0.5F * kLeading * style.height);
  for (const std::string& line : lines) {
    canvas_.text(pen, {anchor.x, 0.5}, style.height, style.colour, line);
    pen.y += kLeading * style.height;
  }
}

}  // namespace virial::app
