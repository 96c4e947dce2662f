#include "sim/core/close_pairs.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_sort.h>

#include <array>
#include <atomic>
#include <bit>
#include <numeric>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"

namespace virial {
namespace {

constexpr std::size_t kLeafBalls = 8;
constexpr std::size_t kLeavesInTask = 32;
constexpr std::size_t kBallsInTask = 256;
constexpr unsigned kSearchesBetweenSorts = 32;

}  // namespace

std::vector<std::uint32_t> in_spatial_order(std::span<const Vec3> places) {
  constexpr unsigned kBits = 6;
  constexpr std::size_t kSlabs = 1U << kBits;
  std::vector<std::uint32_t> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  if (places.size() < kLightWork) return order;
  std::array<std::array<double, kSlabs>, 3> walls{};
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t k = 0; k < kSlabs; ++k) walls.at(axis)[k] = places[k * places.size() / kSlabs][axis];
    std::ranges::sort(walls.at(axis));
  }
  std::vector<std::uint64_t> words(places.size());
  parallel_for(words.size(), kLightWork / 4, [&](std::size_t i) {
    std::array<std::size_t, 3> slab{};
    std::uint64_t key = 0;
    for (std::size_t step = kSlabs / 2; step > 0; step /= 2) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::size_t is_above = places[i][axis] >= walls[axis][slab[axis] + step] ? 1 : 0;
        slab[axis] += is_above * step;
        key = 2 * key + is_above;
      }
    }
    words[i] = key << 32U | i;
  });
  tbb::parallel_sort(words);
  std::ranges::transform(words, order.begin(), [](std::uint64_t word) { return static_cast<std::uint32_t>(word); });
  return order;
}

PairFinder::Box PairFinder::box_of(const Sweep& sweep) {
  Box box;
  for (int k = 0; k < 3; ++k) {
    const double end = sweep.position[k] + sweep.move[k];
    box[k] = sweep.position[k] - sweep.radius;
    box[3 + k] = -sweep.position[k] - sweep.radius;
    box[6 + k] = end - sweep.radius;
    box[9 + k] = -end - sweep.radius;
  }
  return box;
}

/// The high bounds, and then minus the low ones.
PairFinder::Box PairFinder::mirrored(const Box& box) {
  Box mirror;
  for (int k = 0; k < 12; ++k) mirror[k] = -box[k % 6 < 3 ? k + 3 : k - 3];
  return mirror;
}

/// Unless a wall parts them both at the start and at the end.
bool PairFinder::meet(const Box& box, const Box& mirror) {
  using Lanes = double __attribute__((vector_size(16)));
  const auto own = std::bit_cast<std::array<Lanes, 6>>(box);
  const auto other = std::bit_cast<std::array<Lanes, 6>>(mirror);
  const auto apart = ((own[0] > other[0]) & (own[3] > other[3])) | ((own[1] > other[1]) & (own[4] > other[4])) |
                     ((own[2] > other[2]) & (own[5] > other[5]));
  return (apart[0] | apart[1]) == 0;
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
    for (int k = 0; k < 12; ++k) box[k] = std::min(box[k], part[k]);
  };
  box.fill(HUGE_VAL);
  if (node.end - node.first <= kLeafBalls) {
    for (std::size_t i = node.first; i < node.end; ++i) widen(box_of(sorted_[i] = sweeps[order_[i]]));
    return;
  }
  if (sorts) split(sweeps, node);
  const std::size_t middle = (node.first + node.end) / 2;
  const std::array<Node, 2> children{{{2 * node.number, node.first, middle}, {2 * node.number + 1, middle, node.end}}};
  parallel_for(2, node.end - node.first > (sorts ? 512 : 1024) ? 1 : 2,
               [&](std::size_t i) { fit(sweeps, children.at(i), sorts); });
  for (const Node& child : children) widen(boxes_[child.number]);
}

void PairFinder::list_leaves(const Node& node) {
  if (node.end - node.first <= kLeafBalls) return leaves_.push_back(node);
  const std::size_t middle = (node.first + node.end) / 2;
  list_leaves({2 * node.number, node.first, middle});
  list_leaves({2 * node.number + 1, middle, node.end});
}

