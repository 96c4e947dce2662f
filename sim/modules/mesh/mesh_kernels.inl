// Between bodies and the mesh.
#pragma once

#include "sim/modules/mesh/stencil.inl"
#include "sim/tree/cells.inl"

BEGIN_SHARED

CONSTANT(kPatchSide, 15);
CONSTANT(kPatchCells, kPatchSide* kPatchSide* kPatchSide);
CONSTANT(kPatchRow, kSubgroup > 1 ? kSupport : 8);  // a whole vector of the CPU

// Which bodies a mesh is for: all in full where `softenings` is null, and else by a triangle in the square of the
// softening, with its peak at `middle` and these slopes.
STRUCT(SofteningBand) {
  Float64 per_length;
  float middle;
  float rise;
  float fall;
  float unused;
};

FUNCTION float weight_in(SofteningBand band, GLOBAL const Float64* softenings, uint row) {
  if (!softenings) return 1;
  const float own = to_float(float64_mul(softenings[row], band.per_length));
  const float beyond = own * own - band.middle;
  return larger(0, 1 - (beyond < 0 ? -beyond * band.rise : beyond * band.fall));
}

// The weights along an axis, from the one at `start` on and then round.
FUNCTION void rotate_weights(float* rotated, const float* weights, uint start) {
  UNROLL
  for (uint i = 0; i < kSupport; ++i) {
    rotated[i] = weights[i];
    UNROLL
    for (uint k = 1; k < kSupport; ++k) rotated[i] = start == k ? weights[(i + k) % kSupport] : rotated[i];
  }
}

// Each lane starts at a row of its own. In a halo all have the same rows, and would wait for each other.
FUNCTION void spread_in_patch(const Stencil* stencil, float counts, LOCAL uint* corner) {
  const uint starts[2] = {subgroup_lane() % kSupport, subgroup_lane() / kSupport};
  float along[kPatchRow] = {0};
  float across[2][kSupport];
  uint places[2][kSupport];
  UNROLL
  for (uint i = 0; i < kSupport; ++i) {
    along[i] = counts * stencil->weights[0][i];
    places[0][i] = (i + starts[0]) % kSupport * kPatchSide;
    places[1][i] = (i + starts[1]) % kSupport * kPatchSide * kPatchSide;
  }
  rotate_weights(across[0], stencil->weights[1], starts[0]);
  rotate_weights(across[1], stencil->weights[2], starts[1]);
  UNROLL
  for (uint z = 0; z < kSupport; ++z) {
    UNROLL
    for (uint y = 0; y < kSupport; ++y) {
      const float weight = across[1][z] * across[0][y];
      LOCAL uint* row = corner + (places[0][y] + places[1][z]);
      FOR_VECTOR(x, kPatchRow) subgroup_add(row + x, (uint)(int)mul_add(weight, along[x], 0.5F));
    }
  }
}

// With the same amounts.
FUNCTION void spread_in_mesh(const Stencil* stencil, float counts, uint side, GLOBAL ulong* masses) {
  UNROLL
  for (uint z = 0; z < kSupport; ++z) {
    UNROLL
    for (uint y = 0; y < kSupport; ++y) {
      const float weight = stencil->weights[2][z] * stencil->weights[1][y];
      const uint row = side * (((stencil->first[1] + y) & (side - 1)) + side * ((stencil->first[2] + z) & (side - 1)));
      UNROLL
      for (uint x = 0; x < kSupport; ++x) {
        add_long_atomically(masses + (row + ((stencil->first[0] + x) & (side - 1))),
                            (slong)mul_add(weight, counts * stencil->weights[0][x], 0.5F));
      }
    }
  }
}

STRUCT(Spreading) {
  TreeView tree;
  GLOBAL const Body* bodies;
  GLOBAL const Float64* softenings;
  GLOBAL ulong* masses;
  Float64 per_cell;
  Float64 counts_per_mass;
  SofteningBand band;
  float origin[3];  // the tree's, in cells
  float cells_per_length;
  uint side;
};

// The first cell of a patch.
STRUCT(Corner) { uint at[3]; };

FUNCTION Corner corner_round(const Spreading* job, uint cell) {
  const Quad centre = job->tree.cells[cell].centre;
  const float middle[3] = {centre.x, centre.y, centre.z};
  Corner corner;
  for (int axis = 0; axis < 3; ++axis)
    corner.at[axis] =
        (uint)(int)floor(job->origin[axis] + middle[axis] * job->cells_per_length - 0.5F * (kPatchSide - 2));
  return corner;
}

// Of the stencil's first cell, or kPatchCells if the stencil does not fit.
FUNCTION uint place_in_patch(const Stencil* stencil, float counts, Corner corner, uint side) {
  const uint x = (stencil->first[0] - corner.at[0]) & (side - 1);
  const uint y = (stencil->first[1] - corner.at[1]) & (side - 1);
  const uint z = (stencil->first[2] - corner.at[2]) & (side - 1);
  const bool fits = greatest(x, greatest(y, z)) <= kPatchSide - kSupport && counts < 0x1p25F;
  return fits ? x + kPatchSide * (y + kPatchSide * z) : kPatchCells;
}

enum { kHasPatched = 1, kHasLeftSome = 2 };

