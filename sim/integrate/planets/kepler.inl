// Two-body motion, and what the Wisdom-Holman map needs to know of close approaches. Float64 only.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

FUNCTION double dot_of(Vector a, Vector b) {
  return a.axis[0] * b.axis[0] + a.axis[1] * b.axis[1] + a.axis[2] * b.axis[2];
}

// a + factor * b
FUNCTION Vector plus(Vector a, double factor, Vector b) {
  for (int axis = 0; axis < 3; ++axis) a.axis[axis] += factor * b.axis[axis];
  return a;
}

STRUCT(Phase) {
  Vector position;
  Vector velocity;
};

// Stumpff's c2 and c3: a series at a small argument, then the formulas for four times it (Danby 1988).
FUNCTION void stumpff(double z, double* c2, double* c3) {
  int quarters = 0;
  for (; (z > 0.1 || z < -0.1) && quarters < 40; ++quarters) z /= 4;
  double even = 1;
  double odd = 1;
  UNROLL
  for (int n = 14; n > 2; n -= 2) {
    even = 1 - z * (1.0 / (n * (n - 1))) * even;
    odd = 1 - z * (1.0 / (n * (n + 1))) * odd;
  }
  *c2 = even / 2;
  *c3 = odd * (1.0 / 6);
  for (; quarters > 0; --quarters) {
    const double c1 = 1 - z * *c3;
    *c3 = (*c2 + (1 - z * *c2) * *c3) / 4;
    *c2 = c1 * c1 / 2;
    z *= 4;
  }
}

// Along any conic about a mass at the origin, in universal variables. Returns false, and moves nothing, if Halley's
// iteration does not settle, as may happen to a step that is long beside the orbit.
FUNCTION bool drift_on_conic(Phase* body, double gm, double dt) {
  const double start = sqrt(dot_of(body->position, body->position));
  const double outward = dot_of(body->position, body->velocity);
  const double per_start = 1 / start;
  const double binding = 2 * gm * per_start - dot_of(body->velocity, body->velocity);
  const double excess = gm - binding * start;
  const double rough = dt * per_start;
  const double bent = rough * outward * per_start / 2;
  const double third = 2 * bent * bent - rough * rough * excess * per_start * (1.0 / 6);
  double x = rough * (1 - bent + (fabs(third) < 0.1 ? third : 0));
  for (int turn = 0; turn < 24; ++turn) {
    double g2 = 0;
    double g3 = 0;
    stumpff(binding * x * x, &g2, &g3);
    g2 *= x * x;
    g3 *= x * x * x;
    double g1 = x - binding * g3;
    const double g0 = 1 - binding * g2;
    const double miss = start * x + outward * g2 + excess * g3 - dt;
    const double radius = start + outward * g1 + excess * g2;
    const double change = -miss * radius / (radius * radius - miss * (outward * g0 + excess * g1) / 2);
    x += change;
    if (!(change * change * (1 + fabs(binding) * x * x) <= 1e-12 * x * x)) continue;

    g3 += change * (g2 + change * g1 / 2);  // so small a change needs no new series
    g2 += change * (g1 + change * g0 / 2);
    g1 += change * (g0 - change * binding * g1 / 2);
    const double per_end = 1 / (start + outward * g1 + excess * g2);
    const Phase before = *body;
    const Vector none = {{0, 0, 0}};
    const Vector move = plus(plus(none, -gm * g2 * per_start, before.position), dt - gm * g3, before.velocity);
    const Vector gain =
        plus(plus(none, -gm * g1 * per_start * per_end, before.position), -gm * g2 * per_end, before.velocity);
    body->position = plus(before.position, 1, move);
    body->velocity = plus(before.velocity, 1, gain);
    return true;
  }
  return false;
}

// Whether a step is too long for the acceleration between two bodies, which are so far apart at its ends. `bend` is G m
// dt^2. That is so where they would turn 0.03 radians about each other, or are within three steps' flight and not too
// light to matter, or may have come within `contact`.
FUNCTION bool passes_close(Vector before, Vector after, double bend, double contact) {
  const Vector move = plus(after, -1, before);
  const double move2 = dot_of(move, move);
  const double before2 = dot_of(before, before);
  const bool in_reach = before2 < 16 * move2;
  const double toward = in_reach ? -dot_of(before, move) : 0;
  const Vector nearest = plus(before, toward <= 0 ? 0 : toward >= move2 ? 1 : toward / move2, move);
  const double nearest2 = dot_of(nearest, nearest);
  if (contact > 0 && nearest2 < 4 * contact * contact + move2 / 4) return true;
  return bend * bend > (nearest2 < 9 * move2 ? 1e-16 : 1e-6) * nearest2 * nearest2 * nearest2;
}

// Of a softened mass at this offset.
FUNCTION Vector add_attraction(Vector sum, Vector offset, double gm, double softening2) {
  const double distance2 = dot_of(offset, offset) + softening2;
  const double inverse = distance2 > 0 ? inverse_sqrt(distance2) : 0;
  return plus(sum, gm * inverse * inverse * inverse, offset);
}

// What softening takes from the acceleration of the central mass, which a conic has in full.
FUNCTION Vector add_softening(Vector sum, Vector position, double gm, double softening2) {
  return softening2 > 0 ? add_attraction(add_attraction(sum, position, gm, 0), position, -gm, softening2) : sum;
}

END_SHARED
