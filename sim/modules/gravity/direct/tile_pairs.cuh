// The direct-summation kernel, which computes each pair once and applies it to both bodies.
//
// Bodies are cut into tiles, and a block takes one pair of tiles. It writes the two tiles' partial sums to a slot of
// its own, and a second kernel adds the slots up in a fixed order in float64. Without atomics, reruns are identical.
#pragma once

#include "sim/compute/context.hpp"
#include "sim/modules/gravity/direct/tile_shape.hpp"
#include "sim/physics/physics.inl"

namespace virial::cuda {

/// Meets a warp's targets with 32 sources, each stored twice in a row so that no index wraps. Lanes read different
/// sources, and hand each source's reaction on to the lane that reads it next.
template <class Shape, bool EqualMasses, class Real = typename Shape::Real>
__device__ __forceinline__ void meet_sources(const Point<Real> (&targets)[Shape::kPerLane],
                                             Real (&accelerations)[Shape::kPerLane][3], const Point<Real>* sources,
                                             Real (&reaction)[3], Real softening2, Real per_changeover) {
  const unsigned lane = threadIdx.x % kWarp;
#pragma unroll Shape::kUnroll
  for (unsigned turn = 0; turn < kWarp; ++turn) {
    const Point<Real> source = sources[lane + turn];
#pragma unroll
    for (unsigned k = 0; k < Shape::kPerLane; ++k) {
      const Real dx = source.x - targets[k].x;
      const Real dy = source.y - targets[k].y;
      const Real dz = source.z - targets[k].z;
      const Real distance2 = kernels::softened_distance2(dx, dy, dz, softening2);
      Real scale = kernels::inverse_cube(distance2);
      if constexpr (Shape::kIsFar) scale = kernels::far_inverse_cube(scale, distance2, per_changeover, Real{1});
      kernels::add_scaled(accelerations[k], EqualMasses ? scale : scale * source.mass, dx, dy, dz);
      kernels::add_scaled(reaction, EqualMasses ? scale : scale * targets[k].mass, dx, dy, dz);
    }
    for (Real& component : reaction) component = __shfl_sync(~0U, component, lane + 1);
  }
}

template <class Shape, class Real = typename Shape::Real>
__device__ __forceinline__ void sum_tile_pairs(const Point<Real>* __restrict__ points, TaskRange tasks, Real softening2,
                                               Real per_changeover, Real* __restrict__ slots) {
  constexpr unsigned kChunks = Shape::kBodies / kWarp;
  __shared__ Point<Real> staged[Shape::kWarps][2 * kWarp];
  __shared__ Real reactions[3][Shape::kBodies];

  const unsigned lane = threadIdx.x % kWarp;
  const unsigned warp = threadIdx.x / kWarp;
  const unsigned task = tasks.first_tile + blockIdx.x;
  const Point<Real>* target_tile = points + task % tasks.tiles * Shape::kBodies;
  const Point<Real>* source_tile =
      points + (task + tasks.first_gap + task / tasks.tiles) % tasks.tiles * Shape::kBodies;

  // Most tiles lie within one component of a galaxy, whose equal masses can be factored out of the sums.
  const Real target_mass = target_tile[0].mass;
  const Real source_mass = source_tile[0].mass;
  bool equal = true;
  Point<Real> targets[Shape::kPerLane];
  Real accelerations[Shape::kPerLane][3] = {};
#pragma unroll
  for (unsigned k = 0; k < Shape::kPerLane; ++k) {
    const unsigned i = k * Shape::kThreads + threadIdx.x;
    targets[k] = target_tile[i];
    equal &= targets[k].mass == target_mass && source_tile[i].mass == source_mass;
    for (auto& row : reactions) row[i] = 0;
  }
  equal = __syncthreads_and(equal);

  // Warps start on different parts of the source tile and move on together, so no two update one reaction at once.
  const auto source_index = [&](unsigned round) { return (round + warp * Shape::kPerLane) % kChunks * kWarp + lane; };
  Point<Real> next = source_tile[source_index(0)];
#pragma unroll 1
  for (unsigned round = 0; round < kChunks; ++round) {
    const unsigned j = source_index(round);
    staged[warp][lane] = staged[warp][lane + kWarp] = next;
    __syncwarp();
    next = source_tile[source_index(round + 1)];
    Real reaction[3] = {reactions[0][j], reactions[1][j], reactions[2][j]};
    if (equal) {
      meet_sources<Shape, true>(targets, accelerations, staged[warp], reaction, softening2, per_changeover);
    } else {
      meet_sources<Shape, false>(targets, accelerations, staged[warp], reaction, softening2, per_changeover);
    }
    for (unsigned axis = 0; axis < 3; ++axis) reactions[axis][j] = reaction[axis];
    __syncwarp();
    if ((round + 1) % Shape::kPerLane == 0) __syncthreads();
  }

  Real* slot = slots + blockIdx.x * Shape::kSlot;
#pragma unroll
  for (unsigned k = 0; k < Shape::kPerLane; ++k) {
    const unsigned i = k * Shape::kThreads + threadIdx.x;
    for (unsigned axis = 0; axis < 3; ++axis) {
      slot[axis * Shape::kBodies + i] = (equal ? source_mass : 1) * accelerations[k][axis];
      slot[(3 + axis) * Shape::kBodies + i] = (equal ? -target_mass : -1) * reactions[axis][i];
    }
  }
}

/// Adds one launch's slots to the sums, with a thread for each component of each body.
template <class Shape, class Real = typename Shape::Real>
__device__ __forceinline__ void add_slots(const Real* __restrict__ slots, TaskRange tasks, double* sums) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned tile = thread / (3 * Shape::kBodies);
  const unsigned item = thread % (3 * Shape::kBodies);
  if (tile >= tasks.tiles) return;
  double sum = 0;
  const unsigned gaps = divide_up(tasks.first_tile + tasks.count, tasks.tiles);
#pragma unroll 16
  for (unsigned row = 0; row < gaps; ++row) {
    const unsigned gap = tasks.first_gap + row;
    const unsigned partner = tile >= gap ? tile - gap : tile + tasks.tiles - gap;
    // Tasks before this launch wrap round to large numbers.
    const unsigned as_target = row * tasks.tiles + tile - tasks.first_tile;
    const unsigned as_source = row * tasks.tiles + partner - tasks.first_tile;
    sum += as_target < tasks.count ? slots[as_target * Shape::kSlot + item] : 0;
    sum += as_source < tasks.count && gap > 0 ? slots[as_source * Shape::kSlot + 3 * Shape::kBodies + item] : 0;
  }
  double& component = sums[4 * std::size_t{tile * Shape::kBodies + item % Shape::kBodies} + item / Shape::kBodies];
  if (tasks.first_gap == 0 && tasks.first_tile == 0) {
    component = sum;
  } else if (sum != 0) {
    component += sum;
  }
}

}  // namespace virial::cuda
