// Cartesian Taylor expansions of the softened kernel g = 1 / sqrt(r^2 + softening^2) (Dehnen 2002).
//
// For multi-indices n and k, a source cell centred on its centre of mass b, and a sink cell centred on a:
//   multipole   M[k] = sum of m (b - y)^k / k!  over bodies at y
//   local       L[n] = sum of M[k] D[n + k]  with |n + k| <= kOrder, where D are the derivatives of g at a - b
// L[0] is minus the potential at a, and L[1..3] the acceleration. A softened g is not harmonic, so traces count.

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

// With s = 1 / sqrt(r^2 + softening^2) and u = s r, and each sum over all placings of the indices:
//   D1 = -s^2 u    D2 = s^3 (3 uu - I)    D3 = s^4 (3 Iu - 15 uuu)    D4 = s^5 (3 II - 15 Iuu + 105 uuuu)
// Contracting the moments with u first takes fewer operations than forming the derivatives.
#define FOR_AXES UNROLL for (int i = 0; i < 3; ++i)
// With a cut, a product of n factors u or I keeps only the nth share. `shares` is null, as a constant, without one.
#define CUT(n, x) (shares ? shares[n] * (x) : (x))
#define NEXT_AXES const int j = (i + 1) % 3, k = (i + 2) % 3

REAL_FUNCTION Real dot3(const Real* a, const Real* b) { return mul_add(a[2], b[2], mul_add(a[1], b[1], a[0] * b[0])); }

// The gradients at u of the polynomials whose coefficients are the quadrupole and the octupole, and half the gradient
// of the octupole's Laplacian.
REAL_FUNCTION void contract_moments(Real* quadrupole, Real* octupole, Real* trace, const Real* m, const Real* u) {
  FOR_AXES {
    NEXT_AXES;
    quadrupole[i] = mul_add(times(m[term2(i, i)], 2.0F), u[i], mul_add(m[term2(i, j)], u[j], m[term2(i, k)] * u[k]));
    Real sum = m[term3(i, i, i)] * times(u[i] * u[i], 3.0F);
    sum = mul_add(m[term3(i, i, j)], times(u[i] * u[j], 2.0F), sum);
    sum = mul_add(m[term3(i, i, k)], times(u[k] * u[i], 2.0F), sum);
    sum = mul_add(m[term3(i, j, j)], u[j] * u[j], sum);
    sum = mul_add(m[term3(i, k, k)], u[k] * u[k], sum);
    octupole[i] = mul_add(m[term3(i, j, k)], u[j] * u[k], sum);
    trace[i] = times(m[term3(i, i, i)], 3.0F) + m[term3(i, j, j)] + m[term3(i, k, k)];
  }
}

// Orders 3 and 4, which feel the mass alone. `third` and `fourth` are the mass times s^4 and s^5.
REAL_FUNCTION void add_highest_orders(Real* local, const Real* u, Real third, Real fourth, const Real* shares) {
  local[term3(0, 1, 2)] = mul_add(CUT(3, times(third, -15.0F)) * u[0], u[1] * u[2], local[term3(0, 1, 2)]);
  FOR_AXES {
    NEXT_AXES;
    const Real square = u[i] * u[i];
    const Real odd = mul_add(CUT(3, times(third, -15.0F)), square, CUT(2, times(third, 3.0F)));
    local[term3(i, i, j)] = mul_add(odd, u[j], local[term3(i, i, j)]);
    local[term3(i, i, k)] = mul_add(odd, u[k], local[term3(i, i, k)]);
    local[term3(i, i, i)] = mul_add(odd + CUT(2, times(third, 6.0F)), u[i], local[term3(i, i, i)]);

    const Real twice = mul_add(CUT(4, times(fourth, 105.0F)), square, CUT(3, times(fourth, -15.0F)));
    const Real thrice = twice + CUT(3, times(fourth, -30.0F));
    const Real even = mul_add(CUT(3, times(fourth, -15.0F)), square, CUT(2, times(fourth, 3.0F)));
    local[term4(i, i, j, k)] = mul_add(twice, u[j] * u[k], local[term4(i, i, j, k)]);
    local[term4(i, i, j, j)] = mul_add(twice, u[j] * u[j], local[term4(i, i, j, j)] + even);
    local[term4(i, i, i, j)] = mul_add(thrice, u[i] * u[j], local[term4(i, i, i, j)]);
    local[term4(i, i, i, k)] = mul_add(thrice, u[k] * u[i], local[term4(i, i, i, k)]);
    local[term4(i, i, i, i)] = mul_add(thrice, square, times(even, 3.0F) + local[term4(i, i, i, i)]);
  }
}

