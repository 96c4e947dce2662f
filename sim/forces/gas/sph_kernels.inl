// Smoothed particle hydrodynamics as in Phantom (Price et al. 2018), with the cubic spline.
#pragma once

#include "sim/forces/gas/fluids.inl"

BEGIN_SHARED

// Of q = r / smoothing. The kernel is 8 / (pi smoothing^3) times the spline.
FUNCTION float spline(float q) {
  const float outer = larger(1 - q, 0);
  const float inner = larger(0.5F - q, 0);
  return 2 * outer * outer * outer - 8 * inner * inner * inner;
}

FUNCTION float spline_slope(float q) {
  const float outer = larger(1 - q, 0);
  const float inner = larger(0.5F - q, 0);
  return 24 * inner * inner - 6 * outer * outer;
}

// Over a body's neighbours: m w, -m q w', and m w' times the parts of their velocities along and across the line to it.
STRUCT(DensitySums) {
  float mass;
  float slope;
  float along;
  float across[3];
};

FUNCTION DensitySums sum_density(const TreeView* tree, const Members* members, GLOBAL const Fluid* fluids,
                                 Search search, const float* velocity) {
  DensitySums sums = {0, 0, 0, {0, 0, 0}};
  const float per_reach = 1 / search.radius;
  uint room[kSearchRoom];
  while (next_neighbour(tree, members, &search, room)) {
    const Quad point = search.found;
    if (point.w == 0) continue;
    const float offset[3] = {point.x, point.y, point.z};
    const float distance2 = length2_of(offset);
    const float inverse = distance2 > 1e-30F ? inverse_sqrt(distance2) : 0;
    const float q = distance2 * inverse * per_reach;
    const float slope = point.w * spline_slope(q);
    sums.mass += point.w * spline(q);
    sums.slope -= q * slope;
    const Quad other = load_constant((GLOBAL const Quad*)fluids[search.member].velocity);
    const float motion[3] = {slope * inverse * (other.x - velocity[0]), slope * inverse * (other.y - velocity[1]),
                             slope * inverse * (other.z - velocity[2])};
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      sums.along += motion[axis] * offset[axis];
      sums.across[axis] += motion[next] * offset[last] - motion[last] * offset[next];
    }
  }
  return sums;
}

// It rises where convergence steepens, and else decays (Cullen and Dehnen 2010).
FUNCTION float switch_viscosity(GasMemory before, float divergence, const DensitySums* sums, float smoothing,
                                float sound, float span) {
  const float shrinking2 = sums->along > 0 ? sums->along / sums->mass * (sums->along / sums->mass) : 0;
  const float turning[3] = {sums->across[0] / sums->mass, sums->across[1] / sums->mass, sums->across[2] / sums->mass};
  const float compression = shrinking2 > 0 ? shrinking2 / (shrinking2 + length2_of(turning)) : 0;
  const float steepening = 2.5F * smoothing * smoothing * compression * (before.divergence - divergence) / span;
  const float wanted = steepening <= 0 ? 0 : steepening < sound * sound ? steepening / (sound * sound) : 1;
  const float decay = 0.2F * span * sound / smoothing;
  return fmax(wanted, (before.viscosity + decay * wanted) / (1 + decay));
}

// Finds the smoothing length whose sum gives the density that it stands for, by Newton's method within a bracket. A
// lone body and a pile of coincident ones end at its limits.
KERNEL(find_densities, SPH_PARAMETERS) {
  TAKE_ITEM(item_index);
  const uint i = pass.first + item_index;
  const Fluid fluid = fluids[i];
  const uint row = rows[fluid.body];
  if (fluid.per_smoothing == 0 || (due && due[row] == 0)) return;
  const TreeView tree = TREE_VIEW;
  const Members members = FLUID_MEMBERS;
  const uint leaf = leaf_holding(&tree, first_fluid, i);
  const float mass = fluid_points[i].w;
  const float wanted = mass / spline_norm();
  float low = 1e-6F;
  float high = 16;
  float smoothing = fmin(fmax(1 / fluid.per_smoothing, low), high);
  DensitySums sums;
  bool is_found = false;
  for (int turn = 0; turn < 64 && !is_found && high > 1.0001F * low; ++turn) {
    sums = sum_density(&tree, &members, fluids,
                       search_gas(&tree, &members, lists, pool, leaf, i, smoothing / pass.to_frame), fluid.velocity);
    const float excess = sums.mass - wanted;
    low = excess < 0 ? smoothing : low;
    high = excess > 0 ? smoothing : high;
    is_found = fabs(excess) < 0.01F * sums.slope;  // the last move then leaves an error of about its square
    const float factor = sums.slope > 0 ? fmin(fmax(1 - excess / sums.slope, 0.25F), 1.6F) : excess > 0 ? 0.25F : 1.6F;
    const float next = factor * smoothing;
    smoothing = is_found || (next > low && next < high) ? next : square_root(low * high);
  }
  Gas gas = gases[row];
  const float omega = is_found ? fmax(sums.slope / (3 * sums.mass), 0.1F) : 1;
  const float divergence = -sums.along / (sums.mass * smoothing * omega);
  give_length(fluids + i, energy_now(&gas, pass.predicts ? timings[row].lag : 0, pass.scales), mass, smoothing, omega,
              pass);
  if (pass.predicts)
    gas.memory.viscosity =
        switch_viscosity(gas.memory, divergence, &sums, smoothing, fluids[i].sound, timings[row].age);
  fluids[i].viscosity = gas.memory.viscosity;
  gas.smoothing = smoothing;
  gas.memory.omega = omega;
  gas.memory.divergence = divergence;
  gases[row] = gas;
}

