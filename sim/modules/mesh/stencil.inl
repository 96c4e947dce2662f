// A body's place on a periodic mesh, whose side is a power of two, by B-splines of degree five.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

CONSTANT(kSupport, 6);  // an even number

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
    UNROLL
    for (uint i = 0; i < kSupport; ++i)
      stencil.places[axis][i] = (((uint)(int)whole + i + 1 - kSupport / 2) & (side - 1)) * stride;
  }
  return stencil;
}

END_SHARED
