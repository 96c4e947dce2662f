// What star-forming gas has in place of the physics below its resolution. docs/physics.md gives the model.
#pragma once

#include "sim/modules/sph/paths.inl"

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

FUNCTION StarRule rule_at(StarRule rule, const GasPlan* plan, const GasMoment* moment) {
  const float grown = moment->scales.scale_factor / plan->scales.scale_factor;
  rule.efficiency /= square_root(grown);
  rule.threshold *= grown * grown * grown;
  rule.cooling *= grown;
  rule.least = moment->least;
  return rule;
}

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
KERNEL(form_stars, FLUID_PARAMETERS, StarRule first_rule, GLOBAL const uint* numbers, GLOBAL float* metallicities) {
  TAKE_ITEM(own);
  const Fluids fluids = FLUID_VIEW;
  const GasMoment moment = moment_at(&plan, clock->now);
  const StarRule rule = rule_at(first_rule, &plan, &moment);
  const Float64 time = time_at(&plan, moment.now);
  FOR_SHARE(place, own, kMostSinks * count_tasks(&fluids)) {
    const uint i = due_fluid_at(&fluids, place);
    if (i == (uint)kNoFluid) continue;
    Gas gas = gases[i];
    const float rate = forming_rate(gas, bodies[rows[i]].mass, moment.scales, rule, softenings, rows[i]);
    const float expected = rate * age_of(steps[i], &moment);
    if (rate > 0) metallicities[rows[i]] = enriched(metallicities[rows[i]], -expm1(-expected));
    if (!happens(expected, numbers[rows[i]], 0, time)) continue;
    shorten_step(&fluids, i, &gas, &moment);
    const Gas star = {
        time, gas.radiated + scaled_energy(gas.energy, plan.scales), kNewStar, {0, {0, 0, 0}, 0, 0, 0, 0}};
    gases[i] = star;
    steps[i] = kNoStep;
    store_component(&fluids, i, kLow, 3, 0);
  }
}

// After that pass. Shocks radiate their heat at once, and that of feedback fades with time and with expansion.
KERNEL(cool_and_feed_back, FLUID_PARAMETERS, StarRule first_rule, GLOBAL const uint* numbers) {
  TAKE_ITEM(own);
  const Fluids fluids = FLUID_VIEW;
  const GasMoment moment = moment_at(&plan, clock->now);
  const StarRule rule = rule_at(first_rule, &plan, &moment);
  FOR_SHARE(place, own, kMostSinks * count_tasks(&fluids)) {
    const uint i = due_fluid_at(&fluids, place);
    if (i == (uint)kNoFluid) continue;
    const uint row = rows[i];
    Gas gas = gases[i];
    const float span = age_of(steps[i], &moment);
    const float rate = forming_rate(gas, bodies[row].mass, moment.scales, rule, softenings, row);
    const float fading = rule.cooling + (plan.scales.gamma - 1) * larger(gas.memory.divergence, 0);
    const bool is_heated = happens(rule.heatings * rate * span, numbers[row], 1, time_at(&plan, moment.now));
    const float gain =
        (scaled_energy(gas.energy, plan.scales) - rule.cold) * expm1(-fading * span) + (is_heated ? rule.heated : 0);
    heat(&gas, gain, &plan);
    gas.radiated -= gain;
    if (is_heated) {
      gas.memory.viscosity = 1;
      gas.memory.inverse_step =
          fmax(gas.memory.inverse_step, inverse_step_for(sound_speed(rule.heated, plan.scales), 1 / gas.smoothing));
    }
    gases[i] = gas;
  }
}

// Each item sums a share, in the source's order.
KERNEL(sum_forming_rates, uint count, GAS_TABLE_PARAMETERS, GLOBAL const Body* bodies, GLOBAL const Float64* softenings,
       GasScales scales, StarRule rule, GLOBAL Float64* totals) {
  TAKE_ITEM(own);
  Float64 sum = 0;
  FOR_SHARE(i, own, count) {
    const uint row = row_of_body[i];
    const Gas gas = gas_in_row(slots, table, row);
    if (!is_gas(gas.smoothing)) continue;
    sum = float64_add(sum, float64_mul(bodies[row].mass,
                                       to_float64(forming_rate(gas, bodies[row].mass, scales, rule, softenings, row))));
  }
  totals[own] = sum;
}

END_SHARED
