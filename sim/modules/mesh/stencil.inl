// A body's place on a periodic mesh, whose side is a power of two, by cubic splines. Quadratic ones would bias a
// lattice's small perturbations.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

CONSTANT(kSupport, 4);

// For each axis, the cells that a body touches, as parts of an index, and its weights there.
STRUCT(Stencil) {
  uint places[3][kSupport];
  float weights[3][kSupport];
};

FUNCTION Stencil stencil_of(Body body, Float64 per_cell, uint side) {
  Stencil stencil;
  UNROLL
  for (uint axis = 0, stride = 1; axis < 3; ++axis, stride *= side) {
    const Float64 place = float64_mul(body.position[axis], per_cell);
    const float whole = floor(fmin(fmax(to_float(place), -1e9F), 1e9F));
    const float up = to_float(float64_sub(place, to_float64(whole)));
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

END_SHARED
