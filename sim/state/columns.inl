// What the columns of every run hold.
#pragma once

#include "sim/compute/float64.inl"

BEGIN_SHARED

// As the host's Point<double>.
STRUCT(Body) {
  Float64 position[3];
  Float64 mass;
}
ALIGNED(32);

FUNCTION bool has_mass(Body body) { return bits_of(body.mass) << 1 != 0; }

// From the source's coordinates to a ReferenceFrame's.
STRUCT(Scaling) {
  Vector origin;
  Float64 per_length;
  Float64 per_mass;
};

FUNCTION Float64 scaled(Float64 value, Float64 origin, Float64 scale) {
  return float64_mul(float64_sub(value, origin), scale);
}

// The sum of the force terms at each body: an acceleration, then the depth of the potential. It is in the units of
// the pass's frame, and in one of two columns, by the precision of the run.
STRUCT(FieldView) {
  GLOBAL Quad* in_float32;
  GLOBAL Float64* in_float64;
  GLOBAL const uint* active;  // flags; null for all
  uint adds;                  // or else replaces
};

#define FIELD_PARAMETERS GLOBAL Quad *in_float32, GLOBAL Float64 *in_float64, GLOBAL const uint *active, uint adds
#define FIELD_VIEW \
  { in_float32, in_float64, active, adds }

FUNCTION bool is_active(FieldView field, uint row) { return !field.active || field.active[row] != 0; }

FUNCTION Vector acceleration_of(FieldView field, uint row, Float64 unit) {
  Vector sum;
  if (field.in_float64) {
    for (int axis = 0; axis < 3; ++axis) sum.axis[axis] = field.in_float64[4 * (ulong)row + axis];
  } else {
    const Quad value = field.in_float32[row];
    const Vector converted = {{to_float64(value.x), to_float64(value.y), to_float64(value.z)}};
    sum = converted;
  }
  const Vector scaled_sum = {
      {float64_mul(unit, sum.axis[0]), float64_mul(unit, sum.axis[1]), float64_mul(unit, sum.axis[2])}};
  return scaled_sum;
}

FUNCTION Float64 potential_of(FieldView field, uint row, Float64 unit) {
  return float64_negated(
      float64_mul(unit, field.in_float64 ? field.in_float64[4 * (ulong)row + 3] : to_float64(field.in_float32[row].w)));
}

// A pass gives the acceleration if `pull`, and else the depth, so that measuring the energy never changes a run.
FUNCTION void give_float64_field(FieldView field, uint row, bool acceleration, const Float64* values) {
  if (!is_active(field, row)) return;
  UNROLL
  for (int k = 0; k < 4; ++k) {
    if (acceleration != (k < 3)) continue;
    if (field.in_float64) {
      GLOBAL Float64* place = field.in_float64 + 4 * (ulong)row + k;
      *place = field.adds ? float64_add(*place, values[k]) : values[k];
    } else {
      GLOBAL float* place = (GLOBAL float*)(field.in_float32 + row) + k;
      *place = (field.adds ? *place : 0) + to_float(values[k]);
    }
  }
}

// For a term that runs only where the column is the narrow one.
FUNCTION void give_float32_field(FieldView field, uint row, bool acceleration, Quad value) {
  if (!is_active(field, row)) return;
  const Quad before = field.adds ? field.in_float32[row] : quad(0, 0, 0, 0);
  if (acceleration) {
    field.in_float32[row] = quad(before.x + value.x, before.y + value.y, before.z + value.z, before.w);
  } else {
    ((GLOBAL float*)(field.in_float32 + row))[3] = before.w + value.w;
  }
}

END_SHARED
