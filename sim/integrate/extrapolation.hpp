#pragma once

#include <stop_token>

#include "sim/core/bodies.hpp"
#include "sim/core/close_pairs.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// Of those with mass. It sums all their pairs dozens of times a step.
inline constexpr std::size_t kMostAdaptiveBodies = 256;

/// What happened to bodies on the host, besides their moves.
struct Passed {
  std::uint64_t evaluations = 0;  ///< of accelerations
  double work = 0;                ///< of relativity, bulges and collisions, as in Diagnostics
  double tracer_work = 0;
  std::vector<BodyPair> mergers;

  void add(const Passed& more) {
    evaluations += more.evaluations;
    work += more.work;
    tracer_work += more.tracer_work;
    mergers.insert(mergers.end(), more.mergers.begin(), more.mergers.end());
  }
};

/// Limits the forces to what the far part of a changeover leaves, but for those between each body and its partner.
struct NearPart {
  double changeover = 0;  ///< zero for none
  std::vector<std::size_t> partners;
};

/// Moves the bodies on by `dt` in float64, in as many substeps as close encounters call for: leapfrog extrapolated to
/// zero step, of order up to 16 (Gragg 1965; Bulirsch and Stoer 1966). It keeps nothing between calls. Bodies that
/// merge go on as one, and end in the same place.
Passed advance_adaptively(Bodies& bodies, const Physics& physics, double dt, const std::stop_token& stop,
                          const NearPart& part = {});

}  // namespace virial
