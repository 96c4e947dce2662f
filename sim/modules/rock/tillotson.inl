// Tillotson's (1962) equation of state, in SI. Materials have SWIFT's numbers and constants (Kegerreis et al. 2019).
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

enum { kIdealGas = 0, kIron = 100, kGranite = 101, kIce = 104 };

STRUCT(Tillotson) {
  float density;
  float a;
  float b;
  float linear;  // A and B, over the density
  float quadratic;
  float energy;
  float boiling;  // the energies at which it starts to vaporise, and has done so
  float boiled;
  float alpha;
  float beta;
  float loosest;  // of its density. Below that, the cold terms would press again.
  float heat_capacity;
};

FUNCTION Tillotson tillotson_of(int material) {
  const Tillotson iron = {7800, 0.5F, 1.5F, 128e9F / 7800, 105e9F / 7800, 9.5e6F, 2.4e6F, 8.67e6F, 5, 5, 0, 449};
  const Tillotson granite = {2680, 0.5F, 1.3F, 18e9F / 2680, 18e9F / 2680, 16e6F, 3.5e6F, 18e6F, 5, 5, 0, 790};
  const Tillotson ice = {1293, 0.3F, 0.1F, 10.7e9F / 1293, 65e9F / 1293, 10e6F, 0.773e6F, 3.04e6F, 10, 5, 0.9F, 2093};
  if (material == kIron) return iron;
  if (material == kIce) return ice;
  return granite;
}

// The pressure over the density. A fluid bears no tension, so it is never negative.
REAL_FUNCTION Real stress_of(const Tillotson* of, Real density, Real energy) {
  const Real eta = fmax(density / of->density, (Real)1e-12F);
  const Real mu = eta - 1;
  const Real fading = of->b * energy / (1 + energy / (of->energy * eta * eta));
  const Real cold = (of->linear + of->quadratic * mu) * mu / eta;
  const Real condensed = eta < of->loosest ? 0 : fmax(of->a * energy + fading + cold, (Real)0);
  if (eta >= 1 || energy <= of->boiling) return condensed;
  const Real nu = fmin(1 / eta - 1, (Real)10);
  const Real vapour = of->a * energy + (fading - of->linear * nu * exp(-of->beta * nu)) * exp(-of->alpha * nu * nu);
  const Real share = fmin((energy - of->boiling) / (of->boiled - of->boiling), (Real)1);
  return condensed + share * (fmax(vapour, (Real)0) - condensed);
}

// Loose bodies that have settled onto each other seem compressed, though no work has been done on them. Their pressure
// would make energy from nothing. This bound lies above every state that compression can reach.
FUNCTION float affordable_stress(const Tillotson* of, float density, float energy) {
  const float most = square_root(8 * of->linear * (larger(energy, 0) + 1e3F)) + 4 * larger(energy, 0);
  return smaller(stress_of(of, density, energy), most);
}

// A material's row of cold energies is even in the logarithm of the density, from its own up to 55 times that.
CONSTANT(kColdSteps, 512);
CONSTANT(kColdStepsInLogarithm, 128);

FUNCTION int cold_row_of(int material) { return (kColdSteps + 1) * (material == kIron ? 0 : material == kIce ? 2 : 1); }

// What compression alone has put into it. The rest of its energy is heat.
FUNCTION float cold_energy_of(GLOBAL const float* rows, int material, float density) {
  const float place =
      smaller(log(larger(density / tillotson_of(material).density, 1)) * kColdStepsInLogarithm, kColdSteps - 0.001F);
  const int below = (int)place;
  GLOBAL const float* pair = rows + cold_row_of(material) + below;
  return pair[0] + (place - (float)below) * (pair[1] - pair[0]);
}

END_SHARED
