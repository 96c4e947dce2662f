// The softenings of bodies and cells, where each body has its own. walk.inl says how they are held.
#pragma once

#include "sim/modules/gravity/multipole/walk.inl"

BEGIN_SHARED

KERNEL(soften_bodies, GLOBAL const uint* rows, GLOBAL const Float64* lengths, Float64 per_length, float floor2,
       uint first, GLOBAL Soft* softs) {
  TAKE_ITEM(i);
  const Soft own = {half_square(to_float(float64_mul(lengths[rows[i]], per_length)), floor2), 0};
  softs[first + i] = own;
}

// `starts` are the cells' first bodies or first children, whose softenings begin at `first_part`.
KERNEL(soften_cells, GLOBAL const uint* starts, uint first, uint first_part, GLOBAL Soft* softs) {
  TAKE_ITEM(i);
  float low = 1e38F;
  float high = 0;
  for (uint part = starts[first + i]; part < starts[first + i + 1]; ++part) {
    const Soft own = softs[first_part + part];
    low = -larger(-low, own.range - own.middle);
    high = larger(high, own.middle + own.range);
  }
  const Soft whole = {(low + high) / 2, (high - low) / 2};
  softs[first + i] = whole;
}

END_SHARED
