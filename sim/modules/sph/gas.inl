// What a run with gas holds for each gas body, in the frame's units, where speeds count in sqrt(G mass / length). A
// smoothing length is the kernel's full support, and an inverse step is one over a step's length.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

// What the last pass found. It only foresaw the velocities and energies, so no later one could find the same.
STRUCT(GasMemory) {
  float viscosity;  // from 0 to 1
  float hydro_acceleration[3];
  float heating;
  float inverse_step;  // that it needs
  float divergence;    // in the direction that time runs
  float omega;         // the correction for the gradient of the smoothing length
};

// In place of a smoothing length.
CONSTANT(kNoGas, -2);
CONSTANT(kNewStar, -1);

FUNCTION bool is_gas(float smoothing) { return smoothing >= 0; }

STRUCT(Gas) {
  Float64 energy;   // in the source's units. A new star holds the time of its birth here.
  float radiated;   // in the last step, by gas that is not adiabatic
  float smoothing;  // zero if it is not known
  GasMemory memory;
}
ALIGNED(16);

#define GAS_TABLE_PARAMETERS GLOBAL const uint *row_of_body, GLOBAL const uint *slots, GLOBAL Gas *table

FUNCTION Gas gas_in_row(GLOBAL const uint* slots, GLOBAL const Gas* table, uint row) {
  Gas gas = {0, 0, kNoGas, {0, {0, 0, 0}, 0, 0, 0, 0}};
  if (slots[row] != 0) gas = table[slots[row] - 1];
  return gas;
}

STRUCT(GasScales) {
  Vector rest;        // the frame's velocity
  Float64 per_speed;  // negative where time runs backward, so that viscosity still heats
  Float64 per_length;
  Float64 per_mass;
  float gamma;
  float stiffness;  // the square of the speed of sound, over the pressure for a unit of density
  uint is_adiabatic;
  uint has_gravity;
  // In an expanding box lengths are comoving, velocities peculiar, energies physical and time conformal.
  float scale_factor;
  float flow;    // from the stored velocities
  float hubble;  // in the direction that time runs
  float unused;
};

// The smoothing length is 2.4 spacings, which holds 58 neighbours.
INDEX_FUNCTION float density_of(float mass, float smoothing) {
  return mass * (2.4F / smoothing) * (2.4F / smoothing) * (2.4F / smoothing);
}

FUNCTION float sound_speed(float energy, GasScales scales) {
  return square_root(scales.stiffness * (scales.gamma - 1) * energy);
}

// Courant's condition.
FUNCTION float inverse_step_for(float signal, float per_smoothing) { return signal * per_smoothing * (1 / 0.15F); }

FUNCTION float scaled_energy(Float64 energy, GasScales scales) {
  return to_float(float64_mul(energy, float64_mul(scales.per_speed, scales.per_speed)));
}

END_SHARED
