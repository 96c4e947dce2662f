// What block steps do for gas besides moving it.
#pragma once

#include "sim/forces/gas/stars.inl"
#include "sim/integrate/ticks.inl"

BEGIN_SHARED

STRUCT(GasClock) {
  GasScales scales;
  StarRule stars;
  Wide speed2;  // the unit of energy
  Wide kick;    // of a tick, times the field's unit
  Wide drift;   // a tick
  Wide time;
  Wide softening;
  float tick;  // its length in the frame's unit
  uint now;
};

#define GAS_STEP_PARAMETERS                                                               \
  GasClock clock, MAYBE_UNUSED GLOBAL Gas *gases, MAYBE_UNUSED GLOBAL GasTiming *timings, \
      MAYBE_UNUSED GLOBAL Body *bodies, MAYBE_UNUSED GLOBAL const Wide *softenings

FUNCTION void heat(GLOBAL Gas* gas, float gain, GasClock clock) {
  const Wide energy = wide_add(gas->energy, wide_mul(clock.speed2, to_wide(gain)));
  gas->energy = bits_of(energy) >> 63 && wide_is_finite(energy) ? 0 : energy;
}

// Of compression and shocks, whose heat only adiabatic gas keeps.
FUNCTION void take_work(GLOBAL Gas* gas, GLOBAL GasTiming* timing, float ticks, GasClock clock) {
  const float gain = clock.tick * ticks * gas->memory.heating;
  if (clock.scales.is_adiabatic) {
    heat(gas, gain, clock);
  } else {
    timing->radiated += gain;
  }
}

// The shallowest level that each body that is due may take. Pressure does not part a close pair, so the step must
// suit their swing within the softening.
KERNEL(find_gas_levels, GAS_STEP_PARAMETERS, FIELD_PARAMETERS, GLOBAL uint* floors) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, row)) return;
  floors[row] = 0;
  GLOBAL Gas* gas = gases + row;
  if (gas->phase != kIsGas) return;
  if (active) gas->memory.pace = fmax(gas->memory.pace, float_of_bits(timings[row].asked_pace));
  timings[row].asked_pace = 0;
  const Vector pull = acceleration_of(field, row, to_wide(1));
  const float size =
      fmax(fmax(fabs(to_float(pull.axis[0])), fabs(to_float(pull.axis[1]))), fabs(to_float(pull.axis[2])));
  const float pace = fmax(gas->memory.pace, 7 * square_root(size / (gas->smoothing * clock.scales.scale_factor)));
  const float softening = to_float(wide_mul(softenings ? softenings[row] : clock.softening, clock.scales.per_length));
  const float mass = clock.scales.has_gravity ? to_float(wide_mul(bodies[row].mass, clock.scales.per_mass)) : 0;
  const float swing = softening > 0 ? 4 * square_root(mass / (softening * clock.scales.scale_factor)) / softening : 0;
  uint level = 0;
  for (float demand = 0.999F * fmax(pace, swing) * clock.tick * kTicks; demand > 1 && level <= kDeepestLevel;
       demand /= 2)
    ++level;
  floors[row] = level;
}

// The energy's kicks, once the levels are chosen.
KERNEL(kick_gas, GAS_STEP_PARAMETERS, GLOBAL const uint* due, GLOBAL const uint* levels, GLOBAL uint* failed) {
  TAKE_ITEM(row);
  const uint behind = due ? due[row] : 0;
  GLOBAL Gas* gas = gases + row;
  if (!due) timings[row].radiated = 0;
  if ((due && behind == 0) || gas->phase != kIsGas) return;
  const uint ahead = clock.now < kTicks ? ticks_at(levels[row]) : 0;
  take_work(gas, timings + row, 0.5F * (float)behind, clock);
  take_work(gas, timings + row, 0.5F * (float)ahead, clock);
  if (!wide_is_finite(gas->energy)) raise_atomically(failed, 1);
}

