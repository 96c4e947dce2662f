#pragma once

#include "sim/core/thermometer.hpp"
#include "sim/settings/basic.hpp"

namespace virial {
namespace setting {

inline constexpr Setting<GasModel> kGas{[](auto& physics) -> auto& {return physics.gravity.method.gas;
}
, {
  .name = "gas", .table = "gas", .key = "model", .attribute = "GasModel", .label = "Gas",
  .help = "What gas does with its heat; off takes its pressure",
  .has_widget = [](const Physics&, const Contents& contents) { return contents.gas; },
  .implies = [](const PhysicsChoices& chosen, Physics& physics) {
    if (physics.gravity.has_gas() && !chosen[kIntegrator]) physics.integrator = Integrator::block;
  }
}
};  // namespace virial

inline constexpr ModuleSetting<double> kGamma{{.name = "gamma",
                                               .table = "gas",
                                               .label = "Gamma",
                                               .help = "The ratio of specific heats",
                                               .range = {1.001, 3},
                                               .usual = 5.0 / 3,
                                               .has_widget = [](const Physics& physics, const Contents&) {
                                                 return physics.gravity.method.gas == GasModel::adiabatic;
                                               }}};

inline constexpr ModuleSetting<double> kMolecularWeight{{.name = "molecular_weight",
                                                         .table = "gas",
                                                         .unit = "proton masses",
                                                         .help = "The mean; 0 takes one that suits the temperature",
                                                         .range = {0, 1000}}};

}  // namespace setting

inline Thermometer thermometer_of(const Gravity& gravity, const PhysicalUnits& units) {
  return {units.kelvin, setting::kGamma.in(gravity), setting::kMolecularWeight.in(gravity)};
}
inline Thermometer thermometer_of(const Gravity& gravity) { return thermometer_of(gravity, gravity.physical_units); }

}  // namespace virial
