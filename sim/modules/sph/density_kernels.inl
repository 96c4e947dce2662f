// Smoothing lengths, as in Phantom (Price et al. 2018).
#pragma once

#include "sim/modules/sph/fluids.inl"

BEGIN_SHARED

// Over a body's neighbours: m w, -m q w', and m w' times the parts of their velocities along and across the line to it.
STRUCT(DensitySums) {
  float mass;
  float slope;
  float along;
  float across[3];
};

FUNCTION void add_densities(DensitySums* sums, const Search* search, LOCAL const Nearby* nearby, Quad sink,
                            GLOBAL const Fluid* fluids, uint fluid) {
  const Quad own = fluids[fluid].motion;
  const float per_support = 1 / sink.w;
  uint words[kHeldWords];
  Hits hits = find_hits(search, nearby, sink, words);
  while (next_hit(&hits, search, nearby, words)) {
    const Quad other = load_constant(&fluids[hits.member].motion);
    const float distance2 = length2_of(hits.offset);
    const float mass =
        distance2 > 1e-30F || hits.member == fluid ? other.w : 0;  // no pressure can part bodies in one place
    const float inverse = inverse_sqrt(larger(distance2, 1e-30F));
    const float q = distance2 * inverse * per_support;
    const float slope = mass * spline_slope(q);
    sums->mass += mass * spline(q);
    sums->slope -= q * slope;
    const float weight = slope * inverse;
    const float motion[3] = {weight * (other.x - own.x), weight * (other.y - own.y), weight * (other.z - own.z)};
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      sums->along += motion[axis] * hits.offset[axis];
      sums->across[axis] += motion[next] * hits.offset[last] - motion[last] * hits.offset[next];
    }
  }
}

FUNCTION DensitySums sum_of_lanes(Warp warp, const DensitySums* own, uint lanes) {
  const DensitySums sums = {subgroup_sum(warp, own->mass, lanes),
                            subgroup_sum(warp, own->slope, lanes),
                            subgroup_sum(warp, own->along, lanes),
                            {subgroup_sum(warp, own->across[0], lanes), subgroup_sum(warp, own->across[1], lanes),
                             subgroup_sum(warp, own->across[2], lanes)}};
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

// What holds the smoothing length that is sought. A lone body and a tight pile end at its limits.
STRUCT(Bracket) {
  float low;
  float high;
};

// The last move of Newton's method then leaves an error of about its square.
FUNCTION bool is_found(const DensitySums* sums, float mass) {
  return fabs(sums->mass - mass / spline_norm()) < smaller(0.01F * sums->slope, 0.02F * sums->mass);
}

// Toward the length whose sum gives the density that it stands for.
FUNCTION float next_length(float smoothing, const DensitySums* sums, float mass, LOCAL Bracket* bracket) {
  const float excess = sums->mass - mass / spline_norm();
  if (excess < 0) bracket->low = smoothing;
  if (excess > 0) bracket->high = smoothing;
  const float factor = sums->slope > 0 ? smaller(larger(1 - excess / sums->slope, 0.25F), 1.6F)
                       : excess > 0    ? 0.25F
                                       : 1.6F;
  const float next = factor * smoothing;
  return is_found(sums, mass) || (next > bracket->low && next < bracket->high)
             ? next
             : square_root(bracket->low * bracket->high);
}

FUNCTION void keep_length(float smoothing, const DensitySums* sums, GLOBAL Fluid* place, GLOBAL Gas* stored,
                          GasTiming timing, SphPass pass) {
  Fluid fluid = *place;
  Gas gas = *stored;
  const float omega = is_found(sums, fluid.motion.w) ? larger(sums->slope / (3 * sums->mass), 0.1F) : 1;
  const float divergence = -sums->along / (sums->mass * smoothing * omega);
  give_length(&fluid, &gas, pass.predicts ? timing.lag : 0, smoothing, omega, pass);
  if (pass.predicts)
    gas.memory.viscosity = switch_viscosity(gas.memory, divergence, sums, smoothing, fluid.sound, timing.age);
  gas.smoothing = smoothing;
  gas.memory.omega = omega;
  gas.memory.divergence = divergence;
  *stored = gas;
  place->sound = fluid.sound;
  place->per_smoothing = fluid.per_smoothing;
  place->weight = fluid.weight;
  place->viscosity = gas.memory.viscosity;
}

// Other subgroups only ask meanwhile whether a support is zero.
FUNCTION void publish_support(const TreeView* tree, const Members* members, uint leaf, uint fluid, float support) {
  ((GLOBAL float*)(members->points + fluid))[3] = support;
  for (uint cell = leaf; members->boxes[cell].low.w < support; cell = tree->parents[cell]) {
    raise_atomically((GLOBAL uint*)&members->boxes[cell].low + 3, bits_of_float(support));
    if (cell == tree->root) break;
  }
}

SUBGROUP_KERNEL(find_densities, SPH_PARAMETERS, GAS_TASK_PARAMETERS) {
  FORM_WARP(warp, 1);
  SHARED Nearby nearby;
  SHARED Quad sinks[kSinks];
  SHARED Bracket brackets[kSinks];
  const TreeView tree = TREE_VIEW;
  const Members members = FLUID_MEMBERS;
  const GasTask task = tasks[pass.first + SUBGROUP_INDEX];
  const uint first = first_fluid[task.leaf];
  const Bracket widest = {pass.shortest, pass.longest};
  for (uint sink = subgroup_lane(); sink < kSinks; sink += kSubgroup) brackets[sink] = widest;
  place_sinks(&tree, &members, task, sinks);
  for (uint pending = task.due, turn = 0; pending != 0; ++turn) {
    DensitySums shares[kSeatsInLane] = {{0}};
    Search search = search_round(&tree, task.leaf, sinks, pending, false, &nearby);
    do {
      gather_nearby(warp, &tree, &members, &search, &nearby);
      FOR_SEATS(k, search) {
        const uint sink = sink_at(&search, k);
        if (is_seated(&search, k)) add_densities(shares + k, &search, &nearby, sinks[sink], fluids, first + sink);
      }
    } while (search.depth >= 0 && !is_crowded(&search));

    uint unsettled = 0;
    FOR_SEATS(k, search) {
      const DensitySums sums = sum_of_lanes(warp, shares + k, search.share);
      const uint sink = sink_at(&search, k);
      const uint fluid = first + sink;
      if (leads(&search, k) && search.depth >= 0) send_singly(task, sink, single_walks, single_walk_count);
      if (!leads(&search, k) || search.depth >= 0) continue;
      const float mass = fluids[fluid].motion.w;
      const float smoothing = next_length(sinks[sink].w * pass.to_frame, &sums, mass, brackets + sink);
      sinks[sink].w = smoothing / pass.to_frame;
      if (is_found(&sums, mass) || brackets[sink].high < 1.0001F * brackets[sink].low || turn == 64) {
        const uint row = rows[fluid_bodies[fluid]];
        SphPass own = pass;
        own.least = floor_for(pass.least, softenings, row, pass.scales);
        keep_length(smoothing, &sums, fluids + fluid, gases + row, timings[row], own);
        publish_support(&tree, &members, leaf_of_fluid(first_fluid, task.leaf, fluid), fluid, sinks[sink].w);
      } else {
        unsettled |= 1U << sink;
      }
    }
    sync_subgroup();
    pending = subgroup_or(warp, unsettled);
  }
}

END_SHARED
