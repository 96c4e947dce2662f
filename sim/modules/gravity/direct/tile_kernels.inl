#pragma once

#include "sim/modules/gravity/direct/tiles.inl"

BEGIN_SHARED

TILE_KERNEL(sum_tile_accelerations, float, true, false)
TILE_KERNEL(sum_tile_potentials, float, false, false)
TILE_KERNEL(sum_own_tile_accelerations, float, true, true)
TILE_KERNEL(sum_own_tile_potentials, float, false, true)

END_SHARED
