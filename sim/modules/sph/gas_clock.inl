// What kernels need that change the gas within a block step.
#pragma once

#include "sim/engine/ticks.inl"
#include "sim/modules/sph/gas.inl"

BEGIN_SHARED

STRUCT(GasClock) {
  GasScales scales;
  Float64 speed2;  // the unit of energy
  Float64 kick;    // of a tick, times the field's unit
  Float64 drift;   // a tick
  Float64 time;
  Float64 softening;
  float tick;  // its length in the frame's unit
  uint now;
};

#define GAS_STEP_PARAMETERS                                                               \
  GasClock clock, MAYBE_UNUSED GLOBAL Gas *gases, MAYBE_UNUSED GLOBAL GasTiming *timings, \
      MAYBE_UNUSED GLOBAL Body *bodies, MAYBE_UNUSED GLOBAL const Float64 *softenings

FUNCTION void heat(GLOBAL Gas* gas, float gain, GasClock clock) {
  const Float64 energy = float64_add(gas->energy, float64_mul(clock.speed2, to_float64(gain)));
  gas->energy = bits_of(energy) >> 63 && float64_is_finite(energy) ? 0 : energy;
}

END_SHARED
