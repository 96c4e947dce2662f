// Cartesian Taylor expansions of the softened kernel g = 1 / sqrt(r^2 + softening^2) (Dehnen 2002).
//
// For multi-indices n and k, a source cell centred on its centre of mass b, and a sink cell centred on a:
//   multipole   M[k] = sum of m (b - y)^k / k!  over bodies at y
//   local       L[n] = sum of M[k] D[n + k]  with |n + k| <= kOrder, where D are the derivatives of g at a - b
// L[0] is the depth of the well at a, and L[1..3] the acceleration. A softened g is not harmonic, so traces count.

// powers[k] = first * offset^k / k!, for the first `count` terms.
REAL_FUNCTION void scaled_powers(Real* powers, int count, Real first, const Real* offset) {
  powers[0] = first;
  UNROLL
  for (int k = 1; k < kLocalTerms; ++k) {
    const int axis = recurrence_axis(k);
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a term follows its factors
    if (k < count) powers[k] = powers[divided_by(k, axis)] * times(offset[axis], 1.0F / (float)power_of(k, axis));
  }
}

// `offset` is the cell's centre minus the body's position.
REAL_FUNCTION void add_body_to_multipole(Real* multipole, Real mass, const Real* offset) {
  Real powers[kMultipoleTerms];
  scaled_powers(powers, kMultipoleTerms, mass, offset);
  UNROLL
  for (int k = kFirstQuadrupole; k < kMultipoleTerms; ++k) multipole[k] = multipole[k] + powers[k];
}

// `offset` is the parent's centre minus the child's.
REAL_FUNCTION void add_child_to_multipole(Real* multipole, const Real* child, const Real* offset) {
  add_body_to_multipole(multipole, child[0], offset);
  UNROLL
  for (int k = kFirstQuadrupole; k < kMultipoleTerms; ++k) {
    multipole[k] = multipole[k] + child[k];
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int raised = product_of(k, 1 + axis);
      if (raised < kMultipoleTerms) multipole[raised] = mul_add(child[k], offset[axis], multipole[raised]);
    }
  }
}

// The recurrence of McMurchie and Davidson (1978), in place. Working with offset / r^2 keeps every value within the
// range of the result, which plain powers of 1 / r would not in float32.
REAL_FUNCTION void kernel_derivatives(Real* derivatives, const Real* offset, Real softening2, Real floor2) {
  const Real distance2 = softened_distance2(offset[0], offset[1], offset[2], softening2);
  const Real inverse = if_greater(distance2, floor2, inverse_sqrt(distance2));
  const Real inverse2 = inverse * inverse;
  const Real slope[3] = {offset[0] * inverse2, offset[1] * inverse2, offset[2] * inverse2};
  derivatives[0] = times(inverse, 105.0F);
  UNROLL
  for (int order = 1; order <= kOrder; ++order) {
    UNROLL
    for (int n = kLocalTerms - 1; n > 0; --n) {
      if (order_of(n) > order) continue;
      const int axis = recurrence_axis(n);
      const int lower = divided_by(n, axis);
      derivatives[n] = slope[axis] * derivatives[lower];
      if (power_of(lower, axis) == 0) continue;
      derivatives[n] =
          mul_add(times(inverse2, (float)power_of(lower, axis)), derivatives[divided_by(lower, axis)], derivatives[n]);
    }
    derivatives[0] = times(inverse, order == 1 ? -15.0F : order == 2 ? 3.0F : order == 3 ? -1.0F : 1.0F);
  }
}

// Adds to the first `count` terms. `offset` is the sink's centre minus the source's.
REAL_FUNCTION void add_multipole_to_local(Real* local, int count, const Real* multipole, const Real* offset,
                                          Real softening2, Real floor2) {
  Real derivatives[kLocalTerms];
  kernel_derivatives(derivatives, offset, softening2, floor2);
  UNROLL
  for (int n = 0; n < kLocalTerms; ++n) {
    UNROLL
    for (int k = 0; k < kMultipoleTerms; ++k) {
      if (n >= count || is_dipole(k) || order_of(n) + order_of(k) > kOrder) continue;
      local[n] = mul_add(multipole[k], derivatives[product_of(n, k)], local[n]);
    }
  }
}

// The first `count` terms of `local` about a point at `offset` from its centre. Four terms are the field there.
REAL_FUNCTION void shift_local(Real* shifted, int count, const Real* local, Real one, const Real* offset) {
  Real powers[kLocalTerms];
  scaled_powers(powers, kLocalTerms, one, offset);
  UNROLL
  for (int n = 0; n < kLocalTerms; ++n) {
    if (n >= count) continue;
    shifted[n] = local[n];
    UNROLL
    for (int k = 1; k < kLocalTerms; ++k) {
      if (order_of(n) + order_of(k) <= kOrder) shifted[n] = mul_add(local[product_of(n, k)], powers[k], shifted[n]);
    }
  }
}
