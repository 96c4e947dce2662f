// What a step does besides in a periodic box, and in an expanding one.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

KERNEL(wrap_positions, GLOBAL Body* bodies, Wide box, Wide per_box) {
  TAKE_ITEM(row);
  const Body body = bodies[row];
  for (int axis = 0; axis < 3; ++axis) {
    const float laps = floor(to_float(wide_mul(body.position[axis], per_box)));
    if (laps == 0) continue;
    const Wide place = wide_sub(body.position[axis], wide_mul(box, to_wide(laps)));
    bodies[row].position[axis] = bits_of(place) >> 63 ? wide_add(place, box) : place;
  }
}

// Each item also sums m v^2 over its share.
KERNEL(scale_velocities, uint count, GLOBAL const Body* bodies, GLOBAL Vector* velocities, Wide factor,
       GLOBAL Wide* totals) {
  TAKE_ITEM(own);
  Wide sum = 0;
  FOR_SHARE(row, own, count) {
    Vector velocity = velocities[row];
    for (int axis = 0; axis < 3; ++axis) {  // NOLINT(modernize-loop-convert)
      velocity.axis[axis] = wide_mul(factor, velocity.axis[axis]);
      sum = wide_add(sum, wide_mul(bodies[row].mass, wide_mul(velocity.axis[axis], velocity.axis[axis])));
    }
    velocities[row] = velocity;
  }
  totals[own] = sum;
}

END_SHARED
