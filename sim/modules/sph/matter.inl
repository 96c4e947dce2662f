// What SPH needs of a body that is no ideal gas. An EquationOfState gives it.
//
// Its density follows the continuity equation, and so stays sharp at a free surface and between two materials, where
// the kernel's sum would blur it. In that equation the density is the sum times a constant ratio (Price 2008).
#pragma once

#include "sim/modules/sph/gas.inl"

BEGIN_SHARED

STRUCT(Matter) {
  float ratio;
  float stress;     // the pressure over the density
  float hardening;  // its slope along the adiabat, by the logarithm of the density
  float sound;
  float shortest;  // smoothing length
};

FUNCTION float within_ratios(float ratio) { return smaller(larger(ratio, 0.4F), 3); }

// Neighbours read these in the place of a gas's viscosity: 16 bits of the speed of sound, 6 of the viscosity, and 10 of
// the inverse ratio.
FUNCTION float pack_matter(Matter matter, float viscosity) {
  // NOLINTBEGIN(bugprone-incorrect-roundings): neither is negative
  return float_of_bits((bits_of_float(matter.sound) & 0xffff0000U) | (uint)(63 * viscosity + 0.5F) << 10 |
                       (uint)(400 / matter.ratio + 0.5F));
  // NOLINTEND(bugprone-incorrect-roundings)
}
FUNCTION float packed_sound(float word) { return float_of_bits(bits_of_float(word) & 0xffff0000U); }
FUNCTION float packed_viscosity(float word) { return (float)(int)(bits_of_float(word) >> 10 & 63) * (1.5F / 63); }
FUNCTION float packed_bulk(float word) { return (float)(int)(bits_of_float(word) & 1023) * (1 / 400.0F); }

// Bodies that are stirred get other neighbours, and their ratios no longer hold. So the density moves toward where the
// volumes fill the kernel, as fast as they are stirred, unless the kernel is half empty (Sandnes et al. 2025). That
// does no work, and so spoils the temperature, which a planet's slow tremors must not.
// `offset` is of the volumes' centre, in smoothing lengths: about 0.1 in a surface. `mach` is of the stirring.
FUNCTION float normalised_ratio(float ratio, float filling, float offset, float strain, float mach) {
  const float buried = filling > 1 ? 1 : smaller(larger((0.06F - offset) / 0.03F, 0), 1);
  const float stirred = smaller(larger((mach - 0.05F) / 0.1F, 0), 1);
  return within_ratios(ratio * (1 + buried * stirred * smaller(strain, 0.5F) * smaller(filling - 1, 1)));
}

END_SHARED
