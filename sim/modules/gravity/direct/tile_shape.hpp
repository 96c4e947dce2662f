// How tile_pairs.cuh cuts up its work.
#pragma once

#include "sim/core/point.hpp"

namespace virial::cuda {

inline constexpr unsigned kWarp = 32;

template <class RealType, unsigned Warps, unsigned PerLane, unsigned Unroll = 4, bool IsFar = false>
struct TileShape {
  using Real = RealType;
  static constexpr unsigned kWarps = Warps;
  static constexpr unsigned kPerLane = PerLane;  ///< targets that a lane keeps in registers
  static constexpr unsigned kUnroll = Unroll;
  static constexpr bool kIsFar = IsFar;  ///< it sums the far part of a changeover
  static constexpr unsigned kThreads = kWarp * Warps;
  static constexpr unsigned kBlocksPerSm = 16 / Warps;  ///< leaves 128 registers a thread
  static constexpr unsigned kBodies = kThreads * PerLane;
  static constexpr unsigned kSlot = 6 * kBodies;  ///< x, y, z of the targets, then of the sources
};

/// One launch's run of tasks. Task t pairs tile t % tiles with the tile t / tiles places on, cyclically; the first
/// tiles * (tiles + 1) / 2 tasks meet every pair once.
struct TaskRange {
  unsigned tiles;
  unsigned first_gap;   ///< of the first task
  unsigned first_tile;  ///< of the first task
  unsigned count;
};

}  // namespace virial::cuda
