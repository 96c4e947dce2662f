// The physics for plain floats and doubles.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

// For cut.inl. The powers of t rise.
STRUCT(Cut) {
  float per_cutoff;
  float of_pair[5];     // what to add to 1 / r^3
  float factors[5][6];  // of the polynomial's nth derivative by s, over that of 1 / sqrt(s) at the cutoff
};

REAL_FUNCTION Real lesser(Real a, Real b) { return a < b ? a : b; }

#include "sim/physics/terms.inl"

#include "sim/physics/pair.inl"

#include "sim/physics/changeover.inl"

#include "sim/physics/cut.inl"

#include "sim/physics/expansion.inl"

#include "sim/physics/walk_rules.inl"

// A body's part of the squared softening of a pair, where each has its own.
REAL_FUNCTION Real half_square(Real length, Real floor2) {
  const Real square = length * length;
  return (square < floor2 ? floor2 : square < (Real)1e30F ? square : (Real)1e30F) / 2;
}

END_SHARED
