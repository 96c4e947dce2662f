#pragma once

#include "sim/modules/gravity/direct/few_targets.inl"

BEGIN_SHARED

// In any order, as each target's sums are its own.
KERNEL(list_active, GLOBAL const uint* active, GLOBAL uint* count, GLOBAL uint* target_rows) {
  TAKE_ITEM(row);
  if (active[row] != 0) target_rows[add_atomically(count, 1)] = row;
}

KERNEL(acceleration_few_in_float32, GLOBAL const Body* bodies, GLOBAL const Float64* softenings,
       GLOBAL const uint* row_of_body, GLOBAL const uint* target_rows, FewTargetsPass pass, GLOBAL Vector* parts) {
  TAKE_ITEM(i);
  float sum[3] = {0, 0, 0};
  parts[i] = acceleration_of_band(sum, bodies, softenings, row_of_body, &pass, target_rows[i % pass.targets],
                                  i / pass.targets);
}

// Adds the later of `groups` runs of items to the first.
KERNEL(fold_bands, GLOBAL Vector* parts, uint groups) {
  TAKE_ITEM(i);
  Vector sum = parts[i];
  for (uint group = 1; group < groups; ++group) {
    for (int axis = 0; axis < 3; ++axis)
      sum.axis[axis] = float64_add(sum.axis[axis], parts[group * items + i].axis[axis]);
  }
  parts[i] = sum;
}

KERNEL(give_few, GLOBAL const Vector* parts, GLOBAL const uint* target_rows, Float64 scale, FIELD_PARAMETERS) {
  TAKE_ITEM(i);
  const FieldView field = FIELD_VIEW;
  const Vector sum = parts[i];
  const Float64 values[4] = {float64_mul(scale, sum.axis[0]), float64_mul(scale, sum.axis[1]),
                             float64_mul(scale, sum.axis[2]), 0};
  give_float64_field(field, target_rows[i], true, values);
}

END_SHARED
