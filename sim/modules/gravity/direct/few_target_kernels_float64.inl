#pragma once

#include "sim/compute/real_is_double.inl"

#include "sim/modules/gravity/direct/few_targets.inl"

BEGIN_SHARED

KERNEL(acceleration_few_in_float64, GLOBAL const Body* bodies, GLOBAL const Float64* softenings,
       GLOBAL const uint* row_of_body, GLOBAL const uint* target_rows, FewTargetsPass pass, GLOBAL Vector* parts) {
  TAKE_ITEM(i);
  double sum[3] = {0, 0, 0};
  parts[i] = acceleration_of_band(sum, bodies, softenings, row_of_body, &pass, target_rows[i % pass.targets],
                                  i / pass.targets);
}

END_SHARED
