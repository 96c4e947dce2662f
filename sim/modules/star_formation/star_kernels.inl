// What star-forming gas has in place of the physics below its resolution. docs/physics.md gives the model.
#pragma once

#include "sim/modules/sph/gas_clock.inl"
#include "sim/modules/sph/pressure_floor.inl"

BEGIN_SHARED

// In the frame's units. In an expanding box densities are comoving, and rates are in conformal time.
STRUCT(StarRule) {
  float efficiency;
  float threshold;
  float bound;     // the density that gas must have in any case
  float cold;      // the energy that gas cools to
  float heated;    // what feedback adds to a body's
  float heatings;  // for each new star
  float cooling;   // its rate
  PressureFloor least;
};

// Schmidt's law: the efficiency over the free-fall time, sqrt(3 pi / (32 G density)). Heated gas forms none. Gas that
// the floor holds up would have passed the threshold, had there been more bodies.
FUNCTION float forming_rate(Gas gas, Float64 mass, GasScales scales, StarRule rule, GLOBAL const Float64* softenings,
                            uint row) {
  const float own = to_float(float64_mul(mass, scales.per_mass));
  const float density = density_of(own, gas.smoothing);
  const bool is_dense =
      density >= rule.threshold ||
      least_energy(own, gas.smoothing, scales, floor_for(rule.least, softenings, row, scales)) > rule.cold;
  const bool can =
      is_dense && density >= rule.bound && scaled_energy(gas.energy, scales) < rule.cold + 0.1F * rule.heated;
  return can ? rule.efficiency * square_root(3.39530545F * density) : 0;
}

// After a fraction of its mass could have become stars, which at once return a fiftieth of theirs as metals (Springel
// and Hernquist 2003).
FUNCTION float enriched(float metallicity, float fraction) {
  return metallicity + 0.02F * fraction * (1 - metallicity);
}

// Whether something that is `expected` so many times happens, by the body's number and the time alone. SplitMix64.
FUNCTION bool happens(float expected, uint body, uint draw, Float64 time) {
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
KERNEL(form_stars, GAS_STEP_PARAMETERS, StarRule rule, GLOBAL const uint* due, GLOBAL const uint* numbers) {
  TAKE_ITEM(row);
  if (due[row] == 0 || gases[row].phase != kIsGas) return;
  const float rate = forming_rate(gases[row], bodies[row].mass, clock.scales, rule, softenings, row);
  const Gas star = {clock.time, kNewStar, 0, {0, {0, 0, 0}, 0, 0, 0, 0}};
  if (!happens(rate * timings[row].age, numbers[row], 0, clock.time)) return;
  timings[row].radiated += scaled_energy(gases[row].energy, clock.scales);
  gases[row] = star;
}

// After that pass. Shocks radiate their heat at once, and that of feedback fades with time and with expansion.
KERNEL(cool_and_feed_back, GAS_STEP_PARAMETERS, StarRule rule, GLOBAL const uint* due, GLOBAL const uint* numbers,
       GLOBAL float* metallicities) {
  TAKE_ITEM(row);
  GLOBAL Gas* gas = gases + row;
  if (due[row] == 0 || gas->phase != kIsGas) return;
  const float span = timings[row].age;
  const float rate = forming_rate(*gas, bodies[row].mass, clock.scales, rule, softenings, row);
  const float fading = rule.cooling + (clock.scales.gamma - 1) * larger(gas->memory.divergence, 0);
  if (rate > 0) metallicities[row] = enriched(metallicities[row], -expm1(-rate * span));
  const bool is_heated = happens(rule.heatings * rate * span, numbers[row], 1, clock.time);
  const float gain =
      (scaled_energy(gas->energy, clock.scales) - rule.cold) * expm1(-fading * span) + (is_heated ? rule.heated : 0);
  heat(gas, gain, clock);
  timings[row].radiated -= gain;
  if (!is_heated) return;
  gas->memory.viscosity = 1;
  gas->memory.inverse_step =
      fmax(gas->memory.inverse_step, inverse_step_for(sound_speed(rule.heated, clock.scales), 1 / gas->smoothing));
}

// Each item sums a share, in the source's order.
KERNEL(sum_forming_rates, uint count, GLOBAL const uint* row_of_body, GLOBAL const Body* bodies,
       GLOBAL const Gas* gases, GLOBAL const Float64* softenings, GasScales scales, StarRule rule,
       GLOBAL Float64* totals) {
  TAKE_ITEM(own);
  Float64 sum = 0;
  FOR_SHARE(i, own, count) {
    const uint row = row_of_body[i];
    if (gases[row].phase != kIsGas) continue;
    sum = float64_add(sum, float64_mul(bodies[row].mass, to_float64(forming_rate(gases[row], bodies[row].mass, scales,
                                                                                 rule, softenings, row))));
  }
  totals[own] = sum;
}

END_SHARED