void PairFinder::search(const Box& box, std::size_t end, const auto& visit) const {
  const Box mirror = mirrored(box);
  std::array<Node, 64> stack;
  stack[0] = {1, 0, order_.size()};
  for (std::size_t top = 1; top > 0;) {
    const Node node = stack[--top];
    if (node.end - node.first <= kLeafBalls) {
      visit(node);
      continue;
    }
    const std::size_t middle = (node.first + node.end) / 2;
    stack[top] = {2 * node.number, node.first, middle};
    top += meet(boxes_[2 * node.number], mirror) ? 1 : 0;
    stack[top] = {2 * node.number + 1, middle, node.end};
    top += middle < end && meet(boxes_[2 * node.number + 1], mirror) ? 1 : 0;
  }
}

// The first test, which is by the whole relative move, spares most pairs the second and its branches.
void PairFinder::meet_leaf(std::uint32_t body, const Sweep& sweep, const Node& leaf, std::size_t end,
                           std::vector<BodyPair>& found) const {
  for (std::size_t i = leaf.first; i < std::min(leaf.end, end); ++i) {
    const double reach = sweep.radius + sorted_[i].radius;
    const Vec3 half = 0.5 * (sorted_[i].move - sweep.move);
    const Vec3 midway = sorted_[i].position - sweep.position + half;
    if (dot(midway, midway) <= 1.25 * reach * reach + 5 * dot(half, half) &&
        least_distance2(sweep, sorted_[i]) < reach * reach)
      found.emplace_back(std::minmax(body, order_[i]));
  }
}

void PairFinder::search_from_leaf(const Node& leaf, std::vector<BodyPair>& found) const {
  std::array<Box, kLeafBalls> mirrors;
  for (std::size_t i = leaf.first; i < leaf.end; ++i) mirrors[i - leaf.first] = mirrored(box_of(sorted_[i]));
  search(boxes_[leaf.number], leaf.end, [&](const Node& other) {
    unsigned meeting = 0;
    for (std::size_t k = 0; k < leaf.end - leaf.first; ++k)
      meeting |= (meet(boxes_[other.number], mirrors[k]) ? 1U : 0U) << k;
    for (; meeting != 0; meeting &= meeting - 1) {
      const std::size_t i = leaf.first + std::countr_zero(meeting);
      meet_leaf(order_[i], sorted_[i], other, i, found);
    }
  });
}

std::vector<BodyPair> PairFinder::find(std::span<const Sweep> sweeps, std::size_t most) {
  if (searches_ == 0) {
    for (std::uint32_t i = 0, next = 0; i < sweeps.size(); ++i)
      next < order_.size() && order_[next] == i ? void(++next) : passive_.push_back(i);
    sorted_.resize(order_.size());
    boxes_.resize(2 * std::bit_ceil(order_.size() / kLeafBalls + 1));
    list_leaves({1, 0, order_.size()});
  }
  fit(sweeps, {1, 0, order_.size()}, searches_++ % kSearchesBetweenSorts == 0);

  const std::size_t leaf_tasks = (leaves_.size() + kLeavesInTask - 1) / kLeavesInTask;
  std::vector<std::vector<BodyPair>> parts(leaf_tasks + (passive_.size() + kBallsInTask - 1) / kBallsInTask);
  std::atomic<std::size_t> count = 0;
  parallel_for(parts.size(), 1, [&](std::size_t task) {
    if (count > most) return;
    std::vector<BodyPair> found;
    const bool is_active = task < leaf_tasks;
    const std::size_t first = is_active ? task * kLeavesInTask : (task - leaf_tasks) * kBallsInTask;
    const std::size_t end =
        is_active ? std::min(leaves_.size(), first + kLeavesInTask) : std::min(passive_.size(), first + kBallsInTask);
    for (std::size_t i = first; i < end && found.size() <= most; ++i) {
      if (is_active) {
        search_from_leaf(leaves_[i], found);
      } else {
        const Sweep& sweep = sweeps[passive_[i]];
        search(box_of(sweep), order_.size(),
               [&](const Node& leaf) { meet_leaf(passive_[i], sweep, leaf, order_.size(), found); });
      }
    }
    count += found.size();
    parts[task] = std::move(found);
  });
  if (count > most)
    throw Error(fmt::format("over {} pairs of bodies are close together, which is too many to follow", most));
  std::vector<BodyPair> pairs;
  pairs.reserve(count);
  for (const std::vector<BodyPair>& part : parts) pairs.insert(pairs.end(), part.begin(), part.end());

  return pairs;
}

}  // namespace virial
