// The near part of a hybrid step.
//
// It is cut into shells, as in SyMBA (Duncan, Levison and Lee 1998). A shell has the force that lies between two
// changeovers, of which the inner is half the outer. It kicks three times as often as the shell outside it, and only
// the pairs that come within it. Binaries move on their conics.
#pragma once

#include "sim/integrate/hybrid/swarm.hpp"

namespace virial {

/// Paths bend within a step, so pairs are listed somewhat further out than their force goes.
inline constexpr double kListedBeyond = 1.05;

class CloseGroups {
 public:
  /// Pairs, and all the bodies that they and their binaries hold.
  struct Group {
    std::vector<BodyPair> pairs;
    std::vector<std::uint32_t> bodies;
  };

  /// `pairs` are those that may come within the changeover, or touch.
  CloseGroups(const Swarm& swarm, std::span<const BodyPair> pairs);

  /// Moves all bodies on by `dt`, under what the far part leaves.
  Passed advance(Swarm& swarm, double changeover, double dt) const;

 private:
  std::vector<Group> tasks_;  // no pair joins two of them
};

}  // namespace virial
