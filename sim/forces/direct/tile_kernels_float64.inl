#pragma once

#include "sim/compute/real_is_double.inl"

#include "sim/forces/direct/tiles.inl"

BEGIN_SHARED

TILE_KERNEL(sum_wide_tile_pulls, double, true, false)
TILE_KERNEL(sum_wide_tile_depths, double, false, false)
TILE_KERNEL(sum_wide_own_tile_pulls, double, true, true)
TILE_KERNEL(sum_wide_own_tile_depths, double, false, true)

END_SHARED
