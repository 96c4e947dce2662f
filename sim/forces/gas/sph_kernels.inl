// Smoothed particle hydrodynamics as in Phantom (Price et al. 2018), with the cubic spline. Bodies are in the tree's
// order, and a smoothing length is the kernel's full reach.
#pragma once

#include "sim/forces/gas/gas.inl"
#include "sim/tree/neighbours.inl"

BEGIN_SHARED

// As its neighbours see a body now.
STRUCT(Fluid) {
  float velocity[3];
  float energy;
  float smoothing;  // zero if it is no gas
  float density;
  float omega;
  float viscosity;
}
ALIGNED(16);

STRUCT(SphPass) {
  GasScales scales;
  float to_frame;  // from the tree's lengths
  uint predicts;   // whether a step is under way
  uint has_gravity;
  uint first;
};

// Each leaf has this room for the leaves near it. A first word of kNoList sends its bodies through the whole tree.
CONSTANT(kListedLeaves, 128);
CONSTANT(kNoList, 0x7fffffff);

#define SPH_PARAMETERS                                                                                                \
  TREE_PARAMETERS, MAYBE_UNUSED SphPass pass, MAYBE_UNUSED GLOBAL Fluid *fluids, MAYBE_UNUSED GLOBAL GasRates *rates, \
      MAYBE_UNUSED GLOBAL float *reaches, MAYBE_UNUSED GLOBAL uint *lists

// Of q = r / smoothing. The kernel is 8 / (pi smoothing^3) times the spline.
FUNCTION float spline(float q) { return q < 0.5F ? 1 - 6 * q * q * (1 - q) : 2 * (1 - q) * (1 - q) * (1 - q); }
FUNCTION float spline_slope(float q) { return q < 0.5F ? q * (18 * q - 12) : q < 1 ? -6 * (1 - q) * (1 - q) : 0; }
FUNCTION float kernel_norm(float smoothing) { return 2.54647909F / (smoothing * smoothing * smoothing); }

KERNEL(gather_fluids, SPH_PARAMETERS, GLOBAL const Vector* velocities, GLOBAL const Gas* gases) {
  TAKE_ITEM(body);
  const TreeView tree = TREE_VIEW;
  const uint row = rows[body];
  const Gas gas = gases[row];
  Fluid fluid = {{0, 0, 0}, 0, 0, 1, 1, to_float(gas.viscosity)};
  if (is_gas(gas)) {
    GLOBAL GasRates* own = rates + row;
    const Quad ahead = pass.predicts ? own->ahead : quad(0, 0, 0, 0);
    const float gain[3] = {ahead.x, ahead.y, ahead.z};
    for (int axis = 0; axis < 3; ++axis) {
      fluid.velocity[axis] =
          to_float(scaled(velocities[row].axis[axis], pass.scales.rest.axis[axis], pass.scales.per_speed)) + gain[axis];
    }
    fluid.energy = larger(0, scaled_energy(gas, pass.scales) + ahead.w);
    if (pass.predicts) {
      const float growth = exp(fmin(fmax(own->divergence * own->age / 3, -0.2F), 0.2F));
      fluid.smoothing = own->smoothing * growth;
      fluid.density = own->density / (growth * growth * growth);
      fluid.omega = own->omega;
    } else {
      fluid.smoothing = to_float(wide_mul(gas.smoothing, pass.scales.per_length));
      if (!(fluid.smoothing > 0)) fluid.smoothing = 1e-6F + pass.to_frame * cells[leaf_of(&tree, body)].centre.w;
      own->asked_pace = 0;
    }
  }
  fluids[body] = fluid;
}

// The greatest smoothing length in each cell of a plane, in the tree's unit and times `room`. Needs the plane below.
KERNEL(find_reaches, SPH_PARAMETERS, float room) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const uint cell = pass.first + i;
  GLOBAL const uint* starts = cell < leaves ? tree.first_body : tree.first_child;
  float reach = 0;
  for (uint part = starts[cell]; part < starts[cell + 1]; ++part)
    reach = larger(reach, cell < leaves ? room * fluids[part].smoothing / pass.to_frame : reaches[part]);
  reaches[cell] = reach;
}

KERNEL(list_gas_leaves, SPH_PARAMETERS, GLOBAL const uint* active) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  bool is_due = !active;
  for (uint body = first_body[leaf]; body < first_body[leaf + 1] && !is_due; ++body) is_due = active[rows[body]] != 0;
  if (!is_due || reaches[leaf] == 0) return;
  Search search = search_round(&tree, leaf, first_body[leaf], reaches[leaf]);
  search.point = quad(0, 0, 0, 0);
  search.spread = search.middle.centre.w;
  search.reaches = reaches;
  GLOBAL uint* list = lists + (ulong)kListedLeaves * leaf;
  uint count = 0;
  while (count < kListedLeaves && search.cell <= root) {
    if (visit_cell(&tree, &search)) list[count++] = search.leaf;
  }
  list[count % kListedLeaves] = count < kListedLeaves ? root + 1 : kNoList;
}

