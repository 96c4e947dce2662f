// From a body's row to the path that its neighbours see, and the boxes that hold such paths.
//
// A row's velocity is that of the middle of its steps, and its position lies on the chord. The path is the parabola.
#pragma once

#include "sim/modules/sph/fluids.inl"

BEGIN_SHARED

// Gravity's part in a row's motion.
STRUCT(GravitySteps) {
  FieldView field;
  GLOBAL const uint* rungs;
};

#define GRAVITY_PARAMETERS GLOBAL Quad *in_float32, GLOBAL Float64 *in_float64, GLOBAL const uint *rungs
#define GRAVITY_VIEW \
  { {in_float32, in_float64, 0, 0}, rungs }

FUNCTION Quad gravity_at(GravitySteps gravity, uint row) {
  if (!gravity.field.in_float64) return gravity.field.in_float32[row];
  const Vector value = acceleration_of(gravity.field, row, to_float64(1));
  return quad(to_float(value.axis[0]), to_float(value.axis[1]), to_float(value.axis[2]), 0);
}

// The time from the rows' positions until now, in the source's unit.
FUNCTION Float64 lead_of(const GasPlan* plan, const GasMoment* moment) {
  return float64_mul(plan->drift, to_float64(moment->drifted - drifted_until(plan, plan->from)));
}

// Of compression and shocks, whose heat only adiabatic gas keeps.
FUNCTION void take_work(Gas* gas, float ticks, const GasPlan* plan, const GasMoment* moment) {
  const float gain = moment->tick * ticks * gas->memory.heating;
  if (plan->scales.is_adiabatic) {
    heat(gas, gain, plan);
  } else {
    gas->radiated += gain;
  }
}

// Gives a row the hydrodynamic kick of so many ticks. Its position is that of an earlier time, so it moves back along
// the new velocity, by the `lead`.
FUNCTION bool kick_row(Body* body, Vector* velocity, const Gas* gas, float ticks, Float64 lead, const GasPlan* plan,
                       const GasMoment* moment) {
  bool finite = true;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Float64 gain =
        float64_mul(plan->speed, to_float64(moment->kick * ticks * gas->memory.hydro_acceleration[axis]));
    velocity->axis[axis] = float64_add(velocity->axis[axis], gain);
    body->position[axis] = float64_sub(body->position[axis], float64_mul(lead, gain));
    finite &= float64_is_finite(velocity->axis[axis]);
  }
  return finite;
}

// A step that a neighbour cut short ends as if it had been opened for that. The forces must still be the old ones.
FUNCTION void shorten_step(const Fluids* fluids, uint i, Gas* gas, const GasMoment* moment) {
  const GasPlan* plan = &fluids->plan;
  const uint step = fluids->steps[i];
  const uint age = moment->now - first_tick(step);
  if (!plan->is_stepping || age == ticks_at(taken_rung(step))) return;
  const float excess = 0.5F * (float)(ticks_at(taken_rung(step)) - age);
  const uint row = fluids->rows[i];
  Body body = fluids->bodies[row];
  Vector velocity = fluids->velocities[row];
  const Float64 lead =
      float64_mul(plan->drift, to_float64(drifted_until(plan, first_tick(step)) - drifted_until(plan, plan->from)));
  kick_row(&body, &velocity, gas, -excess, lead, plan, moment);
  take_work(gas, -excess, plan, moment);
  fluids->bodies[row] = body;
  fluids->velocities[row] = velocity;
}

