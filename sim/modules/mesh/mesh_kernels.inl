// Between bodies and the mesh.
#pragma once

#include "sim/compute/subgroup.inl"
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

FUNCTION void spread_in_patch(const Stencil* stencil, float counts, LOCAL uint* corner) {
  float along[kPatchRow] = {0};
  UNROLL
  for (uint x = 0; x < kSupport; ++x) along[x] = counts * stencil->weights[0][x];
  UNROLL
  for (uint z = 0; z < kSupport; ++z) {
    UNROLL
    for (uint y = 0; y < kSupport; ++y) {
      const float weight = stencil->weights[2][z] * stencil->weights[1][y];
      LOCAL uint* row = corner + kPatchSide * (y + kPatchSide * z);
      FOR_VECTOR(x, kPatchRow) subgroup_add(row + x, (uint)(int)mul_add(weight, along[x], 0.5F));
    }
  }
}

// With the same amounts.
FUNCTION void spread_in_mesh(const Stencil* stencil, float counts, GLOBAL ulong* masses) {
  UNROLL
  for (uint z = 0; z < kSupport; ++z) {
    UNROLL
    for (uint y = 0; y < kSupport; ++y) {
      const float weight = stencil->weights[2][z] * stencil->weights[1][y];
      UNROLL
      for (uint x = 0; x < kSupport; ++x) {
        add_long_atomically(masses + (stencil->places[2][z] + stencil->places[1][y] + stencil->places[0][x]),
                            (long)mul_add(weight, counts * stencil->weights[0][x], 0.5F));
      }
    }
  }
}

// In whole numbers, whose sum does not depend on the order. A subgroup first sums the bodies of one cell,
// 256 at most, in a patch of the mesh round it, which spares most of the mesh's atomics.
VECTOR_KERNEL(spread_masses, TREE_PARAMETERS, uint first_cell, Vector origin, float cells_per_length,
              GLOBAL const Body* bodies, Float64 per_cell, uint side, Float64 counts_per_mass,
              GLOBAL const Float64* softenings, SofteningBand band, GLOBAL ulong* masses) {
  SHARED uint patch[kPatchCells + kPatchRow];
  const TreeView tree = TREE_VIEW;
  const uint cell = first_cell + SUBGROUP_INDEX;
  const float middle[3] = {tree.cells[cell].centre.x, tree.cells[cell].centre.y, tree.cells[cell].centre.z};
  uint low[3];
  for (int axis = 0; axis < 3; ++axis)
    low[axis] = (uint)(int)floor(to_float(float64_mul(origin.axis[axis], per_cell)) + middle[axis] * cells_per_length -
                                 0.5F * (kPatchSide - 2));
  for (uint i = subgroup_lane(); i < kPatchCells + kPatchRow; i += kSubgroup) patch[i] = 0;
  sync_subgroup();
  for (uint i = first_body[cell] + subgroup_lane(); i < first_body[cell + 1]; i += kSubgroup) {
    const Body body = bodies[rows[i]];
    const Stencil stencil = stencil_of(body, per_cell, side);
    const float counts = to_float(float64_mul(body.mass, counts_per_mass)) * weight_in(band, softenings, rows[i]);
    const uint x = (stencil.places[0][0] - low[0]) & (side - 1);
    const uint y = ((stencil.places[1][0] >> lowest_bit(side)) - low[1]) & (side - 1);
    const uint z = ((stencil.places[2][0] >> 2 * lowest_bit(side)) - low[2]) & (side - 1);
    const bool fits = greatest(x, greatest(y, z)) <= kPatchSide - kSupport && counts < 0x1p25F;
    if (fits) {
      spread_in_patch(&stencil, counts, patch + (x + kPatchSide * (y + kPatchSide * z)));
    } else {
      spread_in_mesh(&stencil, counts, masses);
    }
  }
  sync_subgroup();
  for (uint i = subgroup_lane(); i < kPatchCells; i += kSubgroup) {
    if (patch[i] == 0) continue;
    const uint x = (low[0] + i % kPatchSide) & (side - 1);
    const uint y = (low[1] + i / kPatchSide % kPatchSide) & (side - 1);
    const uint z = (low[2] + i / kPatchSide / kPatchSide) & (side - 1);
    add_long_atomically(masses + (x + side * (y + side * z)), patch[i]);
  }
}

KERNEL(sample_mesh, GLOBAL const Quad* values, uint cells, GLOBAL Quad* samples) {
  TAKE_ITEM(i);
  samples[i] = values[i * 2654435761U % cells];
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
  Quad sum = quad(0, 0, 0, 0);
  UNROLL
  for (uint z = 0; z < kSupport; ++z) {
    UNROLL
    for (uint y = 0; y < kSupport; ++y) {
      Quad along = quad(0, 0, 0, 0);
      UNROLL
      for (uint x = 0; x < kSupport; ++x) {
        along =
            plus_times(along, stencil.weights[0][x],
                       load_constant(values + (stencil.places[2][z] + stencil.places[1][y] + stencil.places[0][x])));
      }
      sum = plus_times(sum, felt * scale * stencil.weights[2][z] * stencil.weights[1][y], along);
    }
  }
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
