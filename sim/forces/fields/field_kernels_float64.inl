#pragma once

#include "sim/compute/real_is_double.inl"

#include "sim/forces/fields/friction.inl"

BEGIN_SHARED

KERNEL(add_wide_wells, GLOBAL const Body* bodies, Wells wells, uint pull, FIELD_PARAMETERS) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  double room[4];
  if (is_active(field, row)) give_wells(room, &wells, bodies[row], field, row, pull != 0);
}

KERNEL(slow_in_wide_wells, GLOBAL const Body* bodies, GLOBAL Vector* velocities, Wells wells, Dispersions table,
       Wide per_speed, Wide loss) {
  TAKE_ITEM(row);
  double room[4];
  if (has_mass(bodies[row]))
    velocities[row] = slowed(room, &wells, &table, bodies[row], velocities[row], per_speed, loss);
}

END_SHARED
