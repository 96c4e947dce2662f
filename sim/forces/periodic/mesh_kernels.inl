// Between bodies and the mesh, by cubic splines. A quadratic one would bias the growth of a lattice's small ripples.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

CONSTANT(kSupport, 4);

// For each axis, the cells that a body touches, as parts of an index, and its weights there.
STRUCT(Stencil) {
  uint places[3][kSupport];
  float weights[3][kSupport];
};

FUNCTION Stencil stencil_of(Body body, Wide per_cell, uint side) {
  Stencil stencil;
  UNROLL
  for (uint axis = 0, stride = 1; axis < 3; ++axis, stride *= side) {
    const Wide place = wide_mul(body.position[axis], per_cell);
    const float whole = floor(fmin(fmax(to_float(place), -1e9F), 1e9F));
    const float up = to_float(wide_sub(place, to_wide(whole)));
    const float down = 1 - up;
    stencil.weights[axis][0] = down * down * down * (1.0F / 6);
    stencil.weights[axis][1] = 2.0F / 3 + up * up * (0.5F * up - 1);
    stencil.weights[axis][2] = 2.0F / 3 + down * down * (0.5F * down - 1);
    stencil.weights[axis][3] = up * up * up * (1.0F / 6);
    UNROLL
    for (uint i = 0; i < kSupport; ++i) stencil.places[axis][i] = (((uint)(int)whole + i - 1) & (side - 1)) * stride;
  }
  return stencil;
}

// In whole numbers, whose sum does not depend on the order.
KERNEL(spread_masses, GLOBAL const Body* bodies, Wide per_cell, uint side, Wide counts_per_mass, GLOBAL ulong* masses) {
  TAKE_ITEM(row);
  const Body body = bodies[row];
  const Stencil stencil = stencil_of(body, per_cell, side);
  const float counts = to_float(wide_mul(body.mass, counts_per_mass));
  UNROLL
  for (uint z = 0; z < kSupport; ++z) {
    UNROLL
    for (uint y = 0; y < kSupport; ++y) {
      const float share = counts * stencil.weights[2][z] * stencil.weights[1][y];
      UNROLL
      for (uint x = 0; x < kSupport; ++x)
        add_long_atomically(masses + (stencil.places[2][z] + stencil.places[1][y] + stencil.places[0][x]),
                            (long)(share * stencil.weights[0][x] + 0.5F));
    }
  }
}

KERNEL(sample_mesh, GLOBAL const Quad* values, uint cells, GLOBAL Quad* samples) {
  TAKE_ITEM(i);
  samples[i] = values[i * 2654435761U % cells];
}

// A body does not lie in its own well, though it does in those of its images.
KERNEL(give_mesh_field, GLOBAL const Body* bodies, Wide per_cell, uint side, GLOBAL const Quad* values, float scale,
       Wide own_depth, uint pull, FIELD_PARAMETERS) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, row)) return;
  const Body body = bodies[row];
  const Stencil stencil = stencil_of(body, per_cell, side);
  Quad sum = quad(0, 0, 0, 0);
  UNROLL
  for (uint z = 0; z < kSupport; ++z) {
    UNROLL
    for (uint y = 0; y < kSupport; ++y) {
      const float share = scale * stencil.weights[2][z] * stencil.weights[1][y];
      UNROLL
      for (uint x = 0; x < kSupport; ++x) {
        const Quad value = load_constant(values + (stencil.places[2][z] + stencil.places[1][y] + stencil.places[0][x]));
        const float weight = share * stencil.weights[0][x];
        sum = quad(sum.x + weight * value.x, sum.y + weight * value.y, sum.z + weight * value.z,
                   sum.w + weight * value.w);
      }
    }
  }
  sum.w -= to_float(wide_mul(own_depth, body.mass));
  give_narrow_field(field, row, pull != 0, sum);
}

END_SHARED
