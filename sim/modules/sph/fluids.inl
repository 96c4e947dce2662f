// The gas alone, during a step. A fluid is a gas body's place along a Hilbert curve. Eight in a row are a cluster, and
// 32 clusters or cells in a row are a cell of the next tree level, so the tree needs no links.
//
// Nothing is drifted in a substep. A kick leaves each fluid's path until its next, and readers predict it from that.
// Cells move with their fluids, and grow as fast as any of those could leave them.
#pragma once

#include "sim/compute/team.inl"
#include "sim/modules/sph/gas_plan.inl"
#include "sim/modules/sph/matter.inl"

BEGIN_SHARED

CONSTANT(kCluster, 8);
CONSTANT(kGroup, 32);  // fluids in a row that may search as one
CONSTANT(kMostSinks, kSubgroup > 1 ? kGroup : kCluster);
CONSTANT(kFan, 32);
CONSTANT(kMostGasLevels, 6);
CONSTANT(kNoFluid, -1);
CONSTANT(kNoRow, 1 << 30);  // a fluid without a body holds this plus its slot

// A cluster holds a row for each part. Paths count in GasMoment::drifted, times the stride.
enum { kHigh, kLow, kSpeed, kBend, kHeat, kFluidParts };
STRUCT(Fluid) {
  Quad high;   // its place is this plus the next. w is the time of these values.
  Quad low;    // w is the mass, or zero if it is gas no longer
  Quad speed;  // w is the viscosity
  Quad bend;   // the acceleration. w is the kernel's slope over the spline's, omega and density, times the support.
  Quad heat;   // the smoothing length, its relative rate, GasScales::stiffness times P / density, and its rate
};

// A cell at the time of GasTree::fitted.
STRUCT(Box) {
  Quad centre;      // w is the greatest support, or zero if it is empty
  Quad half_sides;  // w is how fast each grows
  Quad velocity;    // w is the number of its children's family, or else its own as a cluster
};

// The boxes of one cell's children, which lanes test at once.
STRUCT(Family) {
  Quad centres[kFan];
  Quad half_sides[kFan];
  Quad velocities[kFan];
};

FUNCTION Box box_in(GLOBAL Family* family, ulong k) {
  const Box box = {quad_in(family->centres, kFan, k), quad_in(family->half_sides, kFan, k),
                   quad_in(family->velocities, kFan, k)};
  return box;
}

FUNCTION void store_box(GLOBAL Family* boxes, uint cell, Box box, uint below) {
  box.velocity.w = float_of_bits(below);
  store_in(boxes[cell / kFan].centres, kFan, cell % kFan, box.centre);
  store_in(boxes[cell / kFan].half_sides, kFan, cell % kFan, box.half_sides);
  store_in(boxes[cell / kFan].velocities, kFan, cell % kFan, box.velocity);
}

// For a w that is not negative.
FUNCTION void raise_w(GLOBAL Quad* row, uint cell, float value) {
  raise_atomically((GLOBAL uint*)component_in(row, kFan, cell % kFan, 3), bits_of_float(value));
}

STRUCT(GasTree) {
  uint count;  // of fluids, in whole groups
  uint tree_levels;
  uint first_cell[kMostGasLevels];
  uint root;     // the family of the top tree level
  float fitted;  // when the boxes were
};

// A fluid's step, in one word. From the top: the rung that neighbours asked for, the rung that it took, the rung that
// its signals needed, and the tick at which it began.
CONSTANT(kNoStep, 2 * kTicks - 1);  // of what is not gas
FUNCTION uint asked_rung(uint step) { return step >> 27; }
FUNCTION uint taken_rung(uint step) { return step >> 22 & 31; }
FUNCTION uint needed_rung(uint step) { return step >> 17 & 31; }
FUNCTION uint first_tick(uint step) { return step & (2 * kTicks - 1); }
FUNCTION uint step_of(uint taken, uint needed, uint tick) { return taken << 22 | needed << 17 | tick; }
FUNCTION uint with_asked_rung(uint step, uint rung) { return rung << 27 | (step & ((1U << 27) - 1)); }

