// Puts the gas in order.
#pragma once

#include "sim/modules/sph/paths.inl"
#include "sim/tree/keys.inl"

BEGIN_SHARED

CONSTANT(kHilbertBits, 20);

// Skilling (2004), as far down as the lowest `spared` bits of each axis.
FUNCTION ulong hilbert_key(uint x, uint y, uint z, uint spared) {
  UNROLL
  for (uint bit = kHilbertBits - 1; bit > spared; --bit) {
    const uint below = (1U << bit) - 1;
    x ^= below & -(x >> bit & 1);
    const uint by_y = below & -(y >> bit & 1);
    const uint with_y = (x ^ y) & (below ^ by_y);
    x ^= by_y | with_y;
    y ^= with_y;
    const uint by_z = below & -(z >> bit & 1);
    const uint with_z = (x ^ z) & (below ^ by_z);
    x ^= by_z | with_z;
    z ^= with_z;
  }
  y ^= x;
  z ^= y;
  uint flips = z >> 1;
  UNROLL
  for (uint shift = 1; shift < kHilbertBits; shift *= 2) flips ^= flips >> shift;
  return spread_bits(x ^ flips) << 2 | spread_bits(y ^ flips) << 1 | spread_bits(z ^ flips);
}

// Half of a key. Its first four bits choose among cubes about the origin, each four times as wide as the last, so that
// it needs no bounds and an escaper costs the others nothing. What is not gas comes last.
FUNCTION uint key_half(const Fluids* fluids, uint row, bool is_upper, const GasMoment* moment) {
  const GasPlan* plan = &fluids->plan;
  const Float64 lead = lead_of(plan, moment);
  const Float64 elapsed = float64_mul(plan->drift, to_float64(moment->drifted));
  float place[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    Float64 position = fluids->bodies[row].position[axis];
    if (moment->now > plan->from)
      position = float64_add(position, float64_mul(lead, fluids->velocities[row].axis[axis]));
    place[axis] = to_float(
        scaled(position, float64_add(plan->origin.axis[axis], float64_mul(elapsed, plan->scales.rest.axis[axis])),
               plan->scales.per_length));
  }
  const float distance = larger(larger(fabs(place[0]), fabs(place[1])), larger(fabs(place[2]), 1));
  const uint cube = least(((bits_of_float(distance) >> 23) - 126) / 2, 14);
  uint cells[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const float share = place[axis] / (float)(4U << 2 * cube) + 0.5F;
    cells[axis] = (uint)(fmin(fmax(share, 0.0F), 0.9999999F) * (1 << kHilbertBits));
  }
  const ulong key = (ulong)cube << 60 | hilbert_key(cells[0], cells[1], cells[2], is_upper ? 10 : 0);
  return (uint)(is_upper ? key >> 32 : key);
}

KERNEL(clear_gas_words, GLOBAL ulong* words) {
  TAKE_ITEM(i);
  words[i] = (ulong)~0U << 32 | (kNoRow + i);
}

// Two stable sorts start in the order of the slots, so the result does not depend on that of the rows. Where stars can
// form, they get the greatest key. The slots' values are in `table`, from `start` on.
KERNEL(take_lower_gas_keys, FLUID_PARAMETERS, GLOBAL const uint* slots, GLOBAL const Gas* table, uint start,
       GLOBAL ulong* words) {
  TAKE_ITEM(row);
  const Fluids fluids = FLUID_VIEW;
  const GasMoment moment = moment_at(&plan, greatest(clock->now, plan.from));
  if (slots[row] == 0) return;
  const uint slot = slots[row] - 1;
  const bool may_be_gas = plan.scales.is_adiabatic || is_gas(table[start + slot].smoothing);
  const uint key = may_be_gas ? key_half(&fluids, row, false, &moment) & ~1U : ~0U;
  words[slot] = (ulong)key << 32 | row;
}

FUNCTION bool sorts_gas(ulong word) { return word >> 32 != ~0U; }

KERNEL(take_upper_gas_keys, FLUID_PARAMETERS, GLOBAL ulong* words) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  const GasMoment moment = moment_at(&plan, greatest(clock->now, plan.from));
  const uint row = (uint)words[i];
  if (sorts_gas(words[i])) words[i] = (ulong)key_half(&fluids, row, true, &moment) << 32 | row;
}

// If a step is under way, the tasks hold the slots' steps.
KERNEL(gather_gas, FLUID_PARAMETERS, GLOBAL const uint* slots, GLOBAL const Gas* table, uint start,
       GLOBAL const ulong* words) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  const uint row = (uint)words[i];
  fluids.rows[i] = row;
  Gas gas = {0, 0, kNoGas, {0, {0, 0, 0}, 0, 0, 0, 0}};
  if (row < kNoRow) gas = table[start + slots[row] - 1];
  if (clock->now == 0) gas.radiated = 0;
  gases[i] = gas;
  steps[i] = !is_gas(gas.smoothing) ? kNoStep : clock->now > 0 ? tasks[slots[row] - 1] : 0;
  if (sorts_gas(words[i]) && (i + 1 == items || !sorts_gas(words[i + 1]))) clock->fluids = i + 1;
}

// Two kernels put the gas back in the order of the slots, as it is far quicker to read at random than to write so.
KERNEL(find_fluids_of_slots, FLUID_PARAMETERS, GLOBAL const uint* slots) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  const uint row = fluids.rows[i];
  fluids.tasks[row < kNoRow ? slots[row] - 1 : row - kNoRow] = i;
}

KERNEL(return_gas, FLUID_PARAMETERS, GLOBAL Gas* table, uint start, uint with_steps) {
  TAKE_ITEM(slot);
  const Fluids fluids = FLUID_VIEW;
  const uint i = fluids.tasks[slot];
  table[start + slot] = gases[i];
  if (with_steps) tasks[slot] = steps[i];
}

KERNEL(renew_paths, FLUID_PARAMETERS, GRAVITY_PARAMETERS) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  const GravitySteps gravity = GRAVITY_VIEW;  // NOLINT(modernize-use-nullptr)
  const GasMoment moment = moment_at(&plan, greatest(clock->now, plan.from));
  const Gas gas = gases[i];
  const Quad zero = quad(0, 0, 0, 0);
  Fluid fluid = {zero, zero, zero, zero, zero};
  if (is_gas(gas.smoothing)) {
    const Body body = bodies[rows[i]];
    const Vector velocity = velocities[rows[i]];
    fluid = path_of(&fluids, gravity, rows[i], &body, &velocity, &gas, steps[i], &moment);
  }
  store_fluid(&fluids, i, &fluid);
}

// Where none is known: from the nearest other fluid of the cluster.
KERNEL(guess_smoothings, FLUID_PARAMETERS) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  if (gases[i].smoothing != 0) return;
  float nearest = plan.longest;
  for (uint other = i - i % kCluster; other < i - i % kCluster + kCluster; ++other) {
    const Fluid fluid = load_fluid(&fluids, other);
    const float distance = greatest_difference(load_fluid(&fluids, i).high, fluid.high);
    if (distance > 0 && fluid.low.w > 0) nearest = smaller(nearest, 3.5F * distance);
  }
  store_component(&fluids, i, kHeat, 0, larger(nearest, shortest_for(&fluids, rows[i])));
}

END_SHARED