// After a drift. A step that a neighbour finds too long ends now, as if it had been opened for that.
KERNEL(wake_gas, GAS_STEP_PARAMETERS, GLOBAL Vector* velocities, GLOBAL Quad* narrow, GLOBAL Wide* wide,
       GLOBAL const uint* levels, GLOBAL uint* due, GLOBAL uint* woken) {
  TAKE_ITEM(row);
  if (gases[row].phase != kIsGas) return;
  const FieldView field = {narrow, wide, due, 0};
  GLOBAL GasTiming* timing = timings + row;
  uint span = ticks_at(levels[row]);
  const uint age = (clock.now - 1) % span + 1;
  if (age < span && float_of_bits(timing->asked_pace) * clock.tick * (float)span > 1.001F) {
    const float excess = 0.5F * (float)(span - age);
    const Vector loss = acceleration_of(field, row, wide_mul(clock.kick, to_wide(excess)));
    const Wide flight = wide_mul(clock.drift, to_wide((float)age));
    for (int axis = 0; axis < 3; ++axis) {
      velocities[row].axis[axis] = wide_sub(velocities[row].axis[axis], loss.axis[axis]);
      bodies[row].position[axis] = wide_sub(bodies[row].position[axis], wide_mul(flight, loss.axis[axis]));
    }
    take_work(gases + row, timing, -excess, clock);
    due[row] = span = age;
    add_atomically(woken, 1);
  }
  timing->lag = clock.tick * ((float)age - 0.5F * (float)span);
  timing->age = clock.tick * (float)age;
}

// Whether something that is `expected` so many times happens, by the body's number and the time alone. SplitMix64.
FUNCTION bool happens(float expected, uint body, uint draw, Wide time) {
  ulong bits = bits_of(time);
  for (int round = 0; round < 2; ++round) {
    bits += 0x9e3779b97f4a7c15UL * (2 * (ulong)body + draw + 1);
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
    bits ^= bits >> 31;
  }
  return (float)(uint)(bits >> 32) * 0x1p-32F < -expm1(-expected);
}

// Before the pass that ends their steps, so that their neighbours already miss them. A whole body turns, with its mass.
KERNEL(form_stars, GAS_STEP_PARAMETERS, GLOBAL const uint* due, GLOBAL const uint* numbers) {
  TAKE_ITEM(row);
  if (due[row] == 0 || gases[row].phase != kIsGas) return;
  const float rate =
      forming_rate(gases[row], bodies[row].mass, clock.scales, rule_for(clock.stars, softenings, row, clock.scales));
  const Gas star = {clock.time, kNewStar, 0, {0, {0, 0, 0}, 0, 0, 0, 0}};
  if (!happens(rate * timings[row].age, numbers[row], 0, clock.time)) return;
  timings[row].radiated += scaled_energy(gases[row].energy, clock.scales);
  gases[row] = star;
}

// After that pass. Shocks radiate their heat at once, and that of feedback fades with time and with expansion.
KERNEL(cool_and_feed_back, GAS_STEP_PARAMETERS, GLOBAL const uint* due, GLOBAL const uint* numbers) {
  TAKE_ITEM(row);
  GLOBAL Gas* gas = gases + row;
  if (due[row] == 0 || gas->phase != kIsGas) return;
  const StarRule rule = rule_for(clock.stars, softenings, row, clock.scales);
  const float span = timings[row].age;
  const float rate = forming_rate(*gas, bodies[row].mass, clock.scales, rule);
  const float fading = rule.cooling + (clock.scales.gamma - 1) * larger(gas->memory.divergence, 0);
  const bool is_heated = happens(rule.heatings * rate * span, numbers[row], 1, clock.time);
  const float gain =
      (scaled_energy(gas->energy, clock.scales) - rule.cold) * expm1(-fading * span) + (is_heated ? rule.heated : 0);
  heat(gas, gain, clock);
  timings[row].radiated -= gain;
  if (!is_heated) return;
  gas->memory.viscosity = 1;
  gas->memory.pace = fmax(gas->memory.pace, pace_for(sound_speed(rule.heated, clock.scales), 1 / gas->smoothing));
}

KERNEL(sum_radiated, GAS_STEP_PARAMETERS, uint count, GLOBAL Wide* totals) {
  TAKE_ITEM(own);
  Wide sum = 0;
  FOR_SHARE(row, own, count) sum = wide_add(sum, wide_mul(bodies[row].mass, to_wide(timings[row].radiated)));
  totals[own] = wide_mul(sum, clock.speed2);
}

END_SHARED
