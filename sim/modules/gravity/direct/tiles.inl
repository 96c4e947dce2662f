// Direct summation by groups. A lane holds a few targets, and its group shares a tile of sources. The sources are split
// into bands, each with sums of its own, so that few bodies still fill the device.
#pragma once

#include "sim/physics/physics.inl"

BEGIN_SHARED

CONSTANT(kTile, 128);
CONSTANT(kTileTargets, 4);

#if defined(IS_GPU) || defined(__CUDACC__)
#define UNROLL_TILE UNROLL_BY(16)
#else
#define UNROLL_TILE
#endif

// Adds those of the tiles from `first_tile` to `end_tile` that fall to this group's band. Points and sums are in fours.
REAL_FUNCTION void sum_tiles(bool acceleration, bool own_softs, bool is_far, Real per_changeover,
                             GLOBAL const Real* points, GLOBAL const Real* softs, uint padded, uint bands,
                             uint first_tile, uint end_tile, Real softening2, Real floor2, GLOBAL Real* sums,
                             LOCAL Real* tile) {
  const uint band = group_index() % bands;
  const uint first = group_index() / bands * (kTileTargets * kTile) + lane_index();
  GLOBAL Real* own = sums + 4 * ((ulong)band * padded + first);
  Real targets[kTileTargets][4];
  Real totals[kTileTargets][4];
  UNROLL
  for (int t = 0; t < kTileTargets; ++t) {
    for (int k = 0; k < 3; ++k) targets[t][k] = points[4 * (ulong)(first + t * kTile) + k];
    if (own_softs) targets[t][3] = softs[first + t * kTile];
    for (int k = 0; k < 4; ++k) totals[t][k] = first_tile == 0 ? 0 : own[4 * t * kTile + k];
  }
  for (uint index = first_tile + band; index < end_tile; index += bands) {
    sync_group();
    for (int k = 0; k < 4; ++k) tile[k * kTile + lane_index()] = points[(4 * (ulong)index + k) * kTile + lane_index()];
    if (own_softs) tile[4 * kTile + lane_index()] = softs[index * kTile + lane_index()];
    sync_group();
    Real parts[kTileTargets][4] = {{0}};  // of one tile, before rounding errors would build up
    UNROLL_TILE
    for (uint j = 0; j < kTile; ++j) {
      UNROLL
      for (int t = 0; t < kTileTargets; ++t) {
        const Real dx = tile[4 * j] - targets[t][0];
        const Real dy = tile[4 * j + 1] - targets[t][1];
        const Real dz = tile[4 * j + 2] - targets[t][2];
        const Real mass = tile[4 * j + 3];
        const Real soft2 = own_softs ? targets[t][3] + tile[4 * kTile + j] : softening2;
        const Real distance2 = softened_distance2(dx, dy, dz, soft2);
        if (acceleration) {
          const Real cube = inverse_cube(distance2);
          add_scaled(parts[t], mass * (is_far ? far_inverse_cube(cube, distance2, per_changeover, (Real)1) : cube), dx,
                     dy, dz);
        } else {
          const Real felt = index * kTile + j == first + t * kTile ? 0 : mass;
          parts[t][3] += is_far ? felt * far_inverse(distance2, per_changeover, (Real)1)
                                : potential_depth(dx, dy, dz, felt, soft2, floor2);
        }
      }
    }
    UNROLL
    for (int k = 0; k < 4 * kTileTargets; ++k) totals[k / 4][k % 4] += parts[k / 4][k % 4];
  }
  UNROLL
  for (int k = 0; k < 4 * kTileTargets; ++k) own[k / 4 * 4 * kTile + k % 4] = totals[k / 4][k % 4];
}

#define TILE_KERNEL(name, Real, acceleration, own_softs, is_far)                                                       \
  GROUP_KERNEL(name, kTile, 1, GLOBAL const Real* points, GLOBAL const Real* softs, uint padded, uint bands,           \
               uint first_tile, uint end_tile, Real softening2, Real floor2, Real per_changeover, GLOBAL Real* sums) { \
    SHARED Real tile[((own_softs) ? 5 : 4) * kTile] ALIGNED(32);                                                       \
    sum_tiles(acceleration, own_softs, is_far, per_changeover, points, softs, padded, bands, first_tile, end_tile,     \
              softening2, floor2, sums, tile);                                                                         \
  }

END_SHARED
