#pragma once

#include "sim/forces/gas/stars.inl"

BEGIN_SHARED

// Of the heat, the new stars' mass and the rate at which they form. Each item sums a share, in the source's order.
KERNEL(sum_gas, uint count, GLOBAL const uint* row_of_body, GLOBAL const Body* bodies, GLOBAL const Gas* gases,
       GLOBAL const Wide* softenings, GasScales scales, StarRule rule, GLOBAL Vector* totals) {
  TAKE_ITEM(own);
  Vector sums = {{0, 0, 0}};
  FOR_SHARE(i, own, count) {
    const Gas gas = gases[row_of_body[i]];
    if (gas.phase == kNoGas) continue;
    const Wide mass = bodies[row_of_body[i]].mass;
    if (gas.phase == kNewStar) {
      sums.axis[1] = wide_add(sums.axis[1], mass);
    } else {
      sums.axis[0] = wide_add(sums.axis[0], wide_mul(mass, gas.energy));
      const float rate = forming_rate(gas, mass, scales, rule_for(rule, softenings, row_of_body[i], scales));
      sums.axis[2] = wide_add(sums.axis[2], wide_mul(mass, to_wide(rate)));
    }
  }
  totals[own] = sums;
}

KERNEL(write_traits, GLOBAL const uint* row_of_body, GLOBAL const Gas* gases, Wide per_energy, Wide time, Wide per_time,
       GLOBAL float* traits) {
  TAKE_ITEM(i);
  GLOBAL const Gas* gas = gases + row_of_body[i];
  const bool is_star = gas->phase == kNewStar;
  traits[2 * i] = is_star ? -1 : gas->smoothing;
  traits[2 * i + 1] = fabs(to_float(is_star ? scaled(time, gas->energy, per_time) : wide_mul(gas->energy, per_energy)));
}

END_SHARED
