#pragma once

#include "sim/compute/real_is_double.inl"

#include "sim/modules/gravity/direct/tiles.inl"

BEGIN_SHARED

TILE_KERNEL(sum_float64_tile_accelerations, double, true, false, false)
TILE_KERNEL(sum_float64_tile_potentials, double, false, false, false)
TILE_KERNEL(sum_float64_own_tile_accelerations, double, true, true, false)
TILE_KERNEL(sum_float64_own_tile_potentials, double, false, true, false)
TILE_KERNEL(sum_float64_far_tile_accelerations, double, true, false, true)
TILE_KERNEL(sum_float64_far_tile_potentials, double, false, false, true)
TILE_KERNEL(sum_float64_far_own_tile_accelerations, double, true, true, true)
TILE_KERNEL(sum_float64_far_own_tile_potentials, double, false, true, true)

END_SHARED
