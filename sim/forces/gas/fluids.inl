// The gas alone, in the tree's order, and the ways to each body's neighbours.
#pragma once

#include "sim/forces/gas/stars.inl"
#include "sim/tree/neighbours.inl"

BEGIN_SHARED

// As its neighbours see a body now.
STRUCT(Fluid) {
  float velocity[3];
  uint body;  // in the tree
  float sound;
  float per_smoothing;  // zero if it has become a star
  float weight;         // takes the spline's slope to the kernel's, over the density and omega
  float viscosity;
}
ALIGNED(16);

STRUCT(SphPass) {
  GasScales scales;
  StarRule stars;
  float to_frame;   // from the tree's lengths
  float slow_pace;  // of the longest step
  uint predicts;    // whether a step is under way
  uint first;
};

// A leaf's list of those near it lies in a pool. Without one, its bodies go through the whole tree to the same end.
CONSTANT(kListedLeaves, 192);
CONSTANT(kListedForFluid, 4);
CONSTANT(kNoList, 0x7fffffff);

#define SPH_PARAMETERS                                                                                           \
  TREE_PARAMETERS, MAYBE_UNUSED SphPass pass, MAYBE_UNUSED GLOBAL uint *first_fluid,                             \
      MAYBE_UNUSED GLOBAL Quad *fluid_points, MAYBE_UNUSED GLOBAL Box *boxes, MAYBE_UNUSED GLOBAL Fluid *fluids, \
      MAYBE_UNUSED GLOBAL Gas *gases, MAYBE_UNUSED GLOBAL GasTiming *timings, MAYBE_UNUSED GLOBAL uint *lists,   \
      MAYBE_UNUSED GLOBAL uint *pool, MAYBE_UNUSED GLOBAL const uint *due
#define FLUID_MEMBERS \
  { first_fluid, fluid_points, boxes }

// Takes a sum of masses times the spline to the density, over that of the body's own mass at its smoothing length.
INDEX_FUNCTION float spline_norm() { return 2.54647909F / density_of(1, 1); }

FUNCTION void give_length(GLOBAL Fluid* fluid, float energy, float mass, float smoothing, float omega, SphPass pass) {
  fluid->sound = sound_speed(larger(energy, least_energy(mass, smoothing, pass.scales, pass.stars)), pass.scales);
  fluid->per_smoothing = 1 / smoothing;
  fluid->weight = spline_norm() / (mass * smoothing * omega);
}

FUNCTION float reach_of(float per_smoothing, SphPass pass) { return 1 / (per_smoothing * pass.to_frame); }

FUNCTION float energy_now(const Gas* gas, float lag, GasScales scales) {
  return larger(0, scaled_energy(gas->energy, scales) + lag * gas->memory.heating);
}

FUNCTION Search search_gas(const TreeView* tree, const Members* members, GLOBAL const uint* lists,
                           GLOBAL const uint* pool, uint leaf, uint fluid, float reach) {
  Search search = search_round(tree, leaf, members->points[fluid], reach);
  if (reach <= members->boxes[leaf].low.w && lists[leaf] != kNoList) search.listed = pool + lists[leaf];
  return search;
}

END_SHARED
