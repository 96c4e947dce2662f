// Between the store and arrays of floats or doubles that another library keeps on the same device. Strides count items.
#pragma once

#include "sim/compute/real_is_double.inl"

#include "sim/state/columns.inl"

BEGIN_SHARED

FUNCTION double foreign_value(GLOBAL const float* values, uint is_float64, slong index) {
  return is_float64 ? ((GLOBAL const double*)values)[index] : (double)values[index];
}

// Each item takes a share of the bodies, and leaves their mass and how many have any. That is negative if one is bad.
KERNEL(take_foreign, uint count, GLOBAL const float* masses, uint float64_masses, slong mass_stride,
       GLOBAL const float* positions, uint float64_positions, slong body_stride, slong axis_stride,
       GLOBAL const uint* row_of_body, GLOBAL Body* bodies, GLOBAL Float64* totals) {
  TAKE_ITEM(sharer);
  double mass = 0;
  double massive = 0;
  for (uint i = sharer; i < count; i += items) {
    const double own = foreign_value(masses, float64_masses, i * mass_stride);
    Body body;
    bool is_sound = own >= 0 && own < 1e300;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double place = foreign_value(positions, float64_positions, i * body_stride + axis * axis_stride);
      is_sound = is_sound && place > -1e300 && place < 1e300;
      body.position[axis] = place;
    }
    body.mass = own;
    bodies[row_of_body[i]] = body;
    mass += own;
    massive += !is_sound ? -1e10 : own > 0 ? 1 : 0;
  }
  totals[2 * sharer] = mass;
  totals[2 * sharer + 1] = massive;
}

KERNEL(give_foreign, GLOBAL const uint* row_of_body, FIELD_PARAMETERS, Float64 acceleration_unit,
       Float64 potential_unit, uint is_float64, GLOBAL float* accelerations, GLOBAL float* potentials) {
  TAKE_ITEM(i);
  const FieldView field = FIELD_VIEW;
  const Vector acceleration = acceleration_of(field, row_of_body[i], acceleration_unit);
  for (int axis = 0; axis < 4; ++axis) {
    GLOBAL float* values = axis < 3 ? accelerations : potentials;
    const ulong index = axis < 3 ? 3 * (ulong)i + axis : i;
    const Float64 value = axis < 3 ? acceleration.axis[axis] : potential_of(field, row_of_body[i], potential_unit);
    if (is_float64) {
      ((GLOBAL Float64*)values)[index] = value;
    } else {
      values[index] = to_float(value);
    }
  }
}

END_SHARED