FUNCTION float age_of(uint step, const GasMoment* moment) {
  return moment->tick * (float)(moment->now - first_tick(step));
}

// A run is some fluids in a row that search as one.
STRUCT(GroupSteps) {
  uint deepest;  // no rung that is taken or asked for lies below it
  uint due;      // this and the next have a bit for each fluid
  uint starts;   // of runs
};

// The cheapest way to search for a cluster's fluids.
STRUCT(ClusterRuns) {
  uint bits;      // from the top: as Runs::cost, and a byte each for its crowded fluids and its starts
  float spacing;  // the support that the densest gas near it has
};

STRUCT(Fluids) {
  GasPlan plan;
  GasTree tree;
  GLOBAL GasClock* clock;
  GLOBAL Quad* parts;
  GLOBAL Gas* gases;
  GLOBAL uint* rows;
  GLOBAL uint* steps;
  GLOBAL GroupSteps* groups;
  GLOBAL Family* boxes;
  GLOBAL uint* tasks;
  GLOBAL Body* bodies;
  GLOBAL Vector* velocities;
  GLOBAL const Float64* softenings;
  GLOBAL Matter* matter;  // by row; null for an ideal gas
};

#define FLUID_PARAMETERS                                                                                            \
  GasPlan plan, GasTree tree, GLOBAL GasClock *clock, GLOBAL Quad *parts, GLOBAL Gas *gases, GLOBAL uint *rows,     \
      GLOBAL uint *steps, GLOBAL GroupSteps *groups, GLOBAL Family *boxes, GLOBAL uint *tasks, GLOBAL Body *bodies, \
      GLOBAL Vector *velocities, GLOBAL const Float64 *softenings, GLOBAL Matter *matter
#define FLUID_VIEW \
  { plan, tree, clock, parts, gases, rows, steps, groups, boxes, tasks, bodies, velocities, softenings, matter }

FUNCTION GLOBAL Quad* row_of_part(const Fluids* fluids, uint cluster, int part) {
  return fluids->parts + ((ulong)cluster * kFluidParts + part) * kCluster;
}

FUNCTION Fluid fluid_in(const Fluids* fluids, uint cluster, ulong seat) {
  const Fluid fluid = {quad_in(row_of_part(fluids, cluster, kHigh), kCluster, seat),
                       quad_in(row_of_part(fluids, cluster, kLow), kCluster, seat),
                       quad_in(row_of_part(fluids, cluster, kSpeed), kCluster, seat),
                       quad_in(row_of_part(fluids, cluster, kBend), kCluster, seat),
                       quad_in(row_of_part(fluids, cluster, kHeat), kCluster, seat)};
  return fluid;
}

FUNCTION Fluid load_fluid(const Fluids* fluids, uint i) { return fluid_in(fluids, i / kCluster, i % kCluster); }

FUNCTION void store_part(const Fluids* fluids, uint i, int part, Quad value) {
  store_in(row_of_part(fluids, i / kCluster, part), kCluster, i % kCluster, value);
}

FUNCTION void store_component(const Fluids* fluids, uint i, int part, uint component, float value) {
  *component_in(row_of_part(fluids, i / kCluster, part), kCluster, i % kCluster, component) = value;
}

FUNCTION void store_fluid(const Fluids* fluids, uint i, const Fluid* fluid) {
  store_part(fluids, i, kHigh, fluid->high);
  store_part(fluids, i, kLow, fluid->low);
  store_part(fluids, i, kSpeed, fluid->speed);
  store_part(fluids, i, kBend, fluid->bend);
  store_part(fluids, i, kHeat, fluid->heat);
}

// A task is the due fluids of a run, and goes by the run's first fluid. Crowded ones come first.
FUNCTION uint count_tasks(const Fluids* fluids) { return fluids->clock->tasks[0] + fluids->clock->tasks[1]; }
FUNCTION uint task_at(const Fluids* fluids, uint place) {
  const uint crowded = fluids->clock->tasks[1];
  return fluids->tasks[place < crowded ? fluids->tree.count - 1 - place : place - crowded];
}

