// The acceleration on a few bodies, with an item for each target and band of sources. Offsets are taken in float64.
#pragma once

#include "sim/physics/physics.inl"
#include "sim/state/columns.inl"

BEGIN_SHARED

STRUCT(FewTargetsPass) {
  Scaling scaling;
  Float64 softening2;  // or its floor, where each body has its own
  uint targets;
  uint sources;
  uint bands;
  uint unused;
};

// `sum` holds three zeros, and sets the precision.
REAL_FUNCTION Vector acceleration_of_band(Real* sum, GLOBAL const Body* bodies, GLOBAL const Float64* softenings,
                                          GLOBAL const uint* row_of_body, const FewTargetsPass* pass, uint target_row,
                                          uint band) {
  const Body target = bodies[target_row];
  const Real least2 = real_like(sum, pass->softening2);
  const Real own =
      softenings ? half_square(real_like(sum, float64_mul(softenings[target_row], pass->scaling.per_length)), least2)
                 : 0;
  const uint end = (ulong)(band + 1) * pass->sources / pass->bands;
  for (uint i = (ulong)band * pass->sources / pass->bands; i < end; ++i) {
    const Body source = bodies[row_of_body[i]];
    if (!has_mass(source)) continue;
    const Real softening2 =
        softenings
            ? own +
                  half_square(real_like(sum, float64_mul(softenings[row_of_body[i]], pass->scaling.per_length)), least2)
            : least2;
    Real offset[3];
    UNROLL
    for (int axis = 0; axis < 3; ++axis)
      offset[axis] = real_like(sum, scaled(source.position[axis], target.position[axis], pass->scaling.per_length));
    add_acceleration(sum, offset[0], offset[1], offset[2],
                     real_like(sum, float64_mul(source.mass, pass->scaling.per_mass)), softening2);
  }
  const Vector total = {{float64_of(sum[0]), float64_of(sum[1]), float64_of(sum[2])}};
  return total;
}

END_SHARED
