// The Plummer-softened pair force, with G = 1.
//
// Files in this folder are written in the subset that C++, CUDA and OpenCL C share, and have no include guard: a back
// end includes them in its own namespace, after defining
//   PHYSICS_FUNCTION   what precedes a function; in C++ it makes a template over Real, a scalar or SIMD type
//   mul_add(a, b, c)   a * b + c
//   inverse_sqrt(x)    good to the last few bits of Real
//   if_greater(a, b, x)   x where a > b, else 0
//
// The softening is never below a floor that keeps 1/r^3 finite. A body then pulls on itself, and on one in the same
// place, with a force of exactly zero, and the inner loops need no branch.

PHYSICS_FUNCTION Real softened_distance2(Real dx, Real dy, Real dz, Real softening2) {
  return mul_add(dz, dz, mul_add(dy, dy, mul_add(dx, dx, softening2)));
}

PHYSICS_FUNCTION Real inverse_cube(Real distance2) {
  const Real inverse = inverse_sqrt(distance2);
  return inverse * inverse * inverse;
}

PHYSICS_FUNCTION void add_scaled(Real* sum, Real scale, Real dx, Real dy, Real dz) {
  sum[0] = mul_add(scale, dx, sum[0]);
  sum[1] = mul_add(scale, dy, sum[1]);
  sum[2] = mul_add(scale, dz, sum[2]);
}

// Adds the pull of a mass at offset (dx, dy, dz).
PHYSICS_FUNCTION void add_pull(Real* acceleration, Real dx, Real dy, Real dz, Real mass, Real softening2) {
  add_scaled(acceleration, mass * inverse_cube(softened_distance2(dx, dy, dz, softening2)), dx, dy, dz);
}

// Minus the potential of that mass. Unsoftened bodies in one place, whose energy would be infinite, count as zero.
PHYSICS_FUNCTION Real well_depth(Real dx, Real dy, Real dz, Real mass, Real softening2, Real floor2) {
  const Real distance2 = softened_distance2(dx, dy, dz, softening2);
  return if_greater(distance2, floor2, mass * inverse_sqrt(distance2));
}
