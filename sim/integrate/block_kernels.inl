// Block steps: the choice of rungs, the kicks and the drift.
#pragma once

#include "sim/engine/ticks.inl"
#include "sim/state/columns.inl"

BEGIN_SHARED

STRUCT(RungRule) {
  Float64 half_kick;  // of rung 0, times the field's unit
  Float64 per_length;
  Float64 per_mass;
  Float64 softening;  // unless each body has its own
  Float64 finest;     // of the bodies that are not heavy, whose pace a heavy one must keep
  Float64 demand;     // times the acceleration over the softening: the square of dt over the step that a body needs
  uint coarsest;      // of the rungs whose steps end now
  uint opens;         // whether a step lies ahead
  uint heavy;         // how many are listed
  uint is_softened;
  uint stripe_mask;  // the counts are kept in several stripes, or the atomics would queue up
};

FUNCTION float softening_at(GLOBAL const Float64* softenings, uint row, const RungRule* rule) {
  return to_float(softenings ? float64_mul(softenings[row], rule->per_length) : rule->softening);
}

// The greatest m / (r^2 + softening^2) of a heavy body, over that softening. Unlike its acceleration, that does not
// vanish in the softened core, where paths bend fastest. It also makes the heavy body keep pace with its neighbours,
// whose accelerations it would sample as noise.
FUNCTION float strongest_heavy(GLOBAL const Body* bodies, GLOBAL const Float64* softenings, GLOBAL const uint* heavy,
                               GLOBAL const uint* row_of_body, uint row, const RungRule* rule) {
  const float own = softening_at(softenings, row, rule);
  float strongest = 0;
  for (uint i = 0; i < rule->heavy; ++i) {
    const uint other_row = row_of_body[heavy[i]];
    const Body source = bodies[other_row];
    const float other = other_row == row ? to_float(rule->finest) : softening_at(softenings, other_row, rule);
    const float softening2 = (own * own + other * other) / 2;
    float distance2 = softening2;
    for (int axis = 0; axis < 3; ++axis) {
      const float offset = to_float(scaled(source.position[axis], bodies[row].position[axis], rule->per_length));
      distance2 += offset * offset;
    }
    const float length = square_root(larger(softening2, 1e-4F * distance2));  // far off, the softening is no matter
    strongest = larger(strongest, to_float(float64_mul(source.mass, rule->per_mass)) / distance2 / length);
  }
  return strongest;
}

// The fourth power of dt over the step that a body's acceleration calls for.
FUNCTION float demand2_of(FieldView field, GLOBAL const Float64* softenings, uint row, const RungRule* rule) {
  const Vector acceleration = acceleration_of(field, row, rule->demand);
  const float softening = larger(softening_at(softenings, row, rule), to_float(rule->finest));
  float sum = 0;
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (int axis = 0; axis < 3; ++axis) sum += to_float(acceleration.axis[axis]) * to_float(acceleration.axis[axis]);
  return sum / (softening * softening);
}

KERNEL(find_most_demand, FIELD_PARAMETERS, GLOBAL const Float64* softenings, RungRule rule, GLOBAL uint* most) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  const float demand2 = demand2_of(field, softenings, row, &rule);
  if (demand2 > 1) raise_atomically(most, bits_of_float(demand2));
}

// Into the entry after the last row's.
KERNEL(find_deepest_limit, GLOBAL uint* least_rungs) {
  TAKE_ITEM(row);
  if (least_rungs[row] > 0) raise_atomically(least_rungs + items, least_rungs[row]);
}

// Ends the steps that are due, and begins the next at the rung that suits the new acceleration, or else at its minimum
// rung, which it clears. The field's flags are null at the start, when no step lies behind.
KERNEL(change_steps, GLOBAL const Body* bodies, GLOBAL Vector* velocities, FIELD_PARAMETERS,
       GLOBAL const Float64* softenings, GLOBAL const uint* heavy, GLOBAL const uint* row_of_body,
       GLOBAL uint* least_rungs, RungRule rule, GLOBAL uint* rungs, GLOBAL float* demands2, GLOBAL RungCounts* counts,
       GLOBAL uint* failed) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, row)) return;
  const uint behind = active ? active[row] : 0;
  const uint before = active ? rungs[row] : 0;
  const float strongest = to_float(rule.demand) * strongest_heavy(bodies, softenings, heavy, row_of_body, row, &rule);
  float demand2 = rule.is_softened ? larger(demand2_of(field, softenings, row, &rule), strongest * strongest) : 0;
  // A step must suit its end too, or it would be longer going in than coming out, and the energy would drift.
  const float earlier2 = active ? demands2[row] : demand2;
  demands2[row] = demand2;
  if (demand2 > earlier2) demand2 *= demand2 / larger(earlier2, demand2 / 16);
  uint rung = 0;
  for (; demand2 > 1 && rung < kDeepestRung; ++rung) demand2 /= 16;
  if (least_rungs) {
    rung = greatest(rung, least_rungs[row]);
    least_rungs[row] = 0;
  }
  if (demand2 > 1 || rung > kDeepestRung) raise_atomically(&counts->too_deep, 1);
  rung = least(greatest(rung, rule.coarsest), kDeepestRung);

  const float share = (float)(behind + (rule.opens ? ticks_at(rung) : 0)) / kTicks;
  const Vector gain = acceleration_of(field, row, float64_mul(rule.half_kick, to_float64(share)));
  Vector velocity = velocities[row];
  for (int axis = 0; axis < 3; ++axis) {
    velocity.axis[axis] = float64_add(velocity.axis[axis], gain.axis[axis]);
    if (!float64_is_finite(velocity.axis[axis])) raise_atomically(failed, 1);
  }
  velocities[row] = velocity;
  rungs[row] = rung;
  if (rung == before || !rule.opens) return;
  counts += row & rule.stripe_mask;
  add_atomically(counts->bodies + before, ~0U);
  add_atomically(counts->bodies + rung, 1);
}

KERNEL(drift_and_wake, GLOBAL Body* bodies, GLOBAL const Vector* velocities, Float64 drift, GLOBAL const uint* rungs,
       uint coarsest, GLOBAL uint* active, GLOBAL uint* failed) {
  TAKE_ITEM(row);
  Body body = bodies[row];
  for (int axis = 0; axis < 3; ++axis) {
    body.position[axis] = float64_add(body.position[axis], float64_mul(drift, velocities[row].axis[axis]));
    if (!float64_is_finite(body.position[axis])) raise_atomically(failed, 1);
  }
  bodies[row] = body;
  active[row] = rungs[row] >= coarsest ? ticks_at(rungs[row]) : 0;
}

END_SHARED
