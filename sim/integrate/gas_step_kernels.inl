// What block steps do for gas besides moving it.
#pragma once

#include "sim/forces/gas/gas.inl"
#include "sim/integrate/ticks.inl"

BEGIN_SHARED

STRUCT(GasClock) {
  GasScales scales;
  Wide speed2;    // the unit of energy
  Wide kick;      // of a tick, times the field's unit
  Wide drift;     // a tick
  Wide per_mass;  // zero without gravity
  Wide softening;
  float tick;  // its length in the frame's unit
  uint now;
};

#define GAS_STEP_PARAMETERS GasClock clock, GLOBAL Gas *gases, GLOBAL GasRates *rates

FUNCTION void heat(GLOBAL Gas* gas, float gain, GasClock clock) {
  const Wide energy = wide_add(gas->energy, wide_mul(clock.speed2, to_wide(gain)));
  gas->energy = bits_of(energy) >> 63 && wide_is_finite(energy) ? 0 : energy;
}

// The shallowest level that each body that is due may take. Pressure does not part a close pair, so the step must
// suit their swing within the softening.
KERNEL(find_gas_levels, GAS_STEP_PARAMETERS, GLOBAL const Body* bodies, GLOBAL const Wide* softenings, FIELD_PARAMETERS,
       GLOBAL uint* floors) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, row)) return;
  floors[row] = 0;
  if (!is_gas(gases[row])) return;
  const GasRates own = rates[row];
  const Vector pull = acceleration_of(field, row, to_wide(1));
  const float size =
      fmax(fmax(fabs(to_float(pull.axis[0])), fabs(to_float(pull.axis[1]))), fabs(to_float(pull.axis[2])));
  const float pace = fmax(fmax(pace_for(own.signal, own.smoothing), float_of_bits(own.asked_pace)),
                          fmax(7 * square_root(size / own.smoothing), 4 * fabs(own.divergence)));
  const float softening = to_float(wide_mul(softenings ? softenings[row] : clock.softening, clock.scales.per_length));
  const float swing =
      softening > 0 ? 4 * square_root(to_float(wide_mul(bodies[row].mass, clock.per_mass)) / softening) / softening : 0;
  uint level = 0;
  for (float demand = 0.999F * fmax(pace, swing) * clock.tick * kTicks; demand > 1 && level <= kDeepestLevel;
       demand /= 2)
    ++level;
  floors[row] = level;
}

// The energy's kicks, once the levels are chosen. The viscosity rises where convergence steepens, and else decays
// (Cullen and Dehnen 2010).
KERNEL(kick_gas, GAS_STEP_PARAMETERS, GLOBAL const uint* active, GLOBAL const uint* levels, GLOBAL uint* failed) {
  TAKE_ITEM(row);
  const uint behind = active ? active[row] : 0;
  if ((active && behind == 0) || !is_gas(gases[row])) return;
  GLOBAL GasRates* own = rates + row;
  GLOBAL Gas* gas = gases + row;
  const uint ahead = clock.now < kTicks ? ticks_at(levels[row]) : 0;
  if (behind > 0) {
    const float span = clock.tick * (float)behind;
    heat(gas, 0.5F * span * own->heating, clock);
    const float half_reach = 0.5F * own->smoothing;
    const float sound = sound_speed(scaled_energy(*gas, clock.scales), clock.scales);
    const float steepening =
        10 * half_reach * half_reach * own->compression * (own->earlier_divergence - own->divergence) / span;
    const float wanted = steepening <= 0 ? 0 : steepening < sound * sound ? steepening / (sound * sound) : 1;
    const float decay = 0.1F * span * sound / half_reach;
    gas->viscosity = to_wide(fmax(wanted, (to_float(gas->viscosity) + decay * wanted) / (1 + decay)));
    gas->smoothing = wide_mul(to_wide(own->smoothing), clock.scales.length);
    gas->density = wide_mul(to_wide(own->density), clock.scales.density);
  }
  heat(gas, 0.5F * clock.tick * (float)ahead * own->heating, clock);
  if (!wide_is_finite(gas->energy)) raise_atomically(failed, 1);
  own->earlier_divergence = own->divergence;
  own->pace = 1 / (clock.tick * (float)ticks_at(levels[row]));
  own->asked_pace = 0;
}

// After a drift. A step that a neighbour finds too long ends now, as if it had been opened for that. Then each body
// notes how far its motion and energy, which are those of its step's middle, are from those of now.
KERNEL(wake_gas, GAS_STEP_PARAMETERS, GLOBAL Body* bodies, GLOBAL Vector* velocities, GLOBAL Quad* narrow,
       GLOBAL Wide* wide, GLOBAL const uint* levels, GLOBAL uint* due, GLOBAL uint* woken) {
  TAKE_ITEM(row);
  if (!is_gas(gases[row])) return;
  const FieldView field = {narrow, wide, due, 0};
  GLOBAL GasRates* own = rates + row;
  uint span = ticks_at(levels[row]);
  const uint age = (clock.now - 1) % span + 1;
  if (age < span && float_of_bits(own->asked_pace) > 1.001F * own->pace) {
    const float excess = 0.5F * (float)(span - age);
    const Vector loss = acceleration_of(field, row, wide_mul(clock.kick, to_wide(excess)));
    const Wide flight = wide_mul(clock.drift, to_wide((float)age));
    for (int axis = 0; axis < 3; ++axis) {
      velocities[row].axis[axis] = wide_sub(velocities[row].axis[axis], loss.axis[axis]);
      bodies[row].position[axis] = wide_sub(bodies[row].position[axis], wide_mul(flight, loss.axis[axis]));
    }
    heat(gases + row, -excess * clock.tick * own->heating, clock);
    due[row] = span = age;
    add_atomically(woken, 1);
  }
  const float lag = clock.tick * ((float)age - 0.5F * (float)span);
  const Vector gain = acceleration_of(field, row, to_wide(lag));
  own->ahead = quad(to_float(gain.axis[0]), to_float(gain.axis[1]), to_float(gain.axis[2]), lag * own->heating);
  own->age = clock.tick * (float)age;
}

END_SHARED
