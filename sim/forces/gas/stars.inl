// What star-forming gas has in place of the physics below its resolution. docs/physics.md gives the model.
#pragma once

#include "sim/forces/gas/gas.inl"

BEGIN_SHARED

// As the host's StarFormation, in the frame's units.
STRUCT(StarRule) {
  float efficiency;
  float threshold;
  float cold;      // the energy that gas cools to
  float heated;    // what feedback adds to a body's
  float heatings;  // for each new star
  float cooling;   // its rate
  float softening;
  uint has_floor;
};

// With a body's own softening, if there are any.
FUNCTION StarRule rule_for(StarRule rule, GLOBAL const Wide* softenings, uint row, GasScales scales) {
  if (softenings && rule.has_floor) rule.softening = to_float(wide_mul(softenings[row], scales.per_length));
  return rule;
}

// Keeps Jeans's length at twice the resolution, so that clumps which could not be followed do not form (Robertson and
// Kravtsov 2008).
FUNCTION float least_energy(float mass, float smoothing, GasScales scales, StarRule rule) {
  const float length = 2 * larger(smoothing, rule.softening);
  return rule.has_floor ? length * length * density_of(mass, smoothing) / (3.14159265F * (scales.gamma - 1)) : 0;
}

// Schmidt's law: the efficiency over the free-fall time, sqrt(3 pi / (32 G density)). Heated gas forms none. Gas that
// the floor holds up would have passed the threshold, had there been more bodies.
FUNCTION float forming_rate(Gas gas, Wide mass, GasScales scales, StarRule rule) {
  const float own = to_float(wide_mul(mass, scales.per_mass));
  const float density = density_of(own, gas.smoothing);
  const bool is_dense = density >= rule.threshold || least_energy(own, gas.smoothing, scales, rule) > rule.cold;
  const bool can = is_dense && scaled_energy(gas.energy, scales) < rule.cold + 0.1F * rule.heated;
  return can ? rule.efficiency * square_root(3.39530545F * density) : 0;
}

END_SHARED
