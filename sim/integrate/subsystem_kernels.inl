// The fast bodies as a system of their own, in arrays of their own. A member is a body's place in those.
#pragma once

#include "sim/compute/subgroup.inl"
#include "sim/integrate/rungs.inl"
#include "sim/physics/physics.inl"

BEGIN_SHARED

STRUCT(Members) {
  GLOBAL SubsystemClock* clock;
  GLOBAL const ulong* words;  // each member's body, above its row
  GLOBAL Body* bodies;
  GLOBAL Vector* velocities;
  GLOBAL Float64* softenings;
  GLOBAL uint* rungs;
  GLOBAL float* demands2;
  GLOBAL uint* heavy;
};

#define SUBSYSTEM_PARAMETERS                                                                                       \
  GLOBAL SubsystemClock *clock, GLOBAL const ulong *words, GLOBAL Body *own_bodies, GLOBAL Vector *own_velocities, \
      GLOBAL Float64 *own_softenings, GLOBAL uint *own_rungs, GLOBAL float *own_demands2, GLOBAL uint *own_heavy
#define SUBSYSTEM_VIEW \
  { clock, words, own_bodies, own_velocities, own_softenings, own_rungs, own_demands2, own_heavy }

// In any order, ready for a sort by their numbers.
KERNEL(list_fast_bodies, GLOBAL const uint* rungs, uint slow_rung, GLOBAL const uint* body_of_row, GLOBAL uint* flags,
       GLOBAL SubsystemClock* clock, GLOBAL ulong* words) {
  TAKE_ITEM(row);
  flags[row] = rungs[row] > slow_rung ? 1 : 0;
  if (rungs[row] > slow_rung) words[add_atomically(&clock->listed, 1)] = (ulong)body_of_row[row] << 32 | row;
}

KERNEL(gather_members, SUBSYSTEM_PARAMETERS, GLOBAL const Body* bodies, GLOBAL const Float64* softenings,
       GLOBAL const uint* rungs, GLOBAL const float* demands2, GLOBAL const uint* heavy, RungRule rule) {
  TAKE_ITEM(i);
  const Members own = SUBSYSTEM_VIEW;
  const uint row = (uint)own.words[i];
  own.bodies[i] = bodies[row];
  if (softenings) own.softenings[i] = softenings[row];
  own.rungs[i] = rungs[row];
  own.demands2[i] = demands2[row];
  for (uint k = 0; k < rule.heavy; ++k) {
    if (heavy[k] == (uint)(own.words[i] >> 32)) own.heavy[add_atomically(&own.clock->heavy, 1)] = i;
  }
}

// So that a pass gives them the field of the others alone. Its errors are judged against the last field, for which a
// tenth of the strongest that would suit the rung `outer` stands.
KERNEL(hide_members, GLOBAL const ulong* words, GLOBAL Body* bodies, GLOBAL const Float64* softenings, RungRule rule,
       uint outer, GLOBAL Quad* in_float32) {
  TAKE_ITEM(i);
  const uint row = (uint)words[i];
  const float softening = larger(softening_at(softenings, row, &rule), to_float(rule.finest));
  bodies[row].mass = to_float64(0);
  in_float32[row] = quad(0.1F * softening * (float)(1U << 2 * outer) / fabs(to_float(rule.demand)), 0, 0, 0);
}

KERNEL(show_members, GLOBAL const ulong* words, GLOBAL const Body* own_bodies, GLOBAL Body* bodies) {
  TAKE_ITEM(i);
  bodies[(uint)words[i]].mass = own_bodies[i].mass;
}

KERNEL(judge_outer_field, GLOBAL SubsystemClock* clock, GLOBAL const ulong* words, FIELD_PARAMETERS,
       GLOBAL const Float64* softenings, RungRule rule) {
  TAKE_ITEM(i);
  const FieldView field = FIELD_VIEW;
  const float demand2 = demand2_of(field, softenings, (uint)words[i], &rule);
  raise_atomically(&clock->outer_rung, rung_for_demand(demand2, demand2));
}

// The ordinary kick gives the whole field for half of a member's step. This adds the others' for the rest of half of
// the `span`.
KERNEL(kick_by_outer_field, SUBSYSTEM_PARAMETERS, GLOBAL Vector* velocities, FIELD_PARAMETERS, uint span,
       RungRule rule) {
  TAKE_ITEM(i);
  const Members own = SUBSYSTEM_VIEW;
  const FieldView field = FIELD_VIEW;
  const uint row = (uint)own.words[i];
  kick_for(velocities, field, row, (float)(span - ticks_at(own.rungs[i])), &rule);
  own.velocities[i] = velocities[row];
  raise_atomically(&own.clock->deepest, own.rungs[i]);
}

// Times count from the start of the `span`. Its last substep is a drift alone.
KERNEL(advance_subsystem_clock, GLOBAL SubsystemClock* clock, uint span) {
  TAKE_ITEM(only);
  SubsystemClock next = clock[only];
  next.updates += next.due;
  next.due = 0;
  next.before = next.now;
  next.now = least(next.now + ticks_at(next.deepest), span);
  next.coarsest = next.now < span ? kDeepestRung - lowest_bit(next.now) : kDeepestRung + 1;
  if (next.now < span) next.deepest = next.coarsest;
  next.substeps += next.now < span ? 1 : 0;
  clock[only] = next;
}

