// Block steps: the choice of rungs, the kicks and the drift.
#pragma once

#include "sim/integrate/rungs.inl"

BEGIN_SHARED

KERNEL(find_most_demand, FIELD_PARAMETERS, GLOBAL const Float64* softenings, RungRule rule, GLOBAL uint* most) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  const float demand2 = demand2_of(field, softenings, row, &rule);
  if (demand2 > 1) raise_atomically(most, bits_of_float(demand2));
}

KERNEL(find_long_range_demand, GLOBAL const Quad* long_range, float demand, GLOBAL uint* most) {
  TAKE_ITEM(row);
  const Quad field = long_range[row];
  const float demand2 =
      (field.x * field.x + field.y * field.y + field.z * field.z) * (demand / field.w) * (demand / field.w);
  if (demand2 > 1) raise_atomically(most, bits_of_float(demand2));
}

// A body's kicks hold the long-range field as part of the whole. These are the ticks to add, so that it gets that part
// only where the longer steps end, which keeps the scheme symplectic.
FUNCTION int long_range_ticks(uint ticks, const RungRule* rule) {
  if (ticks == 0) return 0;
  return (int)(rule->coarsest <= rule->long_range_rung ? greatest(ticks, ticks_at(rule->long_range_rung)) : 0) -
         (int)ticks;
}

// Into the entry after the last row's.
KERNEL(find_deepest_limit, GLOBAL uint* rungs) {
  TAKE_ITEM(row);
  raise_atomically(rungs + items, least_rung_in(rungs[row]));
}

// Ends the steps that are due, and begins the next at the rung that suits the new acceleration, or else at its minimum
// rung, which it clears. The field's flags are null at the start, when no step lies behind.
KERNEL(change_steps, GLOBAL const Body* bodies, GLOBAL Vector* velocities, FIELD_PARAMETERS,
       GLOBAL const Float64* softenings, GLOBAL const uint* heavy, GLOBAL const uint* row_of_body, RungRule rule,
       GLOBAL Quad* long_range, GLOBAL uint* rungs, GLOBAL float* demands2, GLOBAL RungCounts* counts,
       GLOBAL uint* failed) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, row)) return;
  const uint behind = active ? active[row] : 0;
  const uint before = rung_in(rungs[row]);
  const float demand2 = whole_demand2_of(bodies, field, softenings, heavy, row_of_body, row, &rule);
  uint rung = greatest(rung_for_demand(demand2, active ? demands2[row] : demand2), least_rung_in(rungs[row]));
  demands2[row] = demand2;
  if (rung > kDeepestRung) raise_atomically(&counts->too_deep, 1);
  rung = least(greatest(rung, rule.coarsest), kDeepestRung);
  const uint ahead = rule.opens ? ticks_at(rung) : 0;
  const int more = long_range ? long_range_ticks(behind, &rule) + long_range_ticks(ahead, &rule) : 0;
  const FieldView slow = {long_range, 0, 0, 0};  // NOLINT(modernize-use-nullptr)
  if (more != 0) kick_for(velocities, slow, row, (float)more, &rule);
  if (!kick_for(velocities, field, row, (float)(behind + ahead), &rule)) raise_atomically(failed, 1);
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

// Raises the inverse of RungRule::clearance. `drift` and `fall` take a velocity and the field to twice the way that
// they make in the step. A planet may orbit many times in it, so a body that is many softenings away is taken to keep a
// part of its distance. If it does not, the heavy body's own acceleration shortens its step.
KERNEL(find_clearance, GLOBAL const Body* bodies, GLOBAL const Vector* velocities, FIELD_PARAMETERS,
       GLOBAL const Float64* softenings, GLOBAL const uint* heavy, GLOBAL const uint* row_of_body, RungRule rule,
       Float64 drift, Float64 fall, GLOBAL uint* nearness) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  const float finest = to_float(rule.finest);
  const float softening = larger(softening_at(softenings, row, &rule), finest);
  const float blur2 = (softening - finest) * (softening + finest) / 2;
  for (uint i = 0; i < rule.heavy; ++i) {
    const uint other = row_of_body[heavy[i]];
    if (other == row) continue;
    const Vector own_fall = acceleration_of(field, row, fall);
    const Vector other_fall = acceleration_of(field, other, fall);
    float distance2 = 0;
    float way = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const float offset = to_float(scaled(bodies[other].position[axis], bodies[row].position[axis], rule.per_length));
      distance2 += offset * offset;
      way += fabs(to_float(scaled(velocities[other].axis[axis], velocities[row].axis[axis], drift))) +
             fabs(to_float(float64_sub(own_fall.axis[axis], other_fall.axis[axis])));
    }
    const float distance = square_root(distance2);
    const float nearest = larger(distance - way, distance > 30 * softening ? distance / 4 : 0);
    const uint bits = bits_of_float(1 / larger(square_root(nearest * nearest + blur2), 1e-30F));
    if (bits > *nearness) raise_atomically(nearness, bits);
  }
}

END_SHARED
