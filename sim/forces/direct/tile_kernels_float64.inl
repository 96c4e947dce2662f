// A program of its own, as OpenCL C has no templates.
#pragma once

#ifdef __OPENCL_VERSION__
#define Real double
#define REAL_IS_DOUBLE
#endif

#include "sim/forces/direct/tiles.inl"

BEGIN_SHARED

TILE_KERNEL(sum_wide_tile_pulls, double, true)
TILE_KERNEL(sum_wide_tile_depths, double, false)

END_SHARED
