// Between bodies and the mesh.
#pragma once

#include "sim/compute/subgroup.inl"
#include "sim/modules/mesh/stencil.inl"
#include "sim/tree/cells.inl"

BEGIN_SHARED

CONSTANT(kPatchSide, 13);
CONSTANT(kPatchCells, kPatchSide* kPatchSide* kPatchSide);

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

// To the patch if `corner` is a place in that, and else to the mesh.
FUNCTION void spread_body(const Stencil* stencil, float counts, uint corner, LOCAL uint* patch, GLOBAL ulong* masses) {
  UNROLL
  for (uint z = 0; z < kSupport; ++z) {
    UNROLL
    for (uint y = 0; y < kSupport; ++y) {
      const float share = counts * stencil->weights[2][z] * stencil->weights[1][y];
      UNROLL
      for (uint x = 0; x < kSupport; ++x) {
        const float amount = mul_add(share, stencil->weights[0][x], 0.5F);
        if (corner < kPatchCells) {
          subgroup_add(patch + corner + (x + kPatchSide * (y + kPatchSide * z)), (uint)amount);
        } else {
          add_long_atomically(masses + (stencil->places[2][z] + stencil->places[1][y] + stencil->places[0][x]),
                              (long)amount);
        }
      }
    }
  }
}

// In whole numbers, whose sum does not depend on the order. A subgroup first sums the bodies of one parent of leaves,
// 256 at most, in a patch of the mesh round it, which spares most of the mesh's atomics.
SUBGROUP_KERNEL(spread_masses, TREE_PARAMETERS, Vector origin, float cells_per_length, GLOBAL const Body* bodies,
                Float64 per_cell, uint side, Float64 counts_per_mass, GLOBAL const Float64* softenings,
                SofteningBand band, GLOBAL ulong* masses) {
  SHARED uint patch[kPatchCells];
  const TreeView tree = TREE_VIEW;
  const uint cell = leaves + 1 + SUBGROUP_INDEX;
  const float middle[3] = {tree.cells[cell].centre.x, tree.cells[cell].centre.y, tree.cells[cell].centre.z};
  uint low[3];
  for (int axis = 0; axis < 3; ++axis)
    low[axis] = (uint)(int)floor(to_float(float64_mul(origin.axis[axis], per_cell)) + middle[axis] * cells_per_length -
                                 0.5F * (kPatchSide - 2));
  for (uint i = subgroup_lane(); i < kPatchCells; i += kSubgroup) patch[i] = 0;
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
      spread_body(&stencil, counts, least(x + kPatchSide * (y + kPatchSide * z), kPatchCells - 1), patch, masses);
    } else {
      spread_body(&stencil, counts, kPatchCells, patch, masses);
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
       uint acceleration, FIELD_PARAMETERS) {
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
      const float share = felt * scale * stencil.weights[2][z] * stencil.weights[1][y];
      UNROLL
      for (uint x = 0; x < kSupport; ++x) {
        const Quad value = load_constant(values + (stencil.places[2][z] + stencil.places[1][y] + stencil.places[0][x]));
        const float weight = share * stencil.weights[0][x];
        sum = quad(sum.x + weight * value.x, sum.y + weight * value.y, sum.z + weight * value.z,
                   sum.w + weight * value.w);
      }
    }
  }
  sum.w -= felt * weight_in(sources, softenings, row) * to_float(float64_mul(own_potential_depth, body.mass));
  give_float32_field(field, row, acceleration != 0, sum);
}

END_SHARED
