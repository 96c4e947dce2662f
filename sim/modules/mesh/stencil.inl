// A body's place on a periodic mesh, whose side is a power of two, by B-splines of degree five.
#pragma once

#include "sim/compute/subgroup.inl"
#include "sim/state/columns.inl"

BEGIN_SHARED

CONSTANT(kSupport, 6);  // an even number

// One axis's part of the index of a cell's value. A GPU keeps those in bricks of 2 by 2 by 2, so that any such eight
// neighbours lie in different banks of its cache.
FUNCTION uint part_of_index(uint place, uint axis, uint side) {
  const uint bits = lowest_bit(side);
  return kSubgroup > 1 ? (place & 1) << axis | place >> 1U << (3 + axis * (bits - 1)) : place << axis * bits;
}

FUNCTION uint index_of_value(uint cell, uint side) {
  if (kSubgroup == 1) return cell;
  const uint bits = lowest_bit(side);
  return part_of_index(cell & (side - 1), 0, side) + part_of_index(cell >> bits & (side - 1), 1, side) +
         part_of_index(cell >> 2 * bits, 2, side);
}

// For each axis, the first cell that a body touches, and its weights from there on.
STRUCT(Stencil) {
  uint first[3];
  float weights[3][kSupport];
};

FUNCTION Stencil stencil_of(Body body, Float64 per_cell, uint side) {
  Stencil stencil;
  UNROLL
  for (uint axis = 0; axis < 3; ++axis) {
    const Float64 place = float64_mul(body.position[axis], per_cell);
    const float whole = floor(fmin(fmax(to_float(place), -1e9F), 1e9F));
    const float up = to_float(float64_sub(place, to_float64(whole)));
    // De Boor's recurrence, with the divisions left to the start.
    float* weights = stencil.weights[axis];
    weights[0] = 1;
    UNROLL
    for (int degree = 2; degree < kSupport; ++degree) weights[0] /= (float)degree;
    UNROLL
    for (int degree = 1; degree < kSupport; ++degree) {
      weights[degree] = up * weights[degree - 1];
      UNROLL
      for (int i = kSupport - 2; i > 0; --i) {
        if (i < degree) weights[i] = (up + (float)(degree - i)) * weights[i - 1] + ((float)(i + 1) - up) * weights[i];
      }
      weights[0] *= 1 - up;
    }
    stencil.first[axis] = ((uint)(int)whole + 1 - kSupport / 2) & (side - 1);
  }
  return stencil;
}

END_SHARED
