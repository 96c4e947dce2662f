#pragma once

#include "sim/forces/direct/tiles.inl"

BEGIN_SHARED

TILE_KERNEL(sum_tile_pulls, float, true, false)
TILE_KERNEL(sum_tile_depths, float, false, false)
TILE_KERNEL(sum_own_tile_pulls, float, true, true)
TILE_KERNEL(sum_own_tile_depths, float, false, true)

END_SHARED
