// The far part of a pair's gravity, for the hybrid integrator. It is all of it beyond the changeover R. Within that,
// 1 / r^3 gives way to a polynomial in y = s / R^2, where s is the softened distance squared. That joins it with four
// continuous derivatives, and vanishes as y^2, so that a kick need not resolve a close pericentre. Like pair.inl, this
// has no include guard.

// In place of `whole`, which is 1 / r^3. The polynomial is the lesser within R, and the greater beyond.
REAL_FUNCTION Real far_inverse_cube(Real whole, Real distance2, Real per_changeover, Real one) {
  const Real per_square = per_changeover * per_changeover;
  const Real y = distance2 * per_square;
  const Real t = one - y;
  const Real scale = per_square * per_changeover;
  Real sum = mul_add(times(scale, 23.4609375F), t, times(scale, 14.4375F));
  sum = mul_add(mul_add(sum, t, times(scale, 7.875F)), t, times(scale, 3.5F));
  return lesser(mul_add(sum, t, scale) * (y * y), whole);
}

// In place of 1 / r.
REAL_FUNCTION Real far_inverse(Real distance2, Real per_changeover, Real one) {
  const Real t = one - lesser(distance2 * (per_changeover * per_changeover), one);
  Real sum = mul_add(mul_add(times(one, 1.67578125F), t, times(one, -2.70703125F)), t, times(one, 0.24609375F));
  sum = mul_add(mul_add(sum, t, times(one, 0.2734375F)), t, times(one, 0.3125F));
  sum = mul_add(mul_add(sum, t, times(one, 0.375F)), t, times(one, 0.5F));
  return lesser(mul_add(sum, t, one) * per_changeover, inverse_sqrt(distance2));
}
