// Finds the balls that meet while each moves along a straight line.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/core/vec3.hpp"

namespace virial {

using BodyPair = std::pair<std::uint32_t, std::uint32_t>;

struct Sweep {
  Vec3 position;  ///< at the start
  Vec3 move;
  double radius = 0;
};

/// Of their centres.
inline double least_distance2(const Sweep& a, const Sweep& b) {
  const Vec3 offset = b.position - a.position;
  const Vec3 move = b.move - a.move;
  const double toward = -dot(offset, move);
  if (toward <= 0) return dot(offset, offset);
  const Vec3 nearest = offset + std::min(1.0, toward / dot(move, move)) * move;
  return dot(nearest, nearest);
}

/// The numbers of the places, along a Morton curve through their ranks on each axis. A few keep their order.
std::vector<std::uint32_t> in_spatial_order(std::span<const Vec3> places);

/// A k-d tree whose boxes move with their balls, so that a common motion, like that of a disc, costs nothing.
class PairFinder {
 public:
  /// Their numbers rise. Two of the other balls never make a pair.
  explicit PairFinder(std::vector<std::uint32_t> active) : order_(std::move(active)) {}

  /// In a repeatable order, and each with its lower number first. Throws if there are more than `most`.
  std::vector<BodyPair> find(std::span<const Sweep> sweeps, std::size_t most);

 private:
  /// The low bounds, and then minus the high ones: at the start, and again at the end.
  struct alignas(16) Box : std::array<double, 12> {};
  struct Node {
    std::size_t number;
    std::size_t first;
    std::size_t end;
  };

  static Box box_of(const Sweep& sweep);
  static Box mirrored(const Box& box);
  static bool meet(const Box& box, const Box& mirror);
  void fit(std::span<const Sweep> sweeps, const Node& node, bool sorts);
  void split(std::span<const Sweep> sweeps, const Node& node);
  /// Calls `visit` for each leaf that meets the box and starts before the place `end` in the tree.
  void search(const Box& box, std::size_t end, const auto& visit) const;
  void meet_leaf(std::uint32_t body, const Sweep& sweep, const Node& leaf, std::size_t end,
                 std::vector<BodyPair>& found) const;
  void list_leaves(const Node& node);
  void search_from_leaf(const Node& leaf, std::vector<BodyPair>& found) const;

  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> passive_;
  std::vector<Sweep> sorted_;
  std::vector<Box> boxes_;
  std::vector<Node> leaves_;
  unsigned searches_ = 0;
};

}  // namespace virial
