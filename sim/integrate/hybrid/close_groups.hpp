// The near part of a hybrid step. Each shell kicks only the pairs that come within it, and binaries move on their
// conics.
#pragma once

#include <memory>

#include "sim/integrate/hybrid/swarm.hpp"

namespace virial {

class Crowd;

class CloseGroups {
 public:
  /// Crowds hold groups, which may be crowds again, down to this depth.
  static constexpr int kDeepestCrowd = 3;

  /// Pairs, and all the bodies that they and their binaries hold.
  struct Group {
    std::vector<BodyPair> pairs;
    std::vector<std::uint32_t> bodies;
  };

  /// The bodies of `all` rise. Its pairs are those that may come within the changeover, or touch, in drifts that add up
  /// to `dt`.
  CloseGroups(const Swarm& swarm, const Group& all, double changeover, double dt, int depth = 0);
  CloseGroups(const CloseGroups&) = delete;
  CloseGroups& operator=(const CloseGroups&) = delete;
  ~CloseGroups();

  /// Moves all those bodies on by `dt`, under what the far part leaves.
  Passed advance(Swarm& swarm, double dt) const;

 private:
  double changeover_;
  std::vector<Group> tasks_;  // no pair joins two of them
  std::vector<std::unique_ptr<const Crowd>> crowds_;
};

}  // namespace virial
