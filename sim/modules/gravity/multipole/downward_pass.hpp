// The hot half of the multipole solver, which has a version for warps and one for the CPU's SIMD lanes.
#pragma once

#include "sim/modules/gravity/multipole/walk.inl"
#include "sim/tree/tree.hpp"

namespace virial {

struct WorkCounts {
  std::uint64_t pairs = 0;
  std::uint64_t expansions = 0;
  std::uint64_t single_body_walks = 0;
};

/// The cells that hold an active body. Where that is all of them, the pointers are null and cells are their own places.
struct Sinks {
  const unsigned* ranks = nullptr;  ///< for each cell, how many sinks come before it
  const unsigned* cells = nullptr;
  std::array<unsigned, kernels::kMostTreeLevels + 1> first{};  ///< place of each tree level

  /// Only the list leaves out the sentinels.
  [[nodiscard]] unsigned size(unsigned tree_level) const {
    return first.at(tree_level + 1) - first.at(tree_level) - (cells == nullptr ? 1 : 0);
  }
};

/// What a pass through an up-to-date tree starts from.
struct Descent {
  kernels::WalkSettings settings;
  const kernels::Soft* softs = nullptr;
  bool adds = false;
  Sinks sinks;
};

class DownwardPass {
 public:
  DownwardPass() = default;
  DownwardPass(const DownwardPass&) = delete;
  DownwardPass& operator=(const DownwardPass&) = delete;
  virtual ~DownwardPass() = default;

  /// To the store's field. The work is counted only if the request asks, or has a profile.
  virtual WorkCounts run(const Descent& descent, const FieldRequest& request) = 0;

  /// As ForceTerm::evaluate_with_potentials(), in open space and with one softening.
  virtual bool run_with_potentials(const Descent& /*descent*/, const FieldRequest& /*request*/) { return false; }
  /// The accelerations of the request's active bodies, which `single_walks` lists.
  virtual void run_singly(const Descent& descent, const kernels::SingleWalk* single_walks,
                          const FieldRequest& request) = 0;
};

std::unique_ptr<DownwardPass> make_warp_pass(Store& store, const Tree& tree);

namespace cpu {
std::unique_ptr<DownwardPass> make_lane_pass(Store& store, const Tree& tree);
}

}  // namespace virial
