// Dynamical friction in a fixed field (Chandrasekhar 1943), in either precision.
#pragma once

#include "sim/modules/fields/potentials.inl"

BEGIN_SHARED

CONSTANT(kDispersions, 64);

// Of a field's matter: the logarithm of twice the variance of its speed along one axis, at even steps of ln(radius).
STRUCT(Dispersions) {
  float first;
  float per_step;
  float values[kDispersions];
};

// 4 pi G times the field's density, from its divergence.
REAL_FUNCTION Real source_of_potentials(const Potentials* potentials, const Real* offset, Real reach) {
  Real source = 0;
  for (int probe = 0; probe < 6; ++probe) {
    const Real step = probe % 2 == 0 ? reach : -reach;
    Real beside[3] = {offset[0], offset[1], offset[2]};
    beside[probe / 2] += step;
    Real field[4];
    field_of_potentials(potentials, beside, field);
    source -= field[probe / 2] / (2 * step);
  }
  return source;
}

// The share of its velocity that a body loses in unit time, over G M ln(Lambda).
REAL_FUNCTION Real friction_rate(const Potentials* potentials, const Dispersions* table, const Real* offset,
                                 Real speed) {
  const Real radius = sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
  if (!(radius > 0)) return 0;
  const float place = fmin(fmax(((float)log(radius) - table->first) * table->per_step, 0.0F), kDispersions - 1.001F);
  const int below = (int)place;
  const float rise = table->values[below + 1] - table->values[below];
  const Real spread2 = exp((Real)(table->values[below] + (place - (float)below) * rise));
  const Real source = source_of_potentials(potentials, offset, radius / 128);
  // The share of slower matter over x^3 is 2 / root pi times this series, which has no cancellation.
  const Real x2 = speed * speed / spread2;
  const Real slower = x2 > 36 ? 1 / (x2 * sqrt(x2)) : (Real)1.1283791670955126 * exp(-x2) * gamma_series((Real)1.5, x2);
  return source > 0 ? source / spread2 * (slower / sqrt(spread2)) : 0;
}

// `room` holds four values, and sets the precision. `loss` times the mass is G M ln(Lambda) dt. The decay is
// exponential, so that a long step cannot reverse the body.
REAL_FUNCTION Vector slowed(Real* room, const Potentials* potentials, const Dispersions* table, Body body,
                            Vector velocity, Float64 per_speed, Float64 loss) {
  Real speed2 = 0;
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (int axis = 0; axis < 3; ++axis) {
    const Real along = real_like(room, float64_mul(velocity.axis[axis], per_speed));
    speed2 += along * along;
  }
  offset_from(potentials, body.position, room);
  const Real exponent =
      real_like(room, float64_mul(loss, body.mass)) * friction_rate(potentials, table, room, sqrt(speed2));
  const Float64 change = float64_of(expm1(-exponent));
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (int axis = 0; axis < 3; ++axis)
    velocity.axis[axis] = float64_add(velocity.axis[axis], float64_mul(change, velocity.axis[axis]));
  return velocity;
}

END_SHARED
