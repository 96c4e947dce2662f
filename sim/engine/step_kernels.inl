// The integrators' passes over the bodies, and the sums that judge them. `unit` is the field's, and `kick` is that
// times the length of the kick.
#pragma once

#include "sim/tree/filing.inl"

BEGIN_SHARED

#define DRIFT_PARAMETERS                                                                                     \
  GLOBAL const Body *bodies, GLOBAL const Vector *velocities, FIELD_PARAMETERS, Float64 kick, Float64 drift, \
      GLOBAL Body *next_bodies, GLOBAL Vector *next_velocities, GLOBAL uint *failed
#define DRIFT_ARGUMENTS \
  bodies, velocities, in_float32, in_float64, active, adds, kick, drift, next_bodies, next_velocities, failed

FUNCTION Body move_row(uint row, DRIFT_PARAMETERS) {
  const FieldView field = FIELD_VIEW;
  const Vector gain = acceleration_of(field, row, kick);
  Body body = bodies[row];
  Vector velocity = velocities[row];
  bool finite = true;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    velocity.axis[axis] = float64_add(velocity.axis[axis], gain.axis[axis]);
    body.position[axis] = float64_add(body.position[axis], float64_mul(drift, velocity.axis[axis]));
    finite &= float64_is_finite(body.position[axis]);
  }
  next_bodies[row] = body;
  next_velocities[row] = velocity;
  if (!finite) raise_atomically(failed, 1);
  return body;
}

KERNEL(kick_and_drift, DRIFT_PARAMETERS) {
  TAKE_ITEM(row);
  move_row(row, DRIFT_ARGUMENTS);
}

// While a body is at hand, it also does its part for the next tree.
KERNEL(kick_and_drift_and_file, DRIFT_PARAMETERS, Vector origin, Bounds inner, GLOBAL TreeSummary* summary,
       FILING_PARAMETERS) {
  TAKE_ITEM(row);
  const Body body = move_row(row, DRIFT_ARGUMENTS);
  Bounds own = {{0, 0, 0}, {0, 0, 0}};
  widen_bounds(&own, body, origin);
  report_bounds(&summary->bounds, own, inner);
  file_body(body, row, items, grid, edges, bits, bins, words);
}

KERNEL(kick_alone, GLOBAL Vector* velocities, FIELD_PARAMETERS, Float64 kick, GLOBAL uint* failed) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  const Vector gain = acceleration_of(field, row, kick);
  Vector velocity = velocities[row];
  bool finite = true;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    velocity.axis[axis] = float64_add(velocity.axis[axis], gain.axis[axis]);
    finite &= float64_is_finite(velocity.axis[axis]);
  }
  velocities[row] = velocity;
  if (!finite) raise_atomically(failed, 1);
}

// Of m v^2, m times the potential, momentum and angular momentum.
CONSTANT(kTotals, 8);

// Each item sums its share of the bodies in the source's order, so that the totals do not depend on their rows.
KERNEL(sum_bodies, uint count, GLOBAL const uint* row_of_body, GLOBAL const Body* bodies,
       GLOBAL const Vector* velocities, FIELD_PARAMETERS, Float64 unit, GLOBAL Float64* totals) {
  TAKE_ITEM(own);
  const FieldView field = FIELD_VIEW;
  Float64 sums[kTotals] = {0};
  FOR_SHARE(i, own, count) {
    const uint row = row_of_body[i];
    const Body body = bodies[row];
    const Vector velocity = velocities[row];
    sums[1] = float64_add(sums[1], float64_mul(body.mass, potential_of(field, row, unit)));
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      const Float64 momentum = float64_mul(body.mass, velocity.axis[axis]);
      const Float64 turning = float64_sub(float64_mul(body.position[next], velocity.axis[last]),
                                          float64_mul(body.position[last], velocity.axis[next]));
      sums[0] = float64_add(sums[0], float64_mul(momentum, velocity.axis[axis]));
      sums[2 + axis] = float64_add(sums[2 + axis], momentum);
      sums[5 + axis] = float64_add(sums[5 + axis], float64_mul(body.mass, turning));
    }
  }
  for (int k = 0; k < kTotals; ++k) totals[kTotals * own + k] = sums[k];
}

// Adds the second half of the totals to the first. Halving keeps thousands of them from adding rounding of their own.
KERNEL(fold_totals, GLOBAL Float64* totals) {
  TAKE_ITEM(i);
  totals[i] = float64_add(totals[i], totals[items + i]);
}

END_SHARED
