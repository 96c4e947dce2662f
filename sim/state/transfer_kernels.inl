// Between rows on the device and bodies in the source's order. An item is one body, from `first` on.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

enum { kPositions, kVelocities, kAccelerations, kPotentials, kMasses };

KERNEL(take_in, uint first, int what, GLOBAL const Float64* values, GLOBAL const uint* row_of_body, GLOBAL Body* bodies,
       GLOBAL Vector* velocities) {
  TAKE_ITEM(i);
  const uint row = row_of_body[first + i];
  if (what == kMasses) bodies[row].mass = values[i];
  for (int axis = 0; axis < 3; ++axis) {
    if (what == kPositions) bodies[row].position[axis] = values[3 * i + axis];
    if (what == kVelocities) velocities[row].axis[axis] = values[3 * i + axis];
  }
}

// With `chosen`, of the bodies that it lists.
KERNEL(hand_out, uint first, GLOBAL const uint* chosen, int what, GLOBAL const uint* row_of_body,
       GLOBAL const Body* bodies, GLOBAL const Vector* velocities, FIELD_PARAMETERS, Float64 unit,
       GLOBAL Float64* values) {
  TAKE_ITEM(i);
  const FieldView field = FIELD_VIEW;
  const uint row = row_of_body[chosen ? chosen[first + i] : first + i];
  if (what == kPotentials || what == kMasses) {
    values[i] = what == kMasses ? bodies[row].mass : potential_of(field, row, unit);
    return;
  }
  GLOBAL const Vector* stored = what == kPositions ? (GLOBAL const Vector*)(bodies + row) : velocities + row;
  ((GLOBAL Vector*)values)[i] = what == kAccelerations ? acceleration_of(field, row, unit) : *stored;
}

// `values` has three of every `stride`. An item for each float keeps the stores contiguous, which matters most when
// they cross the bus.
KERNEL(write_floats, GLOBAL const uint* row_of_body, GLOBAL const Float64* values, uint stride, Vector origin,
       Float64 scale, GLOBAL float* floats) {
  TAKE_ITEM(i);
  const uint axis = i % 3;
  const Float64 zero = axis == 0 ? origin.axis[0] : axis == 1 ? origin.axis[1] : origin.axis[2];
  floats[i] = to_float(scaled(values[(ulong)row_of_body[i / 3] * stride + axis], zero, scale));
}

END_SHARED
