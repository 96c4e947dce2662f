// The kernels of tile_pairs.cuh, in each shape that is used.
#pragma once

#include "sim/compute/kernel.inl"
#include "sim/modules/gravity/direct/tile_shape.hpp"

#ifdef __CUDACC__
#include "sim/modules/gravity/direct/tile_pairs.cuh"
#define NAME_KERNELS(Name)
#else
#define NAME_KERNELS(Name)                        \
  static constexpr const auto& kSum = sum_##Name; \
  static constexpr const auto& kAdd = add_##Name;
#endif

// Any least number of resident blocks for add_* makes nvcc spend more registers on it, so none is given.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): these are names
#define MUTUAL_KERNELS(Name, ...)                                                                                     \
  using Name##Shape = cuda::TileShape<__VA_ARGS__>;                                                                   \
  CUDA_KERNEL(sum_##Name, Name##Shape::kThreads, Name##Shape::kBlocksPerSm,                                         \
              cuda::sum_tile_pairs<Name##Shape>(points, tasks, softening2, per_changeover, slots),                    \
              const Point<Name##Shape::Real>* __restrict__ points, cuda::TaskRange tasks,                             \
              Name##Shape::Real softening2, Name##Shape::Real per_changeover, Name##Shape::Real* __restrict__ slots) \
  CUDA_KERNEL(add_##Name, kItemGroup, 0, cuda::add_slots<Name##Shape>(slots, tasks, sums),                           \
              const Name##Shape::Real* __restrict__ slots, cuda::TaskRange tasks, double* sums)                       \
  struct Name : Name##Shape { NAME_KERNELS(Name) };
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

BEGIN_SHARED

MUTUAL_KERNELS(SmallTiles, float, 1, 4)
MUTUAL_KERNELS(MediumTiles, float, 1, 8)
MUTUAL_KERNELS(LargeTiles, float, 4, 12, 2)
MUTUAL_KERNELS(FarTiles, float, 1, 8, 4, true)
MUTUAL_KERNELS(SmallFloat64Tiles, double, 1, 2)
MUTUAL_KERNELS(MediumFloat64Tiles, double, 1, 4)
MUTUAL_KERNELS(LargeFloat64Tiles, double, 4, 4)

END_SHARED