// Adds to the first `count` terms: 4 or all. `offset` is the sink's centre minus the source's.
REAL_FUNCTION void add_multipole_to_local(Real* local, int count, const Real* m, const Real* offset, Real softening2,
                                          Real floor2, const Real* shares) {
  const Real distance2 = softened_distance2(offset[0], offset[1], offset[2], softening2);
  const Real s = if_greater(distance2, floor2, inverse_sqrt(distance2));
  const Real s2 = s * s;
  const Real s3 = s2 * s;
  const Real s4 = s2 * s2;
  const Real s5 = s4 * s;
  const Real u[3] = {offset[0] * s, offset[1] * s, offset[2] * s};
  Real quadrupole[3];
  Real octupole[3];
  Real trace[3];
  contract_moments(quadrupole, octupole, trace, m, u);
  const Real along2 = dot3(quadrupole, u);
  const Real along3 = dot3(octupole, u);
  const Real trace2 = m[term2(0, 0)] + m[term2(1, 1)] + m[term2(2, 2)];
  const Real trace3 = dot3(trace, u);

  const Real shape = mul_add(s, CUT(3, times(along3, -5.0F)) + CUT(2, times(trace3, 3.0F)),
                             CUT(2, times(along2, 1.5F)) - CUT(1, trace2));
  local[0] = mul_add(s3, shape, mul_add(CUT(0, m[0]), s, local[0]));

  const Real isotropic = CUT(3, times(along2, -7.5F)) + CUT(2, times(trace2, 3.0F));
  const Real radial =
      s4 * mul_add(s, CUT(4, times(along3, 35.0F)) + CUT(3, times(trace3, -15.0F)), isotropic) - CUT(1, m[0]) * s2;
  FOR_AXES {
    const Real aside = mul_add(s, CUT(3, times(octupole[i], -5.0F)) + CUT(2, trace[i]), CUT(2, quadrupole[i]));
    local[1 + i] = mul_add(radial, u[i], mul_add(times(s4, 3.0F), aside, local[1 + i]));
  }
  if (count <= kFirstQuadrupole) return;

  const Real tide = m[0] * s3;
  const Real stretch =
      mul_add(s5, CUT(4, times(along2, 26.25F)) + CUT(3, times(trace2, -7.5F)), CUT(2, times(tide, 1.5F)));
  Real half_tide[3];
  FOR_AXES half_tide[i] = mul_add(stretch, u[i], CUT(3, times(s5, -15.0F)) * quadrupole[i]);
  FOR_AXES {
    NEXT_AXES;
    const Real mixed = mul_add(CUT(2, times(s5, 3.0F)), m[term2(j, k)], local[term2(j, k)]);
    local[term2(j, k)] = mul_add(half_tide[j], u[k], mul_add(half_tide[k], u[j], mixed));
    const Real own =
        mul_add(CUT(2, times(s5, 6.0F)), m[term2(i, i)], local[term2(i, i)] + (s5 * isotropic - CUT(1, tide)));
    local[term2(i, i)] = mul_add(times(half_tide[i], 2.0F), u[i], own);
  }
  add_highest_orders(local, u, m[0] * s4, m[0] * s5, shares);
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
