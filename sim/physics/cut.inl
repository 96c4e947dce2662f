// The short-range part of gravity in a periodic box, which ends at a cutoff R. The mesh has the rest: 1 / sqrt(s)
// beyond R^2, and within that its Taylor polynomial of degree 5 in t = 1 - s / R^2, where s is the softened distance
// squared. Without softening that is the potential of a cloud whose density goes as t^4. Like pair.inl, this has no
// include guard.

// The nth derivative of that polynomial by s, over that of 1 / sqrt(s) at the cutoff, times `scale`.
REAL_FUNCTION Real smooth_part(int n, Real t, Real scale) {
  Real sum = times(scale, taylor_factor(n, 5 - n));
  UNROLL
  for (int k = 4; k >= 0; --k) {
    if (k < 5 - n) sum = mul_add(sum, t, times(scale, taylor_factor(n, k)));
  }
  return sum;
}

// What is left of 1 / r^3, and of 1 / r. The first goes as t^5, and so turns negative at the cutoff.
REAL_FUNCTION Real cut_inverse_cube(Real distance2, Real inverse, Real per_cutoff, Real one) {
  const Real t = one - distance2 * (per_cutoff * per_cutoff);
  const Real left =
      mul_add(inverse * inverse, inverse, smooth_part(1, t, times(per_cutoff * per_cutoff * per_cutoff, -1.0F)));
  return if_greater(left, times(one, 0.0F), left);
}

REAL_FUNCTION Real cut_inverse(Real distance2, Real floor2, Real per_cutoff, Real one) {
  const Real t = one - distance2 * (per_cutoff * per_cutoff);
  return if_greater(t, times(one, 0.0F),
                    if_greater(distance2, floor2, inverse_sqrt(distance2) - smooth_part(0, t, one) * per_cutoff));
}

// The shares that are left of 1 / r and its first four derivatives by r^2.
REAL_FUNCTION void find_shares(Real* shares, Real distance2, Real per_cutoff, Real one) {
  const Real y = distance2 * (per_cutoff * per_cutoff);
  Real power = distance2 * inverse_sqrt(distance2) * per_cutoff;
  UNROLL
  for (int n = 0; n <= kOrder; ++n) {
    shares[n] = if_greater(one, y, one - power * smooth_part(n, one - y, one));
    power = power * y;
  }
}
