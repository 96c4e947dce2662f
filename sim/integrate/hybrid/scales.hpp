// The hybrid integrator's length and step. Both follow the bodies smoothly, for a jump in either costs energy.
#pragma once

#include "sim/integrate/hybrid/swarm.hpp"

namespace virial {

/// The nearest neighbours of some of the bodies.
class Neighbourhoods {
 public:
  explicit Neighbourhoods(const Swarm& swarm);

  /// Half of the bodies or so have a neighbour within it.
  [[nodiscard]] double changeover() const { return changeover_; }
  /// In which neighbours cross, or fall through, a small part of the changeover. The swarm must have its binaries.
  [[nodiscard]] double longest_step(const Swarm& swarm) const;

 private:
  std::vector<std::uint32_t> samples_;
  std::vector<BodyPair> neighbours_;
  double changeover_ = 1;
};

}  // namespace virial
