// What block steps do for gas besides moving it.
#pragma once

#include "sim/modules/sph/gas_clock.inl"

BEGIN_SHARED

// Of compression and shocks, whose heat only adiabatic gas keeps.
FUNCTION void take_work(GLOBAL Gas* gas, GLOBAL GasTiming* timing, float ticks, GasClock clock) {
  const float gain = clock.tick * ticks * gas->memory.heating;
  if (clock.scales.is_adiabatic) {
    heat(gas, gain, clock);
  } else {
    timing->radiated += gain;
  }
}

// The shallowest rung that each body that is due may take. Pressure does not part a close pair, so the step must
// suit their swing within the softening.
KERNEL(find_gas_rungs, GAS_STEP_PARAMETERS, FIELD_PARAMETERS, GLOBAL uint* least_rungs) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, row)) return;
  GLOBAL Gas* gas = gases + row;
  if (gas->phase != kIsGas) return;
  if (active) gas->memory.inverse_step = fmax(gas->memory.inverse_step, float_of_bits(timings[row].asked_inverse_step));
  timings[row].asked_inverse_step = 0;
  const Vector acceleration = acceleration_of(field, row, to_float64(1));
  const float size = fmax(fmax(fabs(to_float(acceleration.axis[0])), fabs(to_float(acceleration.axis[1]))),
                          fabs(to_float(acceleration.axis[2])));
  const float inverse_step =
      fmax(gas->memory.inverse_step, 7 * square_root(size / (gas->smoothing * clock.scales.scale_factor)));
  const float softening =
      to_float(float64_mul(softenings ? softenings[row] : clock.softening, clock.scales.per_length));
  const float mass = clock.scales.has_gravity ? to_float(float64_mul(bodies[row].mass, clock.scales.per_mass)) : 0;
  const float swing = softening > 0 ? 4 * square_root(mass / (softening * clock.scales.scale_factor)) / softening : 0;
  uint rung = 0;
  for (float demand = 0.999F * fmax(inverse_step, swing) * clock.tick * kTicks; demand > 1 && rung <= kDeepestRung;
       demand /= 2)
    ++rung;
  least_rungs[row] = greatest(least_rungs[row], rung);
}

// The energy's kicks, once the rungs are chosen.
KERNEL(kick_gas, GAS_STEP_PARAMETERS, GLOBAL const uint* due, GLOBAL const uint* rungs, GLOBAL uint* failed) {
  TAKE_ITEM(row);
  const uint behind = due ? due[row] : 0;
  GLOBAL Gas* gas = gases + row;
  if (!due) timings[row].radiated = 0;
  if ((due && behind == 0) || gas->phase != kIsGas) return;
  const uint ahead = clock.now < kTicks ? ticks_at(rungs[row]) : 0;
  take_work(gas, timings + row, 0.5F * (float)behind, clock);
  take_work(gas, timings + row, 0.5F * (float)ahead, clock);
  if (!float64_is_finite(gas->energy)) raise_atomically(failed, 1);
}

// After a drift. A step that a neighbour finds too long ends now, as if it had been opened for that.
KERNEL(wake_gas, GAS_STEP_PARAMETERS, GLOBAL Vector* velocities, GLOBAL Quad* in_float32, GLOBAL Float64* in_float64,
       GLOBAL const uint* rungs, GLOBAL uint* due, GLOBAL uint* woken) {
  TAKE_ITEM(row);
  if (gases[row].phase != kIsGas) return;
  const FieldView field = {in_float32, in_float64, due, 0};
  GLOBAL GasTiming* timing = timings + row;
  uint span = ticks_at(rungs[row]);
  const uint age = (clock.now - 1) % span + 1;
  if (age < span && float_of_bits(timing->asked_inverse_step) * clock.tick * (float)span > 1.001F) {
    const float excess = 0.5F * (float)(span - age);
    const Vector loss = acceleration_of(field, row, float64_mul(clock.kick, to_float64(excess)));
    const Float64 flight = float64_mul(clock.drift, to_float64((float)age));
    for (int axis = 0; axis < 3; ++axis) {
      velocities[row].axis[axis] = float64_sub(velocities[row].axis[axis], loss.axis[axis]);
      bodies[row].position[axis] = float64_sub(bodies[row].position[axis], float64_mul(flight, loss.axis[axis]));
    }
    take_work(gases + row, timing, -excess, clock);
    due[row] = span = age;
    add_atomically(woken, 1);
  }
  timing->lag = clock.tick * ((float)age - 0.5F * (float)span);
  timing->age = clock.tick * (float)age;
}

KERNEL(sum_radiated, GAS_STEP_PARAMETERS, uint count, GLOBAL Float64* totals) {
  TAKE_ITEM(own);
  Float64 sum = 0;
  FOR_SHARE(row, own, count) sum = float64_add(sum, float64_mul(bodies[row].mass, to_float64(timings[row].radiated)));
  totals[own] = float64_mul(sum, clock.speed2);
}

END_SHARED
