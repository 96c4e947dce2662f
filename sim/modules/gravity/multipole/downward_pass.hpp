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

class DownwardPass {
 public:
  DownwardPass() = default;
  DownwardPass(const DownwardPass&) = delete;
  DownwardPass& operator=(const DownwardPass&) = delete;
  virtual ~DownwardPass() = default;

  /// From an up-to-date tree to the store's field. The work is counted only if the request asks, or has a profile.
  virtual WorkCounts run(const kernels::WalkSettings& settings, const Tree::Arguments& cells,
                         const kernels::Soft* softs, const FieldRequest& request, bool adds) = 0;
  /// As ForceTerm::evaluate_with_potentials(), in open space and with one softening.
  virtual bool run_with_potentials(const kernels::WalkSettings& /*settings*/, const Tree::Arguments& /*cells*/,
                                   const FieldRequest& /*request*/) {
    return false;
  }
  /// The accelerations of the request's active bodies, which `single-body walks` lists.
  virtual void run_singly(const kernels::WalkSettings& settings, const Tree::Arguments& cells,
                          const kernels::Soft* softs, const kernels::SingleWalk* single_walks,
                          const FieldRequest& request, bool adds) = 0;
};

std::unique_ptr<DownwardPass> make_warp_pass(Store& store, const Tree& tree);

namespace cpu {
std::unique_ptr<DownwardPass> make_lane_pass(Store& store);
}

}  // namespace virial