FUNCTION Search search_gas(const TreeView* tree, GLOBAL const float* reaches, GLOBAL const uint* lists, uint leaf,
                           uint body, float reach) {
  Search search = search_round(tree, leaf, body, reach);
  GLOBAL const uint* list = lists + (ulong)kListedLeaves * leaf;
  if (reach <= reaches[leaf] && list[0] != kNoList) search.listed = list;
  return search;
}

// Over a body's neighbours: m w, -m q w', and m w' times the parts of their velocities along and across the line to it.
STRUCT(DensitySums) {
  float mass;
  float slope;
  float along;
  float across[3];
};

FUNCTION DensitySums sum_density(const TreeView* tree, GLOBAL const Fluid* fluids, Search search,
                                 const float* velocity) {
  DensitySums sums = {0, 0, 0, {0, 0, 0}};
  const float per_reach = 1 / search.radius;
  uint room[kSearchRoom];
  while (next_neighbour(tree, &search, room)) {
    const uint other = search.body;
    const Quad point = search.found;
    const float offset[3] = {point.x, point.y, point.z};
    const float distance2 = length2_of(offset);
    if (fluids[other].smoothing == 0) continue;
    const float inverse = distance2 > 0 ? inverse_sqrt(distance2) : 0;
    const float q = distance2 * inverse * per_reach;
    const float slope = point.w * spline_slope(q);
    sums.mass += point.w * spline(q);
    sums.slope -= q * slope;
    float motion[3];
    for (int axis = 0; axis < 3; ++axis)
      motion[axis] = slope * inverse * (fluids[other].velocity[axis] - velocity[axis]);
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      sums.along += motion[axis] * offset[axis];
      sums.across[axis] += motion[next] * offset[last] - motion[last] * offset[next];
    }
  }
  return sums;
}

// Finds the smoothing length of 2.4 spacings, which holds 58 neighbours, by Newton's method within a bracket. A lone
// body and a pile of coincident ones end at its limits.
KERNEL(find_densities, SPH_PARAMETERS, GLOBAL const uint* active) {
  TAKE_ITEM(i);
  const uint body = pass.first + i;
  const Fluid fluid = fluids[body];
  if (fluid.smoothing == 0 || (active && active[rows[body]] == 0)) return;
  const TreeView tree = TREE_VIEW;
  const uint leaf = leaf_of(&tree, body);
  const float wanted = 2.4F * 2.4F * 2.4F / kernel_norm(1) * points[body].w;
  float low = 1e-6F;
  float high = 16;
  float smoothing = fmin(fmax(fluid.smoothing, low), high);
  DensitySums sums;
  for (int turn = 0;; ++turn) {
    sums = sum_density(&tree, fluids, search_gas(&tree, reaches, lists, leaf, body, smoothing / pass.to_frame),
                       fluid.velocity);
    const float excess = sums.mass - wanted;
    low = excess < 0 ? smoothing : low;
    high = excess > 0 ? smoothing : high;
    if (fabs(excess) < 1e-3F * wanted || high < 1.0001F * low || turn == 64) break;
    const float factor = sums.slope > 0 ? fmin(fmax(1 - excess / sums.slope, 0.25F), 1.6F) : excess > 0 ? 0.25F : 1.6F;
    const float next = factor * smoothing;
    smoothing = next > low && next < high ? next : square_root(low * high);
  }
  GLOBAL GasRates* own = rates + rows[body];
  own->smoothing = smoothing;
  own->density = kernel_norm(smoothing) * sums.mass;
  own->omega = fabs(sums.mass - wanted) < 0.1F * wanted ? fmax(sums.slope / (3 * sums.mass), 0.1F) : 1;
  own->divergence = -sums.along / (sums.mass * smoothing * own->omega);
  const float shrinking2 = sums.along > 0 ? sums.along / sums.mass * (sums.along / sums.mass) : 0;
  const float turning[3] = {sums.across[0] / sums.mass, sums.across[1] / sums.mass, sums.across[2] / sums.mass};
  own->compression = shrinking2 > 0 ? shrinking2 / (shrinking2 + length2_of(turning)) : 0;
}

