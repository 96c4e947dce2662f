#pragma once

#include "sim/forces/fields/wells.inl"

BEGIN_SHARED

KERNEL(add_narrow_wells, GLOBAL const Body* bodies, Wells wells, uint pull, FIELD_PARAMETERS) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  float room[4];
  if (is_active(field, row)) give_wells(room, &wells, bodies[row], field, row, pull != 0);
}

KERNEL(slow_in_narrow_wells, GLOBAL const Body* bodies, GLOBAL Vector* velocities, Wells wells, Wide per_speed,
       Wide loss) {
  TAKE_ITEM(row);
  float room[4];
  if (has_mass(bodies[row])) velocities[row] = slowed(room, &wells, bodies[row], velocities[row], per_speed, loss);
}

END_SHARED
