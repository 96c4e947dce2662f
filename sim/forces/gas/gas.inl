// What a run with gas holds for each body. Rates are in the frame's units, where speeds count in sqrt(G mass / length).
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

// As the host's GasState.
STRUCT(Gas) {
  Wide energy;
  Wide smoothing;
  Wide viscosity;
  Wide density;
};

FUNCTION bool is_gas(Gas gas) { return bits_of(gas.energy) >> 63 == 0; }

// What a pass finds, and what it is told of a body whose step is under way. A pace is one over a step's length.
STRUCT(GasRates) {
  Quad ahead;  // what the velocity and the energy lack to be those of now
  float age;   // since the body's last pass
  float pace;  // of its present step
  float smoothing;
  float density;
  float omega;       // the correction for the gradient of the smoothing length
  float divergence;  // in the direction that time runs
  float earlier_divergence;
  float compression;  // its share of the velocity's gradient, beside the curl
  float heating;
  float signal;     // the fastest between it and a neighbour
  uint asked_pace;  // the bits of a float: the greatest that a neighbour wants of it
  uint unused;
};

STRUCT(GasScales) {
  Vector rest;     // the frame's velocity
  Wide per_speed;  // negative where time runs backward, so that viscosity still heats
  Wide length;
  Wide per_length;
  Wide density;
  float gamma;
  uint isothermal;
};

FUNCTION float sound_speed(float energy, GasScales scales) {
  return square_root((scales.isothermal ? 1 : scales.gamma) * (scales.gamma - 1) * energy);
}

// Courant's condition, for a kernel of this full reach.
FUNCTION float pace_for(float signal, float smoothing) { return signal / (0.15F * smoothing); }

FUNCTION float scaled_energy(Gas gas, GasScales scales) {
  return to_float(wide_mul(gas.energy, wide_mul(scales.per_speed, scales.per_speed)));
}

END_SHARED