// A parent leaves to its leaves the bodies that do not fit its patch, and a leaf spreads those in the mesh itself.
// Returns what this lane has done.
FUNCTION uint spread_cell(const Spreading* job, uint cell, Corner corner, bool has_parent, Corner parents,
                          LOCAL uint* patch) {
  uint news = 0;
  for (uint i = job->tree.first_body[cell] + subgroup_lane(); i < job->tree.first_body[cell + 1]; i += kSubgroup) {
    const uint row = job->tree.rows[i];
    const Body body = job->bodies[row];
    const Stencil stencil = stencil_of(body, job->per_cell, job->side);
    const float counts =
        to_float(float64_mul(body.mass, job->counts_per_mass)) * weight_in(job->band, job->softenings, row);
    if (has_parent && place_in_patch(&stencil, counts, parents, job->side) < kPatchCells) continue;
    const uint place = place_in_patch(&stencil, counts, corner, job->side);
    if (place < kPatchCells) {
      spread_in_patch(&stencil, counts, patch + place);
      news |= kHasPatched;
    } else if (cell < job->tree.leaves) {
      spread_in_mesh(&stencil, counts, job->side, job->masses);
    } else {
      news |= kHasLeftSome;
    }
  }
  return news;
}

// And leaves it empty.
FUNCTION void add_patch(const Spreading* job, Corner corner, LOCAL uint* patch) {
  const uint side = job->side;
  for (uint i = subgroup_lane(); i < kPatchCells; i += kSubgroup) {
    if (patch[i] == 0) continue;
    const uint x = (corner.at[0] + i % kPatchSide) & (side - 1);
    const uint y = (corner.at[1] + i / kPatchSide % kPatchSide) & (side - 1);
    const uint z = (corner.at[2] + i / kPatchSide / kPatchSide) & (side - 1);
    add_long_atomically(job->masses + (x + side * (y + side * z)), patch[i]);
    patch[i] = 0;
  }
}

// In whole numbers, whose sum does not depend on the order. A subgroup first sums the bodies of one cell, 256 at most,
// in a patch of the mesh round it, which spares most of the mesh's atomics. In a void, each leaf then takes a patch for
// those that did not fit.
VECTOR_KERNEL(spread_masses, TREE_PARAMETERS, uint first_cell, Vector origin, float cells_per_length,
              GLOBAL const Body* bodies, Float64 per_cell, uint side, Float64 counts_per_mass,
              GLOBAL const Float64* softenings, SofteningBand band, GLOBAL ulong* masses) {
  FORM_WARP(warp, 1);
  SHARED uint patch[kPatchCells + kPatchRow];
  Spreading job = {TREE_VIEW,       bodies, softenings, masses,           per_cell,
                   counts_per_mass, band,   {0, 0, 0},  cells_per_length, side};
  for (int axis = 0; axis < 3; ++axis) job.origin[axis] = to_float(float64_mul(origin.axis[axis], per_cell));
  for (uint i = subgroup_lane(); i < kPatchCells + kPatchRow; i += kSubgroup) patch[i] = 0;
  const uint parent = first_cell + SUBGROUP_INDEX;
  const Corner whole = corner_round(&job, parent);
  for (uint turn = 0, turns = 1; turn < turns; ++turn) {
    const uint cell = turn == 0 ? parent : first_child[parent] + turn - 1;
    const Corner corner = corner_round(&job, cell);
    sync_subgroup();
    const uint news = subgroup_or(warp, spread_cell(&job, cell, corner, turn > 0, whole, patch));
    sync_subgroup();
    if ((news & kHasPatched) != 0) add_patch(&job, corner, patch);
    if ((news & kHasLeftSome) != 0) turns += first_child[parent + 1] - first_child[parent];
  }
}

KERNEL(sample_mesh, GLOBAL const Quad* values, uint side, GLOBAL Quad* samples) {
  TAKE_ITEM(i);
  samples[i] = values[index_of_value(i * 2654435761U % (side * side * side), side)];
}

FUNCTION Quad interpolated(const Stencil* stencil, uint side, GLOBAL const Quad* values) {
  uint parts[3][kSupport];
  UNROLL
  for (uint i = 0; i < 3 * kSupport; ++i)
    parts[i % 3][i / 3] = part_of_index((stencil->first[i % 3] + i / 3) & (side - 1), i % 3, side);
  Quad sum = quad(0, 0, 0, 0);
  UNROLL
  for (uint z = 0; z < kSupport; ++z) {
    UNROLL
    for (uint y = 0; y < kSupport; ++y) {
      Quad along = quad(0, 0, 0, 0);
      UNROLL
      for (uint x = 0; x < kSupport; ++x)
        along = plus_times(along, stencil->weights[0][x],
                           load_constant(values + (parts[2][z] + parts[1][y] + parts[0][x])));
      sum = plus_times(sum, stencil->weights[2][z] * stencil->weights[1][y], along);
    }
  }
  return sum;
}

// A body does not feel its own potential, though it does in those of its images.
KERNEL(give_mesh_field, GLOBAL const Body* bodies, Float64 per_cell, uint side, GLOBAL const Quad* values, float scale,
       Float64 own_potential_depth, GLOBAL const Float64* softenings, SofteningBand sources, SofteningBand targets,
       uint acceleration, FIELD_PARAMETERS, GLOBAL Quad* long_range, uint is_first, float smoothing) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, row)) return;
  const Body body = bodies[row];
  const Stencil stencil = stencil_of(body, per_cell, side);
  const float felt = weight_in(targets, softenings, row);
  Quad sum = plus_times(quad(0, 0, 0, 0), felt * scale, interpolated(&stencil, side, values));
  sum.w -= felt * weight_in(sources, softenings, row) * to_float(float64_mul(own_potential_depth, body.mass));
  give_float32_field(field, row, acceleration != 0, sum);
  if (!long_range) return;
  if (!is_first) sum = plus_times(sum, 1, long_range[row]);
  long_range[row] = quad(sum.x, sum.y, sum.z, smoothing);
}

KERNEL(give_held_field, GLOBAL const Quad* long_range, FIELD_PARAMETERS) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (is_active(field, row)) give_float32_field(field, row, true, long_range[row]);
}

END_SHARED
