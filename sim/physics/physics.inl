// The physics for plain floats and doubles.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

#include "sim/physics/terms.inl"

#include "sim/physics/pair.inl"

#include "sim/physics/cut.inl"

#include "sim/physics/expansion.inl"

#include "sim/physics/walk_rules.inl"

// A body's part of the squared softening of a pair, where each has its own.
REAL_FUNCTION Real half_square(Real length, Real floor2) {
  const Real square = length * length;
  return (square < floor2 ? floor2 : square < (Real)1e30F ? square : (Real)1e30F) / 2;
}

END_SHARED
