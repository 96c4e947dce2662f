#pragma once

#include "sim/forces/direct/tiles.inl"

BEGIN_SHARED

TILE_KERNEL(sum_tile_pulls, float, true)
TILE_KERNEL(sum_tile_depths, float, false)

END_SHARED
