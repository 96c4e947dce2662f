// The potentials of fixed fields, in either precision. Each adds its acceleration and the depth of its well to `sum`.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

CONSTANT(kDiscWell, 0);
CONSTANT(kHernquistWell, 1);
CONSTANT(kNfwWell, 2);
CONSTANT(kBulgeWell, 3);
CONSTANT(kLogarithmicWell, 4);
CONSTANT(kNeedleWell, 5);

STRUCT(Well) {
  ulong shape;
  Wide amount;  // G times a mass, or the square of a speed
  Wide size;
  Wide height;  // or the logarithmic well's flattening
};

// One field at one time, where lengths count in 1 / per_length.
STRUCT(Wells) {
  Vector centre;
  Wide per_length;
  Wide cosine;  // of its turn about z
  Wide sine;
  ulong count;
  Well parts[3];
};

// Miyamoto and Nagai (1975). Without a size it is Plummer's sphere, and without a height too, a point.
REAL_FUNCTION void add_disc_well(Real* sum, const Real* at, Real amount, Real size, Real height) {
  const Real thickness = sqrt(at[2] * at[2] + height * height);
  const Real distance2 = at[0] * at[0] + at[1] * at[1] + (size + thickness) * (size + thickness);
  if (!(distance2 > 0)) return;
  const Real depth = amount / sqrt(distance2);
  sum[0] -= depth * (at[0] / distance2);
  sum[1] -= depth * (at[1] / distance2);
  if (thickness > 0) sum[2] -= depth * (at[2] / distance2) * (1 + size / thickness);
  sum[3] += depth;
}

// The lower incomplete gamma function over x^a e^-x, by its series.
REAL_FUNCTION Real gamma_series(Real a, Real x) {
  Real term = 1 / a;
  Real total = term;
  for (int n = 1; total + term > total; ++n) {
    term *= x / (a + (Real)n);
    total += term;
  }
  return total;
}

// At x scale radii: the share of the mass within, over x^2, and the depth.
REAL_FUNCTION void sphere_profile(ulong shape, Real x, Real* pull, Real* depth) {
  if (shape == kHernquistWell) {
    *depth = 1 / (1 + x);
    *pull = *depth * *depth;
  } else if (shape == kNfwWell) {
    *depth = x > 0 ? log1p(x) / x : 1;
    const Real u = x / (1 + x);
    Real series = 0;  // of ln(1 + x) - u over u^2, whose two terms cancel near the centre
    for (int n = 18; n >= 2 && 8 * u < 1; --n) series = series * u + 1 / (Real)n;
    *pull = 8 * u < 1 ? series / ((1 + x) * (1 + x)) : (*depth - 1 / (1 + x)) / x;
  } else if (x * x > (sizeof(Real) == 4 ? 16 : 36) || !(x > 0)) {
    *depth = x > 0 ? 1 / x : (Real)(9.513507698668732 / 1.489192248812817);
    *pull = *depth * *depth;
  } else {
    // A density of x^-1.8 e^-x^2. The constants are the gamma function of 0.1 and of 0.6.
    const Real fade = pow(x, (Real)0.2) * exp(-x * x);
    const Real within = fade * gamma_series((Real)0.6, x * x) / (Real)1.489192248812817;
    *pull = within / x;
    *depth = within + ((Real)9.513507698668732 - fade * gamma_series((Real)0.1, x * x)) / (Real)1.489192248812817;
  }
}

REAL_FUNCTION void add_sphere_well(Real* sum, const Real* at, ulong shape, Real amount, Real size) {
  const Real radius = sqrt(at[0] * at[0] + at[1] * at[1] + at[2] * at[2]);
  Real pull = 0;
  Real depth = 0;
  sphere_profile(shape, radius / size, &pull, &depth);
  for (int axis = 0; axis < 3 && radius > 0; ++axis) sum[axis] -= amount / size * (pull / size) * (at[axis] / radius);
  sum[3] += amount / size * depth;
}

// Lengths within the logarithm count in the core's radius, so the potential is zero at the centre.
REAL_FUNCTION void add_logarithmic_well(Real* sum, const Real* at, Real amount, Real core, Real flattening) {
  const Real z = at[2] / flattening;
  const Real radius2 = at[0] * at[0] + at[1] * at[1] + z * z;
  const Real spread = core * core + radius2;
  sum[0] -= amount * (at[0] / spread);
  sum[1] -= amount * (at[1] / spread);
  sum[2] -= amount * (z / flattening / spread);
  sum[3] -= amount * log1p(radius2 / (core * core)) / 2;
}

// A softened needle along x (Long and Murali 1992).
REAL_FUNCTION void add_needle_well(Real* sum, const Real* at, Real amount, Real half_length, Real thickness) {
  const Real across2 = at[1] * at[1] + at[2] * at[2] + thickness * thickness;
  Real distances[2];  // to its ends
  Real detour = 0;    // their sum less its length, without cancellation
  for (int end = 0; end < 2; ++end) {
    const Real along = end == 0 ? half_length + at[0] : half_length - at[0];
    distances[end] = sqrt(along * along + across2);
    detour += along > 0 ? across2 / (distances[end] + along) : distances[end] - along;
  }
  const Real path = distances[0] + distances[1];
  const Real common = 2 * amount / distances[0] / distances[1];
  sum[0] -= common * (at[0] / path);
  for (int axis = 1; axis < 3; ++axis) sum[axis] -= common * (at[axis] / detour) * (path / (path + 2 * half_length));
  sum[3] += amount / (2 * half_length) * log1p(4 * half_length / detour);
}

REAL_FUNCTION void offset_from(const Wells* wells, const Wide* position, Real* offset) {
  for (int axis = 0; axis < 3; ++axis)
    offset[axis] = real_like(offset, scaled(position[axis], wells->centre.axis[axis], wells->per_length));
}

// Sets `field` to the acceleration and the depth.
REAL_FUNCTION void field_of_wells(const Wells* wells, const Real* offset, Real* field) {
  const Real cosine = real_like(offset, wells->cosine);
  const Real sine = real_like(offset, wells->sine);
  const Real at[3] = {cosine * offset[0] + sine * offset[1], cosine * offset[1] - sine * offset[0], offset[2]};
  Real sum[4] = {0, 0, 0, 0};
  for (ulong part = 0; part < wells->count; ++part) {
    const Well well = wells->parts[part];
    const Real amount = real_like(offset, well.amount);
    const Real size = real_like(offset, well.size);
    const Real height = real_like(offset, well.height);
    if (well.shape == kDiscWell) {
      add_disc_well(sum, at, amount, size, height);
    } else if (well.shape == kLogarithmicWell) {
      add_logarithmic_well(sum, at, amount, size, height);
    } else if (well.shape == kNeedleWell) {
      add_needle_well(sum, at, amount, size, height);
    } else {
      add_sphere_well(sum, at, well.shape, amount, size);
    }
  }
  field[0] = cosine * sum[0] - sine * sum[1];
  field[1] = cosine * sum[1] + sine * sum[0];
  field[2] = sum[2];
  field[3] = sum[3];
}

// What the kernels of both precisions do for a row. `room` holds four values, and sets the precision.
REAL_FUNCTION void give_wells(Real* room, const Wells* wells, Body body, FieldView field, uint row, bool pull) {
  Real offset[3];
  offset_from(wells, body.position, offset);
  field_of_wells(wells, offset, room);
  const Wide values[4] = {wide_of(room[0]), wide_of(room[1]), wide_of(room[2]), wide_of(room[3])};
  give_wide_field(field, row, pull, values);
}

END_SHARED
