// What the columns of every run hold.
#pragma once

#include "sim/compute/wide.inl"

BEGIN_SHARED

// As the host's Point<double>.
STRUCT(Body) {
  Wide position[3];
  Wide mass;
}
ALIGNED(32);

FUNCTION bool has_mass(Body body) { return bits_of(body.mass) << 1 != 0; }

// From the source's coordinates to a ReferenceFrame's.
STRUCT(Scaling) {
  Vector origin;
  Wide per_length;
  Wide per_mass;
};

FUNCTION Wide scaled(Wide value, Wide origin, Wide scale) { return wide_mul(wide_sub(value, origin), scale); }

// The sum of the force terms at each body: an acceleration, then the depth of the potential well. It is in the units of
// the pass's frame, and in one of two columns, by the precision of the run.
STRUCT(FieldView) {
  GLOBAL Quad* narrow;
  GLOBAL Wide* wide;
  GLOBAL const uint* active;  // flags; null for all
  uint adds;                  // or else replaces
};

#define FIELD_PARAMETERS GLOBAL Quad *narrow, GLOBAL Wide *wide, GLOBAL const uint *active, uint adds
#define FIELD_VIEW \
  { narrow, wide, active, adds }

FUNCTION bool is_active(FieldView field, uint row) { return !field.active || field.active[row] != 0; }

FUNCTION Vector acceleration_of(FieldView field, uint row, Wide unit) {
  Vector sum;
  if (field.wide) {
    for (int axis = 0; axis < 3; ++axis) sum.axis[axis] = field.wide[4 * (ulong)row + axis];
  } else {
    const Quad value = field.narrow[row];
    const Vector widened = {{to_wide(value.x), to_wide(value.y), to_wide(value.z)}};
    sum = widened;
  }
  const Vector scaled_sum = {{wide_mul(unit, sum.axis[0]), wide_mul(unit, sum.axis[1]), wide_mul(unit, sum.axis[2])}};
  return scaled_sum;
}

FUNCTION Wide potential_of(FieldView field, uint row, Wide unit) {
  return wide_negated(wide_mul(unit, field.wide ? field.wide[4 * (ulong)row + 3] : to_wide(field.narrow[row].w)));
}

// A pass gives the acceleration if `pull`, and else the depth, so that measuring the energy never changes a run.
FUNCTION void give_wide_field(FieldView field, uint row, bool pull, const Wide* values) {
  if (!is_active(field, row)) return;
  UNROLL
  for (int k = 0; k < 4; ++k) {
    if (pull != (k < 3)) continue;
    if (field.wide) {
      GLOBAL Wide* place = field.wide + 4 * (ulong)row + k;
      *place = field.adds ? wide_add(*place, values[k]) : values[k];
    } else {
      GLOBAL float* place = (GLOBAL float*)(field.narrow + row) + k;
      *place = (field.adds ? *place : 0) + to_float(values[k]);
    }
  }
}

// For a term that runs only where the column is the narrow one.
FUNCTION void give_narrow_field(FieldView field, uint row, bool pull, Quad value) {
  if (!is_active(field, row)) return;
  const Quad before = field.adds ? field.narrow[row] : quad(0, 0, 0, 0);
  if (pull) {
    field.narrow[row] = quad(before.x + value.x, before.y + value.y, before.z + value.z, before.w);
  } else {
    ((GLOBAL float*)(field.narrow + row))[3] = before.w + value.w;
  }
}

END_SHARED
