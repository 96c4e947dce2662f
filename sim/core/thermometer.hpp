#pragma once

#include <algorithm>

namespace virial {

/// Between the temperature and the internal energy of an ideal gas, whose pressure is nkT.
struct Thermometer {
  double per_kelvin = 0;  ///< Boltzmann's constant over the proton's mass, in the run's units; 0 if those are unknown
  double gamma = 5.0 / 3;
  double weight = 0;  ///< the mean molecular weight, in proton masses; 0 for one that suits the temperature

  static constexpr double kMolecular = 2.33;
  static constexpr double kAtomic = 1.22;
  static constexpr double kIonised = 0.6;
  static constexpr double kLeastAtomic = 100;  // kelvins
  static constexpr double kLeastIonised = 1e4;

  [[nodiscard]] double energy_at(double kelvins) const {
    const double usual = kelvins < kLeastAtomic ? kMolecular : kelvins < kLeastIonised ? kAtomic : kIonised;
    return per_kelvin * kelvins / ((gamma - 1) * (weight > 0 ? weight : usual));
  }

  /// The temperature stands still while the gas dissociates or ionises.
  [[nodiscard]] double kelvins_of(double energy) const {
    const double per_weight = energy * (gamma - 1) / per_kelvin;
    if (weight > 0) return weight * per_weight;
    return std::max({std::min(kMolecular * per_weight, kLeastAtomic), std::min(kAtomic * per_weight, kLeastIonised),
                     kIonised * per_weight});
  }
};

}  // namespace virial
