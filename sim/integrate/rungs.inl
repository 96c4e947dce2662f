// Which rung a body needs.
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
  Float64 clearance;  // no body comes nearer to a heavy one in this step, counting softening beyond the finest
  uint coarsest;      // of the rungs whose steps end now
  uint opens;         // whether a step lies ahead
  uint heavy;         // how many are listed
  uint is_softened;
  uint stripe_mask;      // the counts are kept in several stripes, or the atomics would queue up
  uint long_range_rung;  // the deepest at which the long-range field kicks
};

CONSTANT(kMostHeavy, 64);

STRUCT(SubsystemClock) {
  uint before;
  uint now;
  uint coarsest;  // of the rungs whose steps end now; beyond the deepest if nothing is to be done
  uint deepest;
  uint due;
  uint listed;
  uint outer_rung;  // that the others' field needs
  uint too_deep;
  uint heavy;
  uint substeps;  // this and the next are running sums
  uint updates;
};

FUNCTION float softening_at(GLOBAL const Float64* softenings, uint row, const RungRule* rule) {
  return to_float(softenings ? float64_mul(softenings[row], rule->per_length) : rule->softening);
}

// The greatest strength of a heavy body. Its own makes it keep pace with its neighbours, whose accelerations it would
// sample as noise.
FUNCTION float strongest_heavy(GLOBAL const Body* bodies, GLOBAL const Float64* softenings, GLOBAL const uint* heavy,
                               GLOBAL const uint* row_of_body, uint row, const RungRule* rule) {
  const float own = softening_at(softenings, row, rule);
  float strongest = 0;
  for (uint i = 0; i < rule->heavy; ++i) {
    const uint other_row = row_of_body ? row_of_body[heavy[i]] : heavy[i];
    const Body source = bodies[other_row];
    const float other = other_row == row ? to_float(rule->finest) : softening_at(softenings, other_row, rule);
    const float softening2 = (own * own + other * other) / 2;
    float distance2 = softening2 + (other_row == row ? to_float(rule->clearance) * to_float(rule->clearance) : 0);
    for (int axis = 0; axis < 3; ++axis) {
      const float offset = to_float(scaled(source.position[axis], bodies[row].position[axis], rule->per_length));
      distance2 += offset * offset;
    }
    const float mass = to_float(float64_mul(source.mass, rule->per_mass));
    strongest = larger(strongest, strength_of_point(mass, distance2, softening2));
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

// The same with the heavy bodies' demands.
FUNCTION float whole_demand2_of(GLOBAL const Body* bodies, FieldView field, GLOBAL const Float64* softenings,
                                GLOBAL const uint* heavy, GLOBAL const uint* row_of_body, uint row,
                                const RungRule* rule) {
  const float strongest = to_float(rule->demand) * strongest_heavy(bodies, softenings, heavy, row_of_body, row, rule);
  return rule->is_softened ? larger(demand2_of(field, softenings, row, rule), strongest * strongest) : 0;
}

// One beyond the deepest if none will do. A step must suit its end too, or it would be longer going in than coming
// out, and the energy would drift.
FUNCTION uint rung_for_demand(float demand2, float earlier2) {
  if (demand2 > earlier2) demand2 *= demand2 / larger(earlier2, demand2 / 16);
  uint rung = 0;
  for (; demand2 > 1 && rung <= kDeepestRung; ++rung) demand2 /= 16;
  return rung;
}

// By half of so many ticks. Returns whether the velocity is finite.
FUNCTION bool kick_for(GLOBAL Vector* velocities, FieldView field, uint row, float ticks, const RungRule* rule) {
  const Vector gain = acceleration_of(field, row, float64_mul(rule->half_kick, to_float64(ticks / kTicks)));
  Vector velocity = velocities[row];
  bool finite = true;
  for (int axis = 0; axis < 3; ++axis) {
    velocity.axis[axis] = float64_add(velocity.axis[axis], gain.axis[axis]);
    finite &= float64_is_finite(velocity.axis[axis]);
  }
  velocities[row] = velocity;
  return finite;
}

END_SHARED
