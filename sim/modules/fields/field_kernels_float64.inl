#pragma once

#include "sim/compute/real_is_double.inl"

#include "sim/modules/fields/friction.inl"

BEGIN_SHARED

KERNEL(add_float64_potentials, GLOBAL const Body* bodies, Potentials potentials, uint acceleration, FIELD_PARAMETERS) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  double room[4];
  if (is_active(field, row)) give_potentials(room, &potentials, bodies[row], field, row, acceleration != 0);
}

KERNEL(slow_in_float64_potentials, GLOBAL const Body* bodies, GLOBAL Vector* velocities, Potentials potentials,
       Dispersions table, Float64 per_speed, Float64 loss) {
  TAKE_ITEM(row);
  double room[4];
  if (has_mass(bodies[row]))
    velocities[row] = slowed(room, &potentials, &table, bodies[row], velocities[row], per_speed, loss);
}

END_SHARED
