#pragma once

#include "sim/modules/gravity/direct/tiles.inl"

BEGIN_SHARED

TILE_KERNEL(sum_tile_accelerations, float, true, false, false)
TILE_KERNEL(sum_tile_potentials, float, false, false, false)
TILE_KERNEL(sum_own_tile_accelerations, float, true, true, false)
TILE_KERNEL(sum_own_tile_potentials, float, false, true, false)
TILE_KERNEL(sum_far_tile_accelerations, float, true, false, true)
TILE_KERNEL(sum_far_tile_potentials, float, false, false, true)
TILE_KERNEL(sum_far_own_tile_accelerations, float, true, true, true)
TILE_KERNEL(sum_far_own_tile_potentials, float, false, true, true)

END_SHARED