// A point is two quads, whose sum is its place. They also hold its mass, and its part of the squared softening.
KERNEL(drift_members, SUBSYSTEM_PARAMETERS, Float64 tick, Scaling scaling, Float64 softening, float floor2,
       GLOBAL Quad* points, GLOBAL uint* due) {
  TAKE_ITEM(i);
  const Members own = SUBSYSTEM_VIEW;
  const Float64 drift = float64_mul(tick, to_float64((float)(own.clock->now - own.clock->before)));
  Body body = own.bodies[i];
  float high[3];
  float low[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    body.position[axis] = float64_add(body.position[axis], float64_mul(drift, own.velocities[i].axis[axis]));
    const Float64 place = scaled(body.position[axis], scaling.origin.axis[axis], scaling.per_length);
    high[axis] = to_float(place);
    low[axis] = to_float(float64_sub(place, to_float64(high[axis])));
  }
  own.bodies[i] = body;
  const float length = to_float(float64_mul(own.softenings ? own.softenings[i] : softening, scaling.per_length));
  points[i] = quad(high[0], high[1], high[2], to_float(float64_mul(body.mass, scaling.per_mass)));
  points[items + i] = quad(low[0], low[1], low[2], half_square(length, floor2));
  if (own.rungs[i] >= own.clock->coarsest) due[add_atomically(&own.clock->due, 1)] = i;
}

CONSTANT(kPairLanes, kSubgroup > 1 ? 1 : 8);  // of a CPU's vector

FUNCTION void add_member(float* x, float* y, float* z, GLOBAL const Quad* points, uint count, ulong source, Quad high,
                         Quad low) {
  const Quad other = load_constant(points + source);
  const Quad rest = load_constant(points + count + source);
  float sum[3] = {*x, *y, *z};
  add_acceleration(sum, (other.x - high.x) + (rest.x - low.x), (other.y - high.y) + (rest.y - low.y),
                   (other.z - high.z) + (rest.z - low.z), other.w, rest.w + low.w);
  *x = sum[0], *y = sum[1], *z = sum[2];
}

FUNCTION Quad sum_members(Warp warp, GLOBAL const Quad* points, uint count, uint target, float scale) {
  const Quad high = points[target];
  const Quad low = points[count + target];
  float sums[3][kPairLanes] = {{0}};
  uint first = subgroup_lane();
  UNROLL_BY(4)
  for (; first + kPairLanes <= count; first += kSubgroup * kPairLanes) {
    FOR_VECTOR(k, kPairLanes)
    add_member(sums[0] + k, sums[1] + k, sums[2] + k, points, count, (ulong)first + k, high, low);
  }
  for (; first < count; ++first) add_member(sums[0], sums[1], sums[2], points, count, first, high, low);
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {  // NOLINT(modernize-loop-convert)
    for (int k = 1; k < kPairLanes; ++k) sums[axis][0] += sums[axis][k];
    sums[axis][0] = scale * subgroup_sum(warp, sums[axis][0], kSubgroup);
  }
  return quad(sums[0][0], sums[1][0], sums[2][0], 0);
}

// A subgroup sums the pairs of each due member, ends its step and begins the next.
VECTOR_KERNEL(change_members_steps, SUBSYSTEM_PARAMETERS, uint count, GLOBAL const Quad* points, GLOBAL const uint* due,
              float scale, RungRule rule, GLOBAL Quad* own_field) {
  FORM_WARP(warp, 1);
  const Members own = SUBSYSTEM_VIEW;
  const FieldView field = {own_field, 0, 0, 0};  // NOLINT(modernize-use-nullptr)
  rule.heavy = own.clock->heavy;
  for (uint entry = SUBGROUP_INDEX; entry < own.clock->due; entry += items) {
    const uint i = due[entry];
    const Quad acceleration = sum_members(warp, points, count, i, scale);
    if (subgroup_lane() == 0) {
      own_field[i] = acceleration;
      const float demand2 =
          whole_demand2_of(own.bodies, field, own.softenings, own.heavy, 0, i, &rule);  // NOLINT(modernize-use-nullptr)
      const uint wanted = rung_for_demand(demand2, own.demands2[i]);
      const uint rung = least(greatest(wanted, own.clock->coarsest), kDeepestRung);
      if (wanted > kDeepestRung) raise_atomically(&own.clock->too_deep, 1);
      kick_for(own.velocities, field, i, (float)(ticks_at(own.rungs[i]) + ticks_at(rung)), &rule);
      own.demands2[i] = demand2;
      own.rungs[i] = rung;
      raise_atomically(&own.clock->deepest, rung);
    }
  }
}

// After the drift of all bodies. The rows keep their former rungs, as those are the ones that have been counted.
KERNEL(return_members, SUBSYSTEM_PARAMETERS, GLOBAL Body* bodies, GLOBAL Vector* velocities, GLOBAL float* demands2,
       GLOBAL uint* active, GLOBAL uint* failed) {
  TAKE_ITEM(i);
  const Members own = SUBSYSTEM_VIEW;
  const uint row = (uint)own.words[i];
  bodies[row] = own.bodies[i];
  velocities[row] = own.velocities[i];
  demands2[row] = own.demands2[i];
  active[row] = ticks_at(own.rungs[i]);
  for (int axis = 0; axis < 3; ++axis) {  // NOLINT(modernize-loop-convert)
    if (!float64_is_finite(own.bodies[i].position[axis])) raise_atomically(failed, 1);
  }
}

END_SHARED