KERNEL(share_densities, SPH_PARAMETERS, GLOBAL const uint* active) {
  TAKE_ITEM(body);
  const TreeView tree = TREE_VIEW;
  const uint row = tree.rows[body];
  if (fluids[body].smoothing == 0 || (active && active[row] == 0)) return;
  fluids[body].smoothing = rates[row].smoothing;
  fluids[body].density = rates[row].density;
  fluids[body].omega = rates[row].omega;
}

// One side of a pair: the kernel's slope over density and omega, and the pressure over the density with the shock's.
STRUCT(PairSide) {
  float slope;
  float stress;
};

FUNCTION PairSide side_of(const Fluid* fluid, float distance, float closing, float sound, float gamma) {
  const float slope = kernel_norm(fluid->smoothing) / fluid->density * spline_slope(distance / fluid->smoothing) /
                      (fluid->smoothing * fluid->omega);
  const PairSide side = {slope,
                         (gamma - 1) * fluid->energy + 0.5F * (fluid->viscosity * sound + 2 * closing) * closing};
  return side;
}

// Without gravity a difference of pressure drives conduction. With it, that would drain a layered cloud's core.
FUNCTION float conduction_speed(const Fluid* a, const Fluid* b, float receding, SphPass pass) {
  if (pass.has_gravity) return fabs(receding);
  const float jump = (pass.scales.gamma - 1) * fabs(a->density * a->energy - b->density * b->energy);
  return square_root(2 * jump / (a->density + b->density));
}

// Each body also asks its neighbours for steps at most four times its own (Saitoh and Makino 2009), and short enough
// for the signal between them, so that cold gas does not sleep through a shock.
KERNEL(push_gas, SPH_PARAMETERS, FIELD_PARAMETERS) {
  TAKE_ITEM(i);
  const uint body = pass.first + i;
  const FieldView field = FIELD_VIEW;
  const Fluid own = fluids[body];
  if (own.smoothing == 0 || !is_active(field, rows[body])) return;
  const TreeView tree = TREE_VIEW;
  const float own_sound = sound_speed(own.energy, pass.scales);
  const float least_pace = pass.predicts ? rates[rows[body]].pace / 4 : 0;
  float push[3] = {0, 0, 0};
  float heating = 0;
  float signal = own_sound;
  Search search = search_gas(&tree, reaches, lists, leaf_of(&tree, body), body, own.smoothing / pass.to_frame);
  search.reaches = reaches;
  uint room[kSearchRoom];
  while (next_neighbour(&tree, &search, room)) {
    const uint j = search.body;
    const Quad point = search.found;
    const float offset[3] = {point.x, point.y, point.z};
    const float distance2 = length2_of(offset);
    if (distance2 == 0) continue;
    const Fluid other = fluids[j];
    const float inverse = inverse_sqrt(distance2);
    const float distance = distance2 * inverse * pass.to_frame;
    if (other.smoothing == 0 || distance >= larger(own.smoothing, other.smoothing)) continue;

    float receding = 0;
    for (int axis = 0; axis < 3; ++axis)
      receding += (other.velocity[axis] - own.velocity[axis]) * offset[axis] * inverse;
    const float closing = larger(0, -receding);
    const float sound = sound_speed(other.energy, pass.scales);
    const PairSide here = side_of(&own, distance, closing, own_sound, pass.scales.gamma);
    const PairSide there = side_of(&other, distance, closing, sound, pass.scales.gamma);
    const float force = point.w * (here.stress * here.slope + there.stress * there.slope) * inverse;
    for (int axis = 0; axis < 3; ++axis) push[axis] += force * offset[axis];
    heating += point.w * (here.stress * here.slope * receding + conduction_speed(&own, &other, receding, pass) *
                                                                    (own.energy - other.energy) * 0.5F *
                                                                    (here.slope + there.slope));
    const float between = larger(own_sound, sound) + 2 * closing;
    signal = larger(signal, between);
    if (pass.predicts)
      raise_atomically(&rates[rows[j]].asked_pace,
                       bits_of_float(larger(least_pace, pace_for(between, other.smoothing) / 2)));
  }
  rates[rows[body]].heating = pass.scales.isothermal ? 0 : heating;
  rates[rows[body]].signal = signal;
  const Wide values[4] = {to_wide(push[0]), to_wide(push[1]), to_wide(push[2]), 0};
  give_wide_field(field, rows[body], true, values);
}

// For bodies that came without them.
KERNEL(keep_first_densities, GLOBAL const GasRates* rates, GasScales scales, GLOBAL Gas* gases) {
  TAKE_ITEM(row);
  if (!is_gas(gases[row]) || bits_of(gases[row].smoothing) != 0) return;
  gases[row].smoothing = wide_mul(to_wide(rates[row].smoothing), scales.length);
  gases[row].density = wide_mul(to_wide(rates[row].density), scales.density);
}

END_SHARED
