// The Plummer-softened pair force, with G = 1.
//
// This file and expansion.inl have no include guard, as the CPU includes them again for each kind of SIMD vector. In
// C++ a REAL_FUNCTION is a template over Real.
//
// The softening is never below a floor that keeps 1/r^3 finite. A body then pulls on itself, and on one in the same
// place, with a force of exactly zero, and the inner loops need no branch.

REAL_FUNCTION Real softened_distance2(Real dx, Real dy, Real dz, Real softening2) {
  return mul_add(dz, dz, mul_add(dy, dy, mul_add(dx, dx, softening2)));
}

REAL_FUNCTION Real inverse_cube(Real distance2) {
  const Real inverse = inverse_sqrt(distance2);
  return inverse * inverse * inverse;
}

REAL_FUNCTION void add_scaled(Real* sum, Real scale, Real dx, Real dy, Real dz) {
  sum[0] = mul_add(scale, dx, sum[0]);
  sum[1] = mul_add(scale, dy, sum[1]);
  sum[2] = mul_add(scale, dz, sum[2]);
}

// Adds the acceleration of a mass at offset (dx, dy, dz).
REAL_FUNCTION void add_acceleration(Real* acceleration, Real dx, Real dy, Real dz, Real mass, Real softening2) {
  add_scaled(acceleration, mass * inverse_cube(softened_distance2(dx, dy, dz, softening2)), dx, dy, dz);
}

// Minus the potential of that mass. Unsoftened bodies in one place, whose energy would be infinite, count as zero.
REAL_FUNCTION Real potential_depth(Real dx, Real dy, Real dz, Real mass, Real softening2, Real floor2) {
  const Real distance2 = softened_distance2(dx, dy, dz, softening2);
  return if_greater(distance2, floor2, mass * inverse_sqrt(distance2));
}
