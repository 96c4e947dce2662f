// The long step as the gas's kernels see it. They find the time in memory, so the host can queue many substeps at once.
#pragma once

#include "sim/engine/ticks.inl"
#include "sim/modules/sph/pressure_floor.inl"

BEGIN_SHARED

// What the host knows. Values that change as a box expands are those at the step's start.
STRUCT(GasPlan) {
  GasScales scales;
  Vector origin;
  Float64 speed;  // the unit, negative where time runs backward
  Float64 drift;  // of a tick, in the source's unit
  Float64 start;
  Float64 end;
  Float64 softening;
  PressureFloor least;
  float tick;            // in the frame's unit
  float growth;          // of ln(a) in the step
  float drift_terms[2];  // the drift of a tick is 1 + terms[0] f + terms[1] f^2 of the first, at the fraction f
  float period;          // zero without one
  float per_period;
  float shortest;  // smoothing length
  float longest;
  uint team;        // the subgroups that share a crowded fluid's search, a power of two
  uint keeps_pace;  // whether no step may be longer than the body's step of gravity
  uint from;        // the tick of the rows' positions. Gravity kicks nothing between it and the next.
  uint until;
  uint slice_first;  // the fluids whose tasks this launch takes
  uint slice_size;
  uint is_stepping;
  uint idle_tickets;  // a substep with fewer tasks than this cuts them up
};

STRUCT(GasClock) {
  uint now;
  uint coarsest;  // of the rungs whose steps end now; beyond the deepest once the plan is fulfilled
  uint deepest;   // of all rungs
  uint tasks[2];  // of this substep, usual and crowded ones
  uint tickets[2];
  uint fluids;  // that were gas when they were sorted
  uint too_deep;
  uint substeps;  // these and the next are running sums
  uint updates;
  uint visits;  // of tasks to clusters
};

STRUCT(GasMoment) {
  GasScales scales;
  PressureFloor least;
  uint now;
  float tick;     // its length in conformal time
  float kick;     // what a unit of the field adds to a stored velocity in a tick
  float drifted;  // since the step began, in the first tick's drifts. Bodies are predicted in this time.
};

FUNCTION float drifted_until(const GasPlan* plan, uint tick) {
  const float f = (float)tick / kTicks;
  return (float)tick * (1 + f * (0.5F * plan->drift_terms[0] + f * (1 / 3.0F) * plan->drift_terms[1]));
}

FUNCTION GasMoment moment_at(const GasPlan* plan, uint now) {
  GasMoment moment = {plan->scales, plan->least, now, plan->tick, plan->tick, (float)now};
  if (plan->growth == 0) return moment;
  const float f = (float)now / kTicks;
  const float grown = exp(plan->growth * f);
  const float slowing = grown * (1 + f * (plan->drift_terms[0] + f * plan->drift_terms[1]));
  moment.scales.scale_factor *= grown;
  moment.scales.flow /= grown;
  moment.scales.hubble /= slowing;
  moment.least.strength /= grown;
  moment.tick *= slowing;
  moment.kick = moment.tick / (moment.scales.flow * moment.scales.scale_factor);
  moment.drifted = drifted_until(plan, now);
  return moment;
}

// The distance that a unit of stored velocity covers in a unit of GasMoment::drifted.
FUNCTION float stride_of(const GasPlan* plan) { return plan->tick * plan->scales.flow; }

// On the simulation's clock.
FUNCTION Float64 time_at(const GasPlan* plan, uint now) {
  const float f = (float)now / kTicks;
  const float share = plan->growth == 0 ? f : expm1(plan->growth * f) / expm1(plan->growth);
  return float64_sub(plan->end, float64_mul(float64_sub(plan->end, plan->start), to_float64(1 - share)));
}

FUNCTION void heat(Gas* gas, float gain, const GasPlan* plan) {
  const Float64 energy = float64_add(gas->energy, float64_mul(float64_mul(plan->speed, plan->speed), to_float64(gain)));
  gas->energy = bits_of(energy) >> 63 && float64_is_finite(energy) ? 0 : energy;
}

END_SHARED
