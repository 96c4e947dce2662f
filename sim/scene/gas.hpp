#pragma once

#include "sim/io/body_file.hpp"
#include "sim/scene/description.hpp"

namespace virial {

/// Gas at rest, on a lattice that is stretched to a density of radius^-slope, so that it starts without noise.
Bodies make_cloud(double mass, double radius, double slope, const Sampling& sampling);

/// A component's own, or else the scene's. A gas disc that has neither is at 10,000 K.
Warmth warmth_of(const Component& part, const Description& scene);

/// For Sampling::gas_support.
double gas_support(const Component& part, const Description& scene, const Thermometer& thermometer);

/// Turns what a file has of its gas's heat into internal energies, or marks them as unknown. `units` are the scene's.
void settle_heat(BodyFile& file, const Component& part, const Description& scene, const Units& units);

/// Gives the warmth to the gas that has no energy, and takes the energy of what is not gas with mass. If nothing has
/// that type, all that has an energy takes it.
void complete_gas(Bodies& bodies, const Warmth& warmth, const Thermometer& thermometer);

/// As the gas between the galaxies: coupled to the background radiation until z = 150, and reionised at z = 6. Returns
/// the kelvins.
double warm_as_universe(Bodies& bodies, double scale_factor, Thermometer thermometer);

}  // namespace virial
