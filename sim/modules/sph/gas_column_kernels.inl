#pragma once

#include "sim/modules/sph/gas.inl"

BEGIN_SHARED

KERNEL(take_in_gas, GAS_TABLE_PARAMETERS, GLOBAL const Gas* by_body) {
  TAKE_ITEM(i);
  if (slots[row_of_body[i]] != 0) table[slots[row_of_body[i]] - 1] = by_body[i];
}

KERNEL(hand_out_gas, GAS_TABLE_PARAMETERS, GLOBAL Gas* by_body) {
  TAKE_ITEM(i);
  by_body[i] = gas_in_row(slots, table, row_of_body[i]);
}

// Of the heat, and of the mass that is gas no longer, but for stars from before `since`. Each item sums a share, in the
// source's order.
KERNEL(sum_gas, uint count, GAS_TABLE_PARAMETERS, GLOBAL const Body* bodies, float since, GLOBAL Float64* totals) {
  TAKE_ITEM(own);
  Float64 heat = 0;
  Float64 turned = 0;
  FOR_SHARE(i, own, count) {
    const uint row = row_of_body[i];
    const Gas gas = gas_in_row(slots, table, row);
    if (gas.smoothing == kNewStar && to_float(gas.energy) >= since) turned = float64_add(turned, bodies[row].mass);
    if (is_gas(gas.smoothing)) heat = float64_add(heat, float64_mul(bodies[row].mass, gas.energy));
  }
  totals[2 * own] = heat;
  totals[2 * own + 1] = turned;
}

KERNEL(sum_radiated, uint count, GLOBAL const uint* slots, GLOBAL const Gas* table, GLOBAL const Body* bodies,
       GLOBAL Float64* totals) {
  TAKE_ITEM(own);
  Float64 sum = 0;
  FOR_SHARE(row, own, count) {
    if (slots[row] != 0)
      sum = float64_add(sum, float64_mul(bodies[row].mass, to_float64(table[slots[row] - 1].radiated)));
  }
  totals[own] = sum;
}

KERNEL(write_traits, GAS_TABLE_PARAMETERS, Float64 per_energy, Float64 time, Float64 per_time,
       GLOBAL const float* measures, float per_measure, GLOBAL float* traits) {
  TAKE_ITEM(i);
  const Gas gas = gas_in_row(slots, table, row_of_body[i]);
  const bool is_star = gas.smoothing == kNewStar;
  traits[2 * i] = is_star ? -1 : larger(gas.smoothing, 0);
  traits[2 * i + 1] =
      fabs(to_float(is_star ? scaled(time, gas.energy, per_time) : float64_mul(gas.energy, per_energy)));
  if (measures && !is_star) traits[2 * i + 1] = per_measure * measures[row_of_body[i]];
}

END_SHARED
