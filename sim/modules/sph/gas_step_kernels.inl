// The gas's own block steps, which lie between the kicks of gravity.
#pragma once

#include "sim/modules/sph/paths.inl"

BEGIN_SHARED

// Ends a fluid's step, if one lies behind, and begins the next.
FUNCTION Fluid change_gas_step(const Fluids* fluids, GravitySteps gravity, uint i, uint coarsest,
                               const GasMoment* moment, GLOBAL uint* failed) {
  const GasPlan* plan = &fluids->plan;
  const uint row = fluids->rows[i];
  const uint before = fluids->steps[i];
  Gas gas = fluids->gases[i];
  const Quad field = gravity_at(gravity, row);
  const float size =
      fmax(fmax(fabs(field.x + gas.memory.hydro_acceleration[0]), fabs(field.y + gas.memory.hydro_acceleration[1])),
           fabs(field.z + gas.memory.hydro_acceleration[2]));
  const float span = moment->tick * kTicks;
  const uint needed = rung_for(span * gas.memory.inverse_step);
  const uint falling = rung_for(span * 7 * square_root(size / (gas.smoothing * moment->scales.scale_factor)));
  const uint wanted = greatest(greatest(needed, falling), plan->keeps_pace ? rung_in(gravity.rungs[row]) : 0);
  if (wanted > kDeepestRung) raise_atomically(&fluids->clock->too_deep, 1);
  const uint rung = least(greatest(greatest(wanted, asked_rung(before)), coarsest), kDeepestRung);
  const uint step = step_of(rung, least(needed, kDeepestRung), moment->now);
  const float behind = 0.5F * (float)(moment->now - first_tick(before));
  const float ahead = moment->now < kTicks ? 0.5F * (float)ticks_at(rung) : 0;

  take_work(&gas, behind, plan, moment);
  take_work(&gas, ahead, plan, moment);
  Body body = fluids->bodies[row];
  Vector velocity = fluids->velocities[row];
  if (!kick_row(&body, &velocity, &gas, behind + ahead, lead_of(plan, moment), plan, moment) ||
      !float64_is_finite(gas.energy))
    raise_atomically(failed, 1);
  if (moment->now > plan->from) fluids->bodies[row] = body;
  fluids->velocities[row] = velocity;
  fluids->gases[i] = gas;
  fluids->steps[i] = step;
  raise_atomically(&fluids->clock->deepest, rung);
  return path_of(fluids, gravity, row, &body, &velocity, &gas, step, moment);
}

KERNEL(open_gas_steps, FLUID_PARAMETERS, GRAVITY_PARAMETERS, GLOBAL uint* failed) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  const GravitySteps gravity = GRAVITY_VIEW;  // NOLINT(modernize-use-nullptr)
  const GasMoment moment = moment_at(&plan, 0);
  const Quad zero = quad(0, 0, 0, 0);
  Fluid fluid = {zero, zero, zero, zero, zero};
  if (is_gas(gases[i].smoothing)) fluid = change_gas_step(&fluids, gravity, i, 0, &moment, failed);
  store_fluid(&fluids, i, &fluid);
}

KERNEL(change_gas_steps, FLUID_PARAMETERS, GRAVITY_PARAMETERS, GLOBAL uint* failed) {
  TAKE_ITEM(own);
  const Fluids fluids = FLUID_VIEW;
  const GravitySteps gravity = GRAVITY_VIEW;  // NOLINT(modernize-use-nullptr)
  const GasMoment moment = moment_at(&plan, clock->now);
  const uint count = kMostSinks * count_tasks(&fluids);
  const uint coarsest = clock->coarsest;
  FOR_SHARE(place, own, count) {
    const uint i = due_fluid_at(&fluids, place);
    if (i == (uint)kNoFluid) continue;
    const Fluid fluid = change_gas_step(&fluids, gravity, i, coarsest, &moment, failed);
    raise_atomically(&groups[i / kGroup].deepest, taken_rung(steps[i]));
    if (moment.now == plan.until) continue;  // gravity kicks next, and then all paths are renewed
    store_fluid(&fluids, i, &fluid);
    widen_cells(&fluids, i, &fluid, horizon_of(&fluids, steps[i], &moment));
  }
}

// The shallowest rung of gravity that a gas body may take. Pressure does not part a close pair, so the step must suit
// their swing within the softening.
KERNEL(limit_gas_gravity, FLUID_PARAMETERS, GLOBAL Quad* in_float32, GLOBAL Float64* in_float64, GLOBAL uint* rungs,
       GLOBAL const uint* due) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  const GravitySteps gravity = GRAVITY_VIEW;  // NOLINT(modernize-use-nullptr)
  const uint row = fluids.rows[i];
  if (steps[i] == kNoStep || (due && due[row] == 0)) return;
  const GasMoment moment = moment_at(&plan, plan.from);
  const float a = moment.scales.scale_factor;
  const float softening = to_float(float64_mul(softenings ? softenings[row] : plan.softening, plan.scales.per_length));
  const float mass = plan.scales.has_gravity ? to_float(float64_mul(bodies[row].mass, plan.scales.per_mass)) : 0;
  const float swing = softening > 0 ? 4 * square_root(mass / (softening * a)) / softening : 0;
  const float size = greatest_difference(gravity_at(gravity, row), quad(0, 0, 0, 0));
  const float fall = 7 * square_root(size / (larger(gases[i].smoothing, softening) * a));
  rungs[row] = with_least_rung(rungs[row], rung_for(fmax(fall, swing) * moment.tick * kTicks));
}

// The same near a field's core, in which gas settles. `demand` is dt over the step that its centre needs.
KERNEL(limit_gas_in_core, FLUID_PARAMETERS, GLOBAL uint* rungs, GLOBAL const uint* due, Vector centre, Float64 per_size,
       float demand) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  const uint row = fluids.rows[i];
  if (steps[i] == kNoStep || (due && due[row] == 0)) return;
  float distance2 = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const float offset = to_float(scaled(bodies[row].position[axis], centre.axis[axis], per_size));
    distance2 += offset * offset;
  }
  rungs[row] = with_least_rung(rungs[row], rung_for(demand * square_root(strength_of_point(1, distance2, 1))));
}

END_SHARED
