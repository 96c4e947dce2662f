#include "sim/core/close_pairs.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_sort.h>

#include <array>
#include <atomic>
#include <bit>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"

namespace virial {
namespace {

constexpr std::size_t kLeafBalls = 8;
constexpr std::size_t kBallsInTask = 256;
constexpr unsigned kSearchesBetweenSorts = 32;

}  // namespace

PairFinder::Box PairFinder::box_of(const Sweep& sweep) {
  const Vec3 end = sweep.position + sweep.move;
  const std::array places{sweep.position.x, sweep.position.y, sweep.position.z, end.x, end.y, end.z};
  Box box;
  for (int k = 0; k < 6; ++k) {
    box.low[k] = places[k] - sweep.radius;
    box.high[k] = places[k] + sweep.radius;
  }
  return box;
}

// Some pairs vote for the widest axis, as an escaper would mislead the bounds.
void PairFinder::split(std::span<const Sweep> sweeps, const Node& node) {
  const std::size_t half = (node.end - node.first) / 2;
  Vec3 votes;
  for (std::size_t i = node.first; i < node.first + half; i += 1 + half / 16) {
    const Vec3 gap = sweeps[order_[i]].position - sweeps[order_[i + half]].position;
    const Vec3 sizes{std::abs(gap.x), std::abs(gap.y), std::abs(gap.z)};
    if (const double sum = sizes.x + sizes.y + sizes.z; sum > 0) votes += sizes / sum;
  }
  const int axis = votes.x > std::max(votes.y, votes.z) ? 0 : votes.y > votes.z ? 1 : 2;
  const std::span<std::uint32_t> own = std::span(order_).subspan(node.first, node.end - node.first);
  std::ranges::nth_element(own, own.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](std::uint32_t i) { return sweeps[i].position[axis]; });
}

void PairFinder::fit(std::span<const Sweep> sweeps, const Node& node, bool sorts) {
  Box& box = boxes_[node.number];
  const auto widen = [&](const Box& part) {
    for (int k = 0; k < 6; ++k) {
      box.low[k] = std::min(box.low[k], part.low[k]);
      box.high[k] = std::max(box.high[k], part.high[k]);
    }
  };
  box.low.fill(HUGE_VAL);
  box.high.fill(-HUGE_VAL);
  if (node.end - node.first <= kLeafBalls) {
    for (std::size_t i = node.first; i < node.end; ++i) widen(box_of(sorted_[i] = sweeps[order_[i]]));
    return;
  }
  if (sorts) split(sweeps, node);
  const std::size_t middle = (node.first + node.end) / 2;
  const std::array<Node, 2> children{{{2 * node.number, node.first, middle}, {2 * node.number + 1, middle, node.end}}};
  parallel_for(2, node.end - node.first > kLightWork / 2 ? 1 : 2,
               [&](std::size_t i) { fit(sweeps, children.at(i), sorts); });
  for (const Node& child : children) widen(boxes_[child.number]);
}

void PairFinder::search(std::uint32_t body, const Sweep& sweep, std::size_t end, std::vector<BodyPair>& found) const {
  const Box own = box_of(sweep);
  const auto meets = [&](std::size_t number) {
    const Box& box = boxes_[number];
    double gap = 0;
    for (int k = 0; k < 3; ++k) {
      gap = std::max({gap, std::min(box.low[k] - own.high[k], box.low[k + 3] - own.high[k + 3]),
                      std::min(own.low[k] - box.high[k], own.low[k + 3] - box.high[k + 3])});
    }
    return gap == 0;
  };
  std::array<Node, 64> stack;
  stack[0] = {1, 0, order_.size()};
  for (std::size_t top = 1; top > 0;) {
    const Node node = stack[--top];
    if (node.end - node.first > kLeafBalls) {
      const std::size_t middle = (node.first + node.end) / 2;
      stack[top] = {2 * node.number, node.first, middle};
      top += meets(2 * node.number) ? 1 : 0;
      stack[top] = {2 * node.number + 1, middle, node.end};
      top += middle < end && meets(2 * node.number + 1) ? 1 : 0;
      continue;
    }
    for (std::size_t i = node.first; i < std::min(node.end, end); ++i) {
      const double reach = sweep.radius + sorted_[i].radius;
      if (least_distance2(sweep, sorted_[i]) < reach * reach) found.emplace_back(std::minmax(body, order_[i]));
    }
  }
}

std::vector<BodyPair> PairFinder::find(std::span<const Sweep> sweeps, std::size_t most) {
  if (searches_ == 0) {
    for (std::uint32_t i = 0, next = 0; i < sweeps.size(); ++i)
      next < order_.size() && order_[next] == i ? void(++next) : passive_.push_back(i);
    sorted_.resize(order_.size());
    boxes_.resize(2 * std::bit_ceil(order_.size() / kLeafBalls + 1));
  }
  fit(sweeps, {1, 0, order_.size()}, searches_++ % kSearchesBetweenSorts == 0);

  std::vector<std::vector<BodyPair>> parts((sweeps.size() + kBallsInTask - 1) / kBallsInTask);
  std::atomic<std::size_t> count = 0;
  parallel_for(parts.size(), 1, [&](std::size_t task) {
    if (count > most) return;
    std::vector<BodyPair>& found = parts[task];
    for (std::size_t i = task * kBallsInTask;
         i < std::min(sweeps.size(), (task + 1) * kBallsInTask) && found.size() <= most; ++i) {
      const std::uint32_t body = i < order_.size() ? order_[i] : passive_[i - order_.size()];
      search(body, sweeps[body], i, found);
    }
    count += found.size();
  });
  if (count > most)
    throw Error(fmt::format("over {} pairs of bodies are close together, which is too many to follow", most));
  std::vector<BodyPair> pairs;
  pairs.reserve(count);
  for (const std::vector<BodyPair>& part : parts) pairs.insert(pairs.end(), part.begin(), part.end());
  pairs.size() > kLightWork ? tbb::parallel_sort(pairs) : std::sort(pairs.begin(), pairs.end());
  return pairs;
}

}  // namespace virial
