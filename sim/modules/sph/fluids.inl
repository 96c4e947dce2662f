// The gas alone, in the tree's order, and its division among subgroups.
#pragma once

#include "sim/modules/sph/pressure_floor.inl"
#include "sim/tree/neighbours.inl"

BEGIN_SHARED

// As its neighbours see a body now.
STRUCT(Fluid) {
  Quad motion;  // w is the mass
  float sound;
  float per_smoothing;
  float weight;  // takes the spline's slope to the kernel's, over the density and omega
  float viscosity;
};

STRUCT(SphPass) {
  GasScales scales;
  PressureFloor least;
  float to_frame;           // from the tree's lengths
  float slow_inverse_step;  // of the longest step
  uint predicts;            // whether a step is under way
  uint tree_levels;
  float period;    // in the tree's lengths
  float shortest;  // smoothing length
  float longest;
  uint first;
  uint unused;
};

// Sinks from one leaf on, or from a few siblings.
STRUCT(GasTask) {
  uint leaf;
  uint due;  // a bit for each fluid, from that leaf's first
};

#define SPH_PARAMETERS                                                                                                \
  TREE_PARAMETERS, MAYBE_UNUSED SphPass pass, MAYBE_UNUSED GLOBAL uint *first_fluid,                                  \
      MAYBE_UNUSED GLOBAL Quad *fluid_points, MAYBE_UNUSED GLOBAL Box *boxes, MAYBE_UNUSED GLOBAL Fluid *fluids,      \
      MAYBE_UNUSED GLOBAL uint *fluid_bodies, MAYBE_UNUSED GLOBAL Gas *gases, MAYBE_UNUSED GLOBAL GasTiming *timings, \
      MAYBE_UNUSED GLOBAL const Float64 *softenings
#define FLUID_MEMBERS \
  { first_fluid, fluid_points, boxes, pass.tree_levels, pass.period }
// Where sinks go that had best have a subgroup each.
#define GAS_TASK_PARAMETERS GLOBAL const GasTask *tasks, GLOBAL GasTask *single_walks, GLOBAL uint *single_walk_count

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

// Takes a sum of masses times the spline to the density, over that of a unit mass at the same smoothing length.
INDEX_FUNCTION float spline_norm() { return 2.54647909F / density_of(1, 1); }

FUNCTION void give_length(Fluid* fluid, const Gas* gas, float lag, float smoothing, float omega, SphPass pass) {
  const float energy =
      larger(scaled_energy(gas->energy, pass.scales) + (pass.scales.is_adiabatic ? lag * gas->memory.heating : 0),
             least_energy(fluid->motion.w, smoothing, pass.scales, pass.least));
  fluid->sound = sound_speed(energy, pass.scales);
  fluid->per_smoothing = 1 / smoothing;
  fluid->weight = spline_norm() / (fluid->motion.w * smoothing * omega);
}

FUNCTION uint leaf_of_fluid(GLOBAL const uint* first_fluid, uint leaf, uint fluid) {
  while (first_fluid[leaf + 1] <= fluid) ++leaf;
  return leaf;
}

FUNCTION void place_sinks(const TreeView* tree, const Members* members, GasTask task, LOCAL Quad* sinks) {
  for (uint sink = subgroup_lane(); sink < kSinks; sink += kSubgroup) {
    if ((task.due >> sink & 1) == 0) continue;
    const uint fluid = members->first[task.leaf] + sink;
    float offset[3];
    offset_between(offset, load_cell(tree, task.leaf),
                   load_cell(tree, leaf_of_fluid(members->first, task.leaf, fluid)));
    sinks[sink] = moved_by(members->points[fluid], offset);
  }
  sync_subgroup();
}

// Thin gas beside dense gas has a box that holds far more than any of its kernels does.
FUNCTION bool is_crowded(const Search* search) {
  return search->gathered > 4 * kHeld && count_ones(search->chosen) > 1;
}

FUNCTION void send_singly(GasTask task, uint sink, GLOBAL GasTask* single_walks, GLOBAL uint* single_walk_count) {
  task.due = 1U << sink;
  single_walks[add_atomically(single_walk_count, 1)] = task;
}

END_SHARED