// One side of a pair: the kernel's slope over density and omega, and the pressure over the density with the shock's.
STRUCT(PairSide) {
  float slope;
  float stress;
};

FUNCTION PairSide side_of(const Fluid* fluid, float distance, float closing, float per_stiffness) {
  const PairSide side = {
      fluid->weight * spline_slope(distance * fluid->per_smoothing),
      per_stiffness * fluid->sound * fluid->sound + (0.5F * fluid->viscosity * fluid->sound + closing) * closing};
  return side;
}

// Without gravity a difference of pressure drives conduction. With it, that would drain a layered cloud's core.
FUNCTION float conduction_speed(const Fluid* a, float a_mass, const Fluid* b, float b_mass, float receding,
                                GasScales scales) {
  if (scales.has_gravity) return fabs(receding);
  const float ratio = b->per_smoothing / a->per_smoothing;
  const float b_density = b_mass * ratio * ratio * ratio;  // where a's is its mass
  const float jump = fabs(a_mass * a->sound * a->sound - b_density * b->sound * b->sound) / scales.stiffness;
  return square_root(2 * jump / (a_mass + b_density));
}

// Each body also asks its neighbours for a quarter of its own pace (Saitoh and Makino 2009), and for steps short enough
// for the signal between them, so that cold gas does not sleep through a shock.
KERNEL(push_gas, SPH_PARAMETERS) {
  TAKE_ITEM(item_index);
  const uint i = pass.first + item_index;
  const Fluid own = fluids[i];
  const uint row = rows[own.body];
  if (own.per_smoothing == 0 || (due && due[row] == 0)) return;
  const TreeView tree = TREE_VIEW;
  const Members members = FLUID_MEMBERS;
  GLOBAL GasMemory* memory = &gases[row].memory;
  const float least_pace = memory->pace / 4;
  const float per_stiffness = 1 / pass.scales.stiffness;
  const float energy_per_sound2 = per_stiffness / (pass.scales.gamma - 1);
  float push[3] = {0, 0, 0};
  float heating = 0;
  float signal = own.sound;
  Search search = search_gas(&tree, &members, lists, pool, leaf_holding(&tree, first_fluid, i), i,
                             reach_of(own.per_smoothing, pass));
  search.is_mutual = true;
  uint room[kSearchRoom];
  while (next_neighbour(&tree, &members, &search, room)) {
    const Quad point = search.found;
    const float offset[3] = {point.x, point.y, point.z};
    const float distance2 = length2_of(offset);
    if (distance2 <= 1e-30F || point.w == 0) continue;
    const Fluid other = fluids[search.member];
    const float inverse = inverse_sqrt(distance2);
    const float distance = distance2 * inverse * pass.to_frame;
    if (distance * own.per_smoothing >= 1 && distance * other.per_smoothing >= 1) continue;

    float receding = 0;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) receding += (other.velocity[axis] - own.velocity[axis]) * offset[axis];
    receding *= inverse;
    const float closing = larger(0, -receding);
    const PairSide here = side_of(&own, distance, closing, per_stiffness);
    const PairSide there = side_of(&other, distance, closing, per_stiffness);
    const float force = point.w * (here.stress * here.slope + there.stress * there.slope) * inverse;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) push[axis] += force * offset[axis];
    if (pass.scales.is_adiabatic) {
      const float warmer = energy_per_sound2 * (own.sound - other.sound) * (own.sound + other.sound);
      const float conduction = conduction_speed(&own, search.point.w, &other, point.w, receding, pass.scales);
      heating += point.w * (here.stress * here.slope * receding + conduction * warmer * (here.slope + there.slope) / 2);
    }
    const float between = larger(own.sound, other.sound) + 2 * closing;
    signal = larger(signal, between);
    const float asked = larger(least_pace, pace_for(between, other.per_smoothing) / 2);
    if (pass.predicts && asked > pass.slow_pace)
      raise_atomically(&timings[rows[other.body]].asked_pace, bits_of_float(asked));
  }
  for (int axis = 0; axis < 3; ++axis) memory->push[axis] = push[axis];
  memory->heating = heating;
  memory->pace = fmax(pace_for(signal, own.per_smoothing), 4 * fabs(memory->divergence));
}

KERNEL(give_pushes, GLOBAL const Gas* gases, FIELD_PARAMETERS) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, row)) return;
  GLOBAL const float* push = gases[row].memory.push;
  const Wide values[4] = {to_wide(push[0]), to_wide(push[1]), to_wide(push[2]), 0};
  give_wide_field(field, row, true, values);
}

END_SHARED
