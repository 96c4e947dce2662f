#pragma once

#include "sim/modules/sph/gas.inl"

BEGIN_SHARED

// Of the heat, and of the mass that is gas no longer. Each item sums a share, in the source's order.
KERNEL(sum_gas, uint count, GLOBAL const uint* row_of_body, GLOBAL const Body* bodies, GLOBAL const Gas* gases,
       GLOBAL Float64* totals) {
  TAKE_ITEM(own);
  Float64 heat = 0;
  Float64 turned = 0;
  FOR_SHARE(i, own, count) {
    const uint row = row_of_body[i];
    if (gases[row].phase == kNewStar) turned = float64_add(turned, bodies[row].mass);
    if (gases[row].phase == kIsGas) heat = float64_add(heat, float64_mul(bodies[row].mass, gases[row].energy));
  }
  totals[2 * own] = heat;
  totals[2 * own + 1] = turned;
}

KERNEL(write_traits, GLOBAL const uint* row_of_body, GLOBAL const Gas* gases, Float64 per_energy, Float64 time,
       Float64 per_time, GLOBAL const float* measures, float per_measure, GLOBAL float* traits) {
  TAKE_ITEM(i);
  GLOBAL const Gas* gas = gases + row_of_body[i];
  const bool is_star = gas->phase == kNewStar;
  traits[2 * i] = is_star ? -1 : gas->smoothing;
  traits[2 * i + 1] =
      fabs(to_float(is_star ? scaled(time, gas->energy, per_time) : float64_mul(gas->energy, per_energy)));
  if (measures && !is_star) traits[2 * i + 1] = per_measure * measures[row_of_body[i]];
}

END_SHARED
