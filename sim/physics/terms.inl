// How the terms of a Cartesian expansion are numbered: by order, then by the powers of y and z together, then of z.
//   0: 1   1-3: x y z   4-9: xx xy xz yy yz zz   10-19: xxx ... zzz   20-34: xxxx ... zzzz
// Loops over terms are unrolled, so all of this folds to constants.

enum {
  kOrder = 4,            // of an interaction, source and sink together; the force is exact to third order
  kLocalTerms = 35,      // orders 0 to 4
  kMultipoleTerms = 20,  // orders 0 to 3
  kFirstQuadrupole = 4,  // dipoles vanish about the centre of mass
};

INDEX_FUNCTION int terms_below(int order) { return order * (order + 1) * (order + 2) / 6; }

INDEX_FUNCTION int term_of(int x, int y, int z) { return terms_below(x + y + z) + (y + z) * (y + z + 1) / 2 + z; }

INDEX_FUNCTION int order_of(int term) { return (term >= 1) + (term >= 4) + (term >= 10) + (term >= 20); }

INDEX_FUNCTION int power_of(int term, int axis) {
  const int place = term - terms_below(order_of(term));
  const int y_and_z = (place >= 1) + (place >= 3) + (place >= 6) + (place >= 10);
  const int z = place - y_and_z * (y_and_z + 1) / 2;
  return axis == 0 ? order_of(term) - y_and_z : axis == 1 ? y_and_z - z : z;
}

INDEX_FUNCTION int product_of(int a, int b) {
  return term_of(power_of(a, 0) + power_of(b, 0), power_of(a, 1) + power_of(b, 1), power_of(a, 2) + power_of(b, 2));
}

INDEX_FUNCTION int divided_by(int term, int axis) {
  return term_of(power_of(term, 0) - (axis == 0), power_of(term, 1) - (axis == 1), power_of(term, 2) - (axis == 2));
}

// An axis that the term has. One with power 1 makes the recurrences shortest.
INDEX_FUNCTION int recurrence_axis(int term) {
  const int x = power_of(term, 0);
  const int y = power_of(term, 1);
  const int z = power_of(term, 2);
  return x == 1 ? 0 : y == 1 ? 1 : z == 1 ? 2 : x > 0 ? 0 : y > 0 ? 1 : 2;
}

// The terms that are products of these axes.
INDEX_FUNCTION int term2(int i, int j) { return product_of(1 + i, 1 + j); }
INDEX_FUNCTION int term3(int i, int j, int k) { return product_of(term2(i, j), 1 + k); }
INDEX_FUNCTION int term4(int i, int j, int k, int l) { return product_of(term2(i, j), term2(k, l)); }
