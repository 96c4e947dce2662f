#pragma once

#include "sim/settings/choices.hpp"

namespace virial {

inline bool forms_stars(const Gravity& gravity) { return gravity.method.gas == GasModel::star_forming; }

namespace setting {

inline bool with_star_formation(const Physics& physics, const Contents& /*contents*/) {
  return forms_stars(physics.gravity);
}

inline constexpr ModuleSetting<double> kEfficiency{
    {.name = "efficiency",
     .table = "gas",
     .label = "Efficiency",
     .help = "The fraction of the gas that becomes stars in a free-fall time",
     .range = {0, 1},
     .usual = 0.02,
     .slider = {1e-4, 1, true},
     .has_widget = with_star_formation}};

inline constexpr ModuleSetting<double> kThreshold{{.name = "threshold",
                                                   .table = "gas",
                                                   .label = "Threshold",
                                                   .unit = "atoms/cm³",
                                                   .help = "Thinner gas makes no stars",
                                                   .range = {0, 1e12},
                                                   .usual = 0.1,
                                                   .slider = {1e-3, 1e3, true},
                                                   .has_widget = with_star_formation}};

inline constexpr ModuleSetting<double> kOverdensity{
    {.name = "overdensity",
     .table = "gas",
     .label = "Overdensity",
     .help = "In an expanding box, gas below this multiple of the baryons' mean density makes no stars",
     .range = {0, 1e9},
     .usual = 57.7,
     .slider = {1, 1e4, true},
     .has_widget = [](const Physics& physics, const Contents&) {
       return forms_stars(physics.gravity) && physics.gravity.expands();
     }}};

inline constexpr ModuleSetting<double> kFeedback{{.name = "feedback",
                                                  .table = "gas",
                                                  .label = "Feedback",
                                                  .help = "The fraction of the supernovae's energy that heats the gas",
                                                  .range = {0, 1},
                                                  .usual = 0.02,
                                                  .has_widget = with_star_formation}};

inline constexpr ModuleSetting<double> kColdTemperature{{.name = "cold_temperature",
                                                         .table = "gas",
                                                         .label = "Cold temperature",
                                                         .unit = "K",
                                                         .help = "What star-forming gas cools to",
                                                         .range = {1, 1e9},
                                                         .usual = 1e4,
                                                         .slider = {100, 1e6, true},
                                                         .has_widget = with_star_formation}};

}  // namespace setting
}  // namespace virial
