// The short-range part of gravity in a periodic box, which ends at a cutoff R. The mesh has the rest: 1 / sqrt(s)
// beyond R^2, and within that a polynomial of degree 5 in t = 1 - s / R^2, where s is the softened distance squared.
// The force is continuous there. Like pair.inl, this has no include guard.

REAL_FUNCTION Real polynomial_in(Real t, Real one, const float* factors, int degree) {
  Real sum = times(one, factors[degree]);
  UNROLL
  for (int k = 4; k >= 0; --k) {
    if (k < degree) sum = mul_add(sum, t, times(one, factors[k]));
  }
  return sum;
}

REAL_FUNCTION Real within_cutoff(Real distance2, float per_cutoff, Real one) {
  return mul_add(distance2, times(one, -per_cutoff * per_cutoff), one);
}

// What is left of 1 / r^3, and of 1 / r. The first turns negative at the cutoff, and stays so.
REAL_FUNCTION Real cut_inverse_cube(Real distance2, Real inverse, const Cut* cut, Real one) {
  const Real left = mul_add(inverse * inverse, inverse,
                            polynomial_in(within_cutoff(distance2, cut->per_cutoff, one), one, cut->of_pair, 4));
  return if_greater(left, times(one, 0.0F), left);
}

REAL_FUNCTION Real cut_inverse(Real distance2, Real floor2, const Cut* cut, Real one) {
  const Real t = within_cutoff(distance2, cut->per_cutoff, one);
  const Real smooth = times(polynomial_in(t, one, cut->factors[0], 5), cut->per_cutoff);
  return if_greater(t, times(one, 0.0F), if_greater(distance2, floor2, inverse_sqrt(distance2) - smooth));
}

// The fractions that are left of 1 / r and its first four derivatives by r^2.
REAL_FUNCTION void find_shares(Real* shares, Real distance2, const Cut* cut, Real one) {
  const Real y = times(distance2, cut->per_cutoff * cut->per_cutoff);
  Real power = times(distance2 * inverse_sqrt(distance2), cut->per_cutoff);
  UNROLL
  for (int n = 0; n <= kOrder; ++n) {
    shares[n] = if_greater(one, y, one - power * polynomial_in(one - y, one, cut->factors[n], 5 - n));
    power = power * y;
  }
}
