// What a step does besides in a periodic box, and in an expanding one.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

KERNEL(wrap_positions, GLOBAL Body* bodies, Float64 box, Float64 per_box) {
  TAKE_ITEM(row);
  const Body body = bodies[row];
  for (int axis = 0; axis < 3; ++axis) {
    const float laps = floor(to_float(float64_mul(body.position[axis], per_box)));
    if (laps == 0) continue;
    const Float64 place = float64_sub(body.position[axis], float64_mul(box, to_float64(laps)));
    bodies[row].position[axis] = bits_of(place) >> 63 ? float64_add(place, box) : place;
  }
}

// Each item also sums m v^2 over its share.
KERNEL(scale_velocities, uint count, GLOBAL const Body* bodies, GLOBAL Vector* velocities, Float64 factor,
       GLOBAL Float64* totals) {
  TAKE_ITEM(own);
  Float64 sum = 0;
  FOR_SHARE(row, own, count) {
    Vector velocity = velocities[row];
    for (int axis = 0; axis < 3; ++axis) {  // NOLINT(modernize-loop-convert)
      velocity.axis[axis] = float64_mul(factor, velocity.axis[axis]);
      sum = float64_add(sum, float64_mul(bodies[row].mass, float64_mul(velocity.axis[axis], velocity.axis[axis])));
    }
    velocities[row] = velocity;
  }
  totals[own] = sum;
}

END_SHARED