FUNCTION Fluid path_of(const Fluids* fluids, GravitySteps gravity, uint row, const Body* body, const Vector* velocity,
                       const Gas* gas, uint step, const GasMoment* moment) {
  const GasPlan* plan = &fluids->plan;
  const GasScales scales = moment->scales;
  const bool moves = plan->is_stepping != 0;
  const uint long_ticks = moves ? ticks_at(rung_in(gravity.rungs[row])) : 1;
  const float long_span = moves ? (float)long_ticks : 0;
  const float long_age = (float)((plan->from & (long_ticks - 1)) + moment->now - plan->from);
  const float span = moves ? (float)ticks_at(taken_rung(step)) : 0;
  const float age = (float)(moment->now - first_tick(step));
  const Quad field = moves ? gravity_at(gravity, row) : quad(0, 0, 0, 0);
  const float falling[3] = {field.x, field.y, field.z};
  const float stride = moment->tick * scales.flow;
  const Float64 lead = lead_of(plan, moment);
  const Float64 elapsed = float64_mul(plan->drift, to_float64(moment->drifted));
  float high[3];
  float low[3];
  float speed[3];
  float bend[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const float gravity_kick = moment->kick * falling[axis];
    const float own_kick = moves ? moment->kick * gas->memory.hydro_acceleration[axis] : 0;
    const Float64 place =
        scaled(float64_add(body->position[axis], float64_mul(lead, velocity->axis[axis])),
               float64_add(plan->origin.axis[axis], float64_mul(elapsed, scales.rest.axis[axis])), scales.per_length);
    high[axis] = to_float(place);
    low[axis] = to_float(float64_sub(place, to_float64(high[axis]))) -
                0.5F * stride * (gravity_kick * long_age * (long_span - long_age) + own_kick * age * (span - age));
    speed[axis] = to_float(scaled(velocity->axis[axis], scales.rest.axis[axis], scales.per_speed)) +
                  gravity_kick * (long_age - 0.5F * long_span) + own_kick * (age - 0.5F * span);
    bend[axis] = moves ? (gravity_kick + own_kick) / stride : 0;
  }

  const float mass = to_float(float64_mul(body->mass, scales.per_mass));
  const float swelling = moves ? gas->memory.divergence / (3 * scales.flow) : 0;
  const float smoothing =
      smaller(larger(predict_smoothing(quad(gas->smoothing, swelling, 0, 0), stride * age), shortest_for(fluids, row)),
              plan->longest);
  Quad heat = heat_of(fluids, gas, row, mass, smoothing, moment->tick * (age - 0.5F * span), moment);
  heat.y = swelling;
  heat.w = scales.is_adiabatic ? scales.stiffness * (scales.gamma - 1) * gas->memory.heating / scales.flow
                               : -heat.w * heat.z * swelling;
  float viscosity = gas->memory.viscosity;
  if (fluids->matter) {
    const Matter own = fluids->matter[row];
    heat.w = -3 * scales.stiffness * own.hardening * swelling;
    heat.z = scales.stiffness * own.stress + stride * age * heat.w;
    viscosity = pack_matter(own, viscosity);
  }
  const Fluid fluid = {quad(high[0], high[1], high[2], moment->drifted), quad(low[0], low[1], low[2], mass),
                       quad(speed[0], speed[1], speed[2], viscosity),
                       quad(bend[0], bend[1], bend[2], spline_norm() / (mass * larger(gas->memory.omega, 0.1F))), heat};
  return fluid;
}

// For how long a path that begins now must stay in its boxes.
FUNCTION float horizon_of(const Fluids* fluids, uint step, const GasMoment* moment) {
  const uint end = least(first_tick(step) + ticks_at(taken_rung(step)), fluids->plan.until);
  return (drifted_until(&fluids->plan, end) - moment->drifted) * stride_of(&fluids->plan);
}

FUNCTION float greatest_difference(Quad a, Quad b) {
  return larger(larger(fabs(a.x - b.x), fabs(a.y - b.y)), fabs(a.z - b.z));
}

FUNCTION float spread_from(Quad velocity, const Fluid* fluid, float horizon) {
  return larger(greatest_difference(velocity, fluid->speed),
                greatest_difference(velocity, predict_speed(fluid, horizon, 1)));
}

FUNCTION float greatest_support(const Fluid* fluid, float horizon) {
  return larger(fluid->heat.x, predict_smoothing(fluid->heat, horizon));
}

// Lets the cells that hold a fluid grow enough for its new path.
FUNCTION void widen_cells(const Fluids* fluids, uint i, const Fluid* fluid, float horizon) {
  const float support = greatest_support(fluid, horizon);
  uint cell = i / kCluster;
  UNROLL
  for (uint tree_level = 0; tree_level < kMostGasLevels; ++tree_level, cell /= kFan) {
    if (tree_level >= fluids->tree.tree_levels) continue;
    GLOBAL Family* family = fluids->boxes + (fluids->tree.first_cell[tree_level] + cell) / kFan;
    raise_w(family->half_sides, cell, spread_from(box_in(family, cell % kFan).velocity, fluid, horizon));
    raise_w(family->centres, cell, support);
  }
}

END_SHARED
