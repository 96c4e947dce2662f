// Pressure, viscosity and conduction, as in Phantom (Price et al. 2018).
#pragma once

#include "sim/modules/sph/fluids.inl"

BEGIN_SHARED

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
FUNCTION float conduction_speed(const Fluid* a, const Fluid* b, float receding, GasScales scales) {
  if (scales.has_gravity) return fabs(receding);
  const float ratio = b->per_smoothing / a->per_smoothing;
  const float b_density = b->motion.w * ratio * ratio * ratio;  // where a's is its mass
  const float jump = fabs(a->motion.w * a->sound * a->sound - b_density * b->sound * b->sound) / scales.stiffness;
  return square_root(2 * jump / (a->motion.w + b_density));
}

STRUCT(HydroAccelerationSums) {
  float hydro_acceleration[3];
  float heating;
  float inverse_step;
};

// What a body needs to ask things of its neighbours.
STRUCT(Askers) {
  GLOBAL const uint* rows;
  GLOBAL const uint* bodies;
  GLOBAL GasTiming* timings;
  float least_inverse_step;
};

// A body asks its neighbours for a quarter of its own inverse step (Saitoh and Makino 2009), and for steps short enough
// for the signal between them, so that cold gas does not sleep through a shock. Beyond a kernel, the signal has further
// to go.
FUNCTION void add_hydro_accelerations(HydroAccelerationSums* sums, const Search* search, LOCAL const Nearby* nearby,
                                      Quad sink, GLOBAL const Fluid* fluids, uint fluid, Askers askers, SphPass pass) {
  const Fluid own = fluids[fluid];
  const float per_stiffness = 1 / pass.scales.stiffness;
  const float energy_per_sound2 = per_stiffness / (pass.scales.gamma - 1);
  const float from_frame = 1 / pass.to_frame;
  sums->inverse_step = larger(sums->inverse_step, inverse_step_for(own.sound, own.per_smoothing));
  uint words[kHeldWords];
  Hits hits = find_hits(search, nearby, sink, words);
  while (next_hit(&hits, search, nearby, words)) {
    const float distance2 = length2_of(hits.offset);
    if (distance2 <= 1e-30F) continue;
    const Quad rest = load_constant(&fluids[hits.member].motion + 1);
    const Fluid other = {load_constant(&fluids[hits.member].motion), rest.x, rest.y, rest.z, rest.w};
    const float inverse = inverse_sqrt(distance2);
    const float distance = distance2 * inverse * pass.to_frame;
    const float peculiar =
        inverse * ((other.motion.x - own.motion.x) * hits.offset[0] + (other.motion.y - own.motion.y) * hits.offset[1] +
                   (other.motion.z - own.motion.z) * hits.offset[2]);
    const float receding = peculiar + pass.scales.hubble * distance;
    const float closing = larger(0, -receding);
    const PairSide here = side_of(&own, distance, closing, per_stiffness);
    const PairSide there = side_of(&other, distance, closing, per_stiffness);
    const float force = other.motion.w * (here.stress * here.slope + there.stress * there.slope) * inverse;
    UNROLL
    for (int axis = 0; axis < 3; ++axis) sums->hydro_acceleration[axis] += force * hits.offset[axis];
    float heating = here.stress * here.slope * receding;
    if (pass.scales.is_adiabatic) {
      const float warmer = energy_per_sound2 * (own.sound - other.sound) * (own.sound + other.sound);
      heating += conduction_speed(&own, &other, peculiar, pass.scales) * warmer * (here.slope + there.slope) / 2;
    }
    sums->heating += other.motion.w * heating;
    const float signal = larger(own.sound, other.sound) + 2 * closing;
    sums->inverse_step =
        larger(sums->inverse_step, inverse_step_for(signal, smaller(own.per_smoothing, inverse * from_frame)));
    const float asked = larger(askers.least_inverse_step,
                               inverse_step_for(signal, smaller(other.per_smoothing, inverse * from_frame)) / 2);
    if (pass.predicts && asked > pass.slow_inverse_step)
      raise_atomically(&askers.timings[askers.rows[askers.bodies[hits.member]]].asked_inverse_step,
                       bits_of_float(asked));
  }
}

SUBGROUP_KERNEL(accelerate_gas, SPH_PARAMETERS, GAS_TASK_PARAMETERS) {
  FORM_WARP(warp, 1);
  SHARED Nearby nearby;
  SHARED Quad sinks[kSinks];
  const TreeView tree = TREE_VIEW;
  const Members members = FLUID_MEMBERS;
  const GasTask task = tasks[pass.first + SUBGROUP_INDEX];
  const uint first = first_fluid[task.leaf];
  place_sinks(&tree, &members, task, sinks);
  HydroAccelerationSums shares[kSeatsInLane] = {{{0}}};
  Search search = search_round(&tree, task.leaf, sinks, task.due, true, &nearby);
  do {
    gather_nearby(warp, &tree, &members, &search, &nearby);
    FOR_SEATS(k, search) {
      const uint sink = sink_at(&search, k);
      const Askers askers = {rows, fluid_bodies, timings,
                             gases[rows[fluid_bodies[first + sink]]].memory.inverse_step / 4};
      if (is_seated(&search, k))
        add_hydro_accelerations(shares + k, &search, &nearby, sinks[sink], fluids, first + sink, askers, pass);
    }
  } while (search.depth >= 0 && !is_crowded(&search));

  FOR_SEATS(k, search) {
    float hydro_acceleration[3];
    UNROLL
    for (int axis = 0; axis < 3; ++axis)
      hydro_acceleration[axis] = subgroup_sum(warp, shares[k].hydro_acceleration[axis], search.share);
    const float heating = subgroup_sum(warp, shares[k].heating, search.share);
    const float inverse_step = subgroup_max(warp, shares[k].inverse_step, search.share);
    const uint sink = sink_at(&search, k);
    if (leads(&search, k) && search.depth >= 0) send_singly(task, sink, single_walks, single_walk_count);
    if (!leads(&search, k) || search.depth >= 0) continue;
    GLOBAL GasMemory* memory = &gases[rows[fluid_bodies[first + sink]]].memory;
    for (int axis = 0; axis < 3; ++axis)
      memory->hydro_acceleration[axis] = pass.scales.scale_factor * hydro_acceleration[axis];
    memory->heating = heating;
    memory->inverse_step = larger(inverse_step, 4 * fabs(memory->divergence));
  }
}

KERNEL(give_hydro_accelerations, GLOBAL const Gas* gases, FIELD_PARAMETERS) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, row)) return;
  GLOBAL const float* hydro_acceleration = gases[row].memory.hydro_acceleration;
  const Float64 values[4] = {to_float64(hydro_acceleration[0]), to_float64(hydro_acceleration[1]),
                             to_float64(hydro_acceleration[2]), 0};
  give_float64_field(field, row, true, values);
}

END_SHARED
