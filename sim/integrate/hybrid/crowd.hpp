#pragma once

#include "sim/integrate/hybrid/close_groups.hpp"

namespace virial {

/// A group that is too large for one thread. All its bodies cross the outer shell side by side, and within that it
/// falls apart into groups again.
class Crowd {
 public:
  /// Null if the pairs would not thin out, as when the bodies touch.
  static std::unique_ptr<const Crowd> of(const Swarm& swarm, const CloseGroups::Group& group, double changeover,
                                         double dt, int depth);

  Crowd(const Swarm& swarm, std::span<const BodyPair> pairs, const CloseGroups::Group& inner, double changeover,
        double dt, int depth);

  Passed advance(Swarm& swarm, double dt) const;

 private:
  template <bool IsShifted>
  [[nodiscard]] Vec3 acceleration_of(const Swarm& swarm, std::uint32_t body, double interval) const;

  double per_changeover_;
  std::vector<std::uint32_t> bodies_;
  std::vector<std::uint32_t> first_neighbour_;  // of every body in the swarm, and then the end
  std::vector<std::uint32_t> neighbours_;
  CloseGroups inner_;
};

}  // namespace virial
