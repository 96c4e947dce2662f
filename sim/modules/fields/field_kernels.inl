#pragma once

#include "sim/modules/fields/friction.inl"

BEGIN_SHARED

KERNEL(add_float32_potentials, GLOBAL const Body* bodies, Potentials potentials, uint acceleration, FIELD_PARAMETERS) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  float room[4];
  if (is_active(field, row)) give_potentials(room, &potentials, bodies[row], field, row, acceleration != 0);
}

KERNEL(slow_in_float32_potentials, GLOBAL const Body* bodies, GLOBAL Vector* velocities, Potentials potentials,
       Dispersions table, Float64 per_speed, Float64 loss) {
  TAKE_ITEM(row);
  float room[4];
  if (has_mass(bodies[row]))
    velocities[row] = slowed(room, &potentials, &table, bodies[row], velocities[row], per_speed, loss);
}

// What a satellite holds, where lengths and speeds count in units for which its potential is -1 / sqrt(r^2 + 1).
STRUCT(BoundRegion) {
  Vector centre;
  Vector velocity;
  Float64 per_length;
  Float64 per_speed;
  Float64 radius2;
};

KERNEL(kick_bound_bodies, GLOBAL const Body* bodies, GLOBAL Vector* velocities, BoundRegion region, Vector kick) {
  TAKE_ITEM(row);
  float distance2 = 0;
  float speed2 = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const float offset = to_float(scaled(bodies[row].position[axis], region.centre.axis[axis], region.per_length));
    const float along = to_float(scaled(velocities[row].axis[axis], region.velocity.axis[axis], region.per_speed));
    distance2 += offset * offset;
    speed2 += along * along;
  }
  if (distance2 > to_float(region.radius2) || speed2 * square_root(distance2 + 1) > 2) return;
  for (int axis = 0; axis < 3; ++axis)
    velocities[row].axis[axis] = float64_add(velocities[row].axis[axis], kick.axis[axis]);
}

END_SHARED