// A bit for each, from the run's first.
FUNCTION uint sinks_in(GroupSteps group, uint first) {
  const uint later = group.starts >> first % kGroup & ~1U;
  return group.due >> first % kGroup & ((later & -later) - 1);
}

// Each due fluid is the answer for one `place` below kMostSinks times count_tasks(). The others give kNoFluid.
FUNCTION uint due_fluid_at(const Fluids* fluids, uint place) {
  const uint task = task_at(fluids, place / kMostSinks);
  const uint fluid = task + place % kMostSinks;
  const bool is_due = sinks_in(fluids->groups[task / kGroup], task) >> place % kMostSinks & 1;
  return is_due && fluids->steps[fluid] != kNoStep ? fluid : (uint)kNoFluid;
}

FUNCTION float elapsed_since(const Fluids* fluids, float time, const GasMoment* moment) {
  return (moment->drifted - time) * stride_of(&fluids->plan);
}

// From `anchor`; w is the mass.
FUNCTION Quad predict_place(const Fluid* fluid, float elapsed, Quad anchor) {
  const float half_way = 0.5F * elapsed;
  return quad((fluid->high.x - anchor.x) + (fluid->low.x + elapsed * (fluid->speed.x + half_way * fluid->bend.x)),
              (fluid->high.y - anchor.y) + (fluid->low.y + elapsed * (fluid->speed.y + half_way * fluid->bend.y)),
              (fluid->high.z - anchor.z) + (fluid->low.z + elapsed * (fluid->speed.z + half_way * fluid->bend.z)),
              fluid->low.w);
}

FUNCTION Quad predict_speed(const Fluid* fluid, float elapsed, float flow) {
  return quad(flow * (fluid->speed.x + elapsed * fluid->bend.x), flow * (fluid->speed.y + elapsed * fluid->bend.y),
              flow * (fluid->speed.z + elapsed * fluid->bend.z), fluid->speed.w);
}

FUNCTION float predict_smoothing(Quad heat, float elapsed) {
  return heat.x * (1 + smaller(larger(heat.y * elapsed, -0.2F), 0.2F));
}

// Of q = r / smoothing. The kernel is 8 / (pi smoothing^3) times the spline.
FUNCTION float spline(float q) {
  const float outer = positive_part(1 - q);
  const float inner = positive_part(0.5F - q);
  return 2 * outer * outer * outer - 8 * inner * inner * inner;
}

FUNCTION float spline_slope(float q) {
  const float outer = positive_part(1 - q);
  const float inner = positive_part(0.5F - q);
  return 24 * inner * inner - 6 * outer * outer;
}

// Takes a sum of masses times the spline to the density, over that of a unit mass at the same smoothing length.
INDEX_FUNCTION float spline_norm() { return 2.54647909F / density_of(1, 1); }

// Of the smoothing lengths that a row's body may have.
FUNCTION float shortest_for(const Fluids* fluids, uint row) {
  return fluids->matter ? larger(fluids->plan.shortest, fluids->matter[row].shortest) : fluids->plan.shortest;
}

// As Fluid::heat, but for the rates, when the stored energy lags by `lag`. w is one if the floor holds it up.
FUNCTION Quad heat_of(const Fluids* fluids, const Gas* gas, uint row, float mass, float smoothing, float lag,
                      const GasMoment* moment) {
  const GasScales scales = moment->scales;
  const float own = scaled_energy(gas->energy, scales) + (scales.is_adiabatic ? lag * gas->memory.heating : 0);
  const float least = least_energy(mass, smoothing, scales, floor_for(moment->least, fluids->softenings, row, scales));
  return quad(smoothing, 0, scales.stiffness * (scales.gamma - 1) * larger(own, least), least > larger(own, 0) ? 1 : 0);
}

END_SHARED
