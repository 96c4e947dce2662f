#pragma once

#include "sim/compute/real_is_double.inl"

#include "sim/modules/gravity/direct/tiles.inl"

BEGIN_SHARED

TILE_KERNEL(sum_float64_tile_accelerations, double, true, false)
TILE_KERNEL(sum_float64_tile_potentials, double, false, false)
TILE_KERNEL(sum_float64_own_tile_accelerations, double, true, true)
TILE_KERNEL(sum_float64_own_tile_potentials, double, false, true)

END_SHARED
