// The equation of state's part in the gas's steps.
#pragma once

#include "sim/modules/rock/tillotson.inl"
#include "sim/modules/sph/paths.inl"

BEGIN_SHARED

// The frame's units in SI, and its density in the source's unit too.
STRUCT(RockScales) {
  float density;
  float energy;
  float stored_density;
  float kelvins;       // of an ideal gas with a unit of energy
  float longest_step;  // of dense rock, in the frame's unit
};

#define ROCK_PARAMETERS RockScales scales, GLOBAL const int *materials, GLOBAL float *densities

FUNCTION float mass_of_fluid(const Fluids* fluids, uint i) {
  return to_float(float64_mul(fluids->bodies[fluids->rows[i]].mass, fluids->plan.scales.per_mass));
}

FUNCTION float summed_density(const Fluids* fluids, uint i) {
  return density_of(mass_of_fluid(fluids, i), fluids->gases[i].smoothing);
}

// Six cold bodies that fall together fill a kernel by themselves, which then shrinks faster than any step can follow.
// So it stops at 16 times the material's density, beyond that of any planet.
FUNCTION float shortest_smoothing_of(int material, float mass, RockScales scales) {
  if (material == kIdealGas) return 0;
  return pow(density_of(mass, 1) * scales.density / (16 * tillotson_of(material).density), 1 / 3.0F);
}

// A body that has no density yet takes the kernel's.
FUNCTION float ratio_for(float stored, float summed, RockScales scales) {
  return stored > 0 ? within_ratios(stored / scales.stored_density / summed) : 1;
}

FUNCTION Matter matter_of(int material, float ratio, float summed, float energy, float gamma, RockScales scales) {
  Matter matter = {ratio, (gamma - 1) * energy, (gamma - 1) * (gamma - 1) * energy, 0, 0};
  float least = 0;
  if (material != kIdealGas) {
    const Tillotson of = tillotson_of(material);
    const float density = scales.density * ratio * summed;
    const float stress = affordable_stress(&of, density, scales.energy * energy);
    const float denser = affordable_stress(&of, 1.01005F * density, scales.energy * energy + 0.01F * stress);
    matter.stress = stress / scales.energy;
    matter.hardening = larger(100 * (denser - stress), 0) / scales.energy;
    // Loose matter has no pressure, but may close up within a step.
    least = of.linear / scales.energy * smaller(larger(density / of.density, 0.25F), 1);
  }
  matter.sound = square_root(larger(matter.stress + matter.hardening, least));
  return matter;
}

// For the step that it is about to begin.
FUNCTION void limit_rock_step(const Fluids* fluids, uint i, int material, float density, RockScales scales) {
  if (material == kIdealGas || 2 * scales.density * density < tillotson_of(material).density) return;
  const uint rung = least(rung_for(fluids->plan.tick * kTicks / scales.longest_step), kDeepestRung);
  fluids->steps[i] = with_asked_rung(fluids->steps[i], greatest(rung, asked_rung(fluids->steps[i])));
}

KERNEL(open_rock, FLUID_PARAMETERS, ROCK_PARAMETERS) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  if (!is_gas(gases[i].smoothing)) return;
  const float summed = gases[i].smoothing > 0 ? summed_density(&fluids, i) : 1;
  matter[rows[i]] = matter_of(materials[rows[i]], ratio_for(densities[rows[i]], summed, scales), summed,
                              scaled_energy(gases[i].energy, plan.scales), plan.scales.gamma, scales);
  matter[rows[i]].shortest = shortest_smoothing_of(materials[rows[i]], mass_of_fluid(&fluids, i), scales);
  limit_rock_step(&fluids, i, materials[rows[i]], matter[rows[i]].ratio * summed, scales);
}

KERNEL(limit_rock_gravity, GLOBAL const int* materials, GLOBAL const uint* due, uint rung, GLOBAL uint* rungs) {
  TAKE_ITEM(row);
  if (materials[row] != kIdealGas && (!due || due[row] != 0)) rungs[row] = with_least_rung(rungs[row], rung);
}

KERNEL(find_pressures, FLUID_PARAMETERS, ROCK_PARAMETERS) {
  TAKE_ITEM(own);
  const Fluids fluids = FLUID_VIEW;
  const uint count = kMostSinks * count_tasks(&fluids);
  FOR_SHARE(place, own, count) {
    const uint i = due_fluid_at(&fluids, place);
    if (i == (uint)kNoFluid) continue;
    const uint row = rows[i];
    const Fluid fluid = load_fluid(&fluids, i);
    const float summed = density_of(fluid.low.w, fluid.heat.x);
    const float energy = fluid.heat.z / (plan.scales.stiffness * (plan.scales.gamma - 1));  // as an ideal gas's
    const float ratio = plan.is_stepping ? matter[row].ratio : ratio_for(densities[row], summed, scales);
    Matter found = matter_of(materials[row], ratio, summed, energy, plan.scales.gamma, scales);
    found.shortest = matter[row].shortest;
    matter[row] = found;
    limit_rock_step(&fluids, i, materials[row], ratio * summed, scales);
    store_component(&fluids, i, kHeat, 2, plan.scales.stiffness * found.stress);
    store_component(&fluids, i, kSpeed, 3, pack_matter(found, fluid.speed.w));
  }
}

KERNEL(close_rock, FLUID_PARAMETERS, ROCK_PARAMETERS, GLOBAL const float* cold_energies, GLOBAL float* temperatures) {
  TAKE_ITEM(i);
  const Fluids fluids = FLUID_VIEW;
  if (!is_gas(gases[i].smoothing)) return;
  const uint row = rows[i];
  const int material = materials[row];
  const float density = matter[row].ratio * summed_density(&fluids, i);
  const float energy = scaled_energy(gases[i].energy, plan.scales);
  const float heat = scales.energy * energy - cold_energy_of(cold_energies, material, scales.density * density);
  densities[row] = scales.stored_density * density;
  temperatures[row] =
      material == kIdealGas ? scales.kelvins * energy : larger(heat, 0) / tillotson_of(material).heat_capacity;
}

END_SHARED
