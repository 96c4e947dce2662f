// The potentials of fixed fields, in either precision. Each adds its acceleration and minus its potential to `sum`.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

CONSTANT(kDiscPotential, 0);
CONSTANT(kHernquistPotential, 1);
CONSTANT(kNfwPotential, 2);
CONSTANT(kBulgePotential, 3);
CONSTANT(kLogarithmicPotential, 4);
CONSTANT(kNeedlePotential, 5);

STRUCT(Potential) {
  ulong shape;
  Float64 amount;  // G times a mass, or the square of a speed
  Float64 size;
  Float64 height;  // or the logarithmic potential's flattening, or the softening of a sphere's cusp
};

// One field at one time, where lengths count in 1 / per_length.
STRUCT(Potentials) {
  Vector centre;
  Float64 per_length;
  Float64 cosine;  // of its turn about z
  Float64 sine;
  ulong count;
  Potential parts[3];
};

// Miyamoto and Nagai (1975). Without a size it is Plummer's sphere, and without a height too, a point.
REAL_FUNCTION void add_disc_potential(Real* sum, const Real* at, Real amount, Real size, Real height) {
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
REAL_FUNCTION void sphere_profile(ulong shape, Real x, Real* acceleration, Real* depth) {
  if (shape == kHernquistPotential) {
    *depth = 1 / (1 + x);
    *acceleration = *depth * *depth;
  } else if (shape == kNfwPotential) {
    *depth = x > 0 ? log1p(x) / x : 1;
    const Real u = x / (1 + x);
    Real series = 0;  // of ln(1 + x) - u over u^2, whose two terms cancel near the centre
    for (int n = 18; n >= 2 && 8 * u < 1; --n) series = series * u + 1 / (Real)n;
    *acceleration = 8 * u < 1 ? series / ((1 + x) * (1 + x)) : (*depth - 1 / (1 + x)) / x;
  } else if (x * x > (sizeof(Real) == 4 ? 16 : 36) || !(x > 0)) {
    *depth = x > 0 ? 1 / x : (Real)(9.513507698668732 / 1.489192248812817);
    *acceleration = *depth * *depth;
  } else {
    // A density of x^-1.8 e^-x^2. The constants are the gamma function of 0.1 and of 0.6.
    const Real fade = pow(x, (Real)0.2) * exp(-x * x);
    const Real within = fade * gamma_series((Real)0.6, x * x) / (Real)1.489192248812817;
    *acceleration = within / x;
    *depth = within + ((Real)9.513507698668732 - fade * gamma_series((Real)0.1, x * x)) / (Real)1.489192248812817;
  }
}

REAL_FUNCTION void add_sphere_potential(Real* sum, const Real* at, ulong shape, Real amount, Real size, Real core) {
  const Real radius = sqrt(at[0] * at[0] + at[1] * at[1] + at[2] * at[2] + core * core);
  Real acceleration = 0;
  Real depth = 0;
  sphere_profile(shape, radius / size, &acceleration, &depth);
  for (int axis = 0; axis < 3 && radius > 0; ++axis)
    sum[axis] -= amount / size * (acceleration / size) * (at[axis] / radius);
  sum[3] += amount / size * depth;
}

// Lengths within the logarithm count in the core's radius, so the potential is zero at the centre.
REAL_FUNCTION void add_logarithmic_potential(Real* sum, const Real* at, Real amount, Real core, Real flattening) {
  const Real z = at[2] / flattening;
  const Real radius2 = at[0] * at[0] + at[1] * at[1] + z * z;
  const Real spread = core * core + radius2;
  sum[0] -= amount * (at[0] / spread);
  sum[1] -= amount * (at[1] / spread);
  sum[2] -= amount * (z / flattening / spread);
  sum[3] -= amount * log1p(radius2 / (core * core)) / 2;
}

// A softened needle along x (Long and Murali 1992).
REAL_FUNCTION void add_needle_potential(Real* sum, const Real* at, Real amount, Real half_length, Real thickness) {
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

REAL_FUNCTION void offset_from(const Potentials* potentials, const Float64* position, Real* offset) {
  for (int axis = 0; axis < 3; ++axis)
    offset[axis] = real_like(offset, scaled(position[axis], potentials->centre.axis[axis], potentials->per_length));
}

// Sets `field` to the acceleration and the depth.
REAL_FUNCTION void field_of_potentials(const Potentials* potentials, const Real* offset, Real* field) {
  const Real cosine = real_like(offset, potentials->cosine);
  const Real sine = real_like(offset, potentials->sine);
  const Real at[3] = {cosine * offset[0] + sine * offset[1], cosine * offset[1] - sine * offset[0], offset[2]};
  Real sum[4] = {0, 0, 0, 0};
  for (ulong part = 0; part < potentials->count; ++part) {
    const Potential potential = potentials->parts[part];
    const Real amount = real_like(offset, potential.amount);
    const Real size = real_like(offset, potential.size);
    const Real height = real_like(offset, potential.height);
    if (potential.shape == kDiscPotential) {
      add_disc_potential(sum, at, amount, size, height);
    } else if (potential.shape == kLogarithmicPotential) {
      add_logarithmic_potential(sum, at, amount, size, height);
    } else if (potential.shape == kNeedlePotential) {
      add_needle_potential(sum, at, amount, size, height);
    } else {
      add_sphere_potential(sum, at, potential.shape, amount, size, height);
    }
  }
  field[0] = cosine * sum[0] - sine * sum[1];
  field[1] = cosine * sum[1] + sine * sum[0];
  field[2] = sum[2];
  field[3] = sum[3];
}

// What the kernels of both precisions do for a row. `room` holds four values, and sets the precision.
REAL_FUNCTION void give_potentials(Real* room, const Potentials* potentials, Body body, FieldView field, uint row,
                                   bool acceleration) {
  Real offset[3];
  offset_from(potentials, body.position, offset);
  field_of_potentials(potentials, offset, room);
  const Float64 values[4] = {float64_of(room[0]), float64_of(room[1]), float64_of(room[2]), float64_of(room[3])};
  give_float64_field(field, row, acceleration, values);
}

END_SHARED
