// What a tracer feels of a mass besides the attraction of a point. Offsets are from the tracer to the mass. Float64
// only.
#pragma once

#include "sim/integrate/planets/kepler.inl"
#include "sim/modules/relativity/post_newtonian.inl"
#include "sim/physics/oblateness.inl"

BEGIN_SHARED

STRUCT(Oblateness) {
  Vector pole;
  double j2;
  double radius2;
};

FUNCTION Vector add_bulge(Vector sum, Vector offset, double gm, Oblateness body) {
  const double distance2 = dot_of(offset, offset);
  if (!feels_bulge(body.j2, body.radius2, distance2)) return sum;
  double radial = 0;
  double polar = 0;
  bulge_attraction(body.j2, body.radius2, distance2, dot_of(offset, body.pole), &radial, &polar);
  return plus(plus(sum, -gm * radial, offset), -gm * polar, body.pole);
}

// `velocity` is the tracer's, about the mass.
FUNCTION Vector add_relativity(Vector sum, Vector offset, Vector velocity, double gm, double per_light_speed) {
  const double distance2 = dot_of(offset, offset);
  const double inverse = distance2 > 0 ? inverse_sqrt(distance2) : 0;
  const double per_c2 = per_light_speed * per_light_speed;
  double radial = 0;
  double along = 0;
  post_newtonian(dot_of(velocity, velocity) * per_c2, -dot_of(offset, velocity) * inverse * per_light_speed,
                 gm * inverse * per_c2, 0, &radial, &along);
  const double newton = gm * inverse * inverse;
  return plus(plus(sum, newton * radial * inverse, offset), -newton * along * per_light_speed, velocity);
}

END_SHARED
