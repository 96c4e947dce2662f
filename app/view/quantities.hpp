// Values as an audience reads them.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "sim/core/units.hpp"

namespace virial::app {

inline std::string with_unit(const std::string& number, const std::string& unit) {
  return unit.empty() ? number : fmt::format("{} {}", number, unit);
}

inline std::string format_amount(double value, const std::string& unit, int digits = 4) {
  return with_unit(fmt::format("{:.{}g}", value, digits), unit);
}

inline std::string speed_unit(const Units& units) { return units.km_per_second() ? "km/s" : ""; }

inline double shown_speed(double speed, const Units& units) { return speed * units.km_per_second().value_or(1); }

/// With the decimals that changes of `resolution` need, so that a clock keeps its width.
inline std::string format_time(double time, double resolution, const Units& units) {
  constexpr double kMyrInGadgetTime = 977.792;
  constexpr double kSecondsInDay = 86400;
  double factor = 1;
  std::string unit = units.time;
  if (unit == "kpc s/km") {
    factor = kMyrInGadgetTime;
    unit = "Myr";
  } else if (unit == "s" && resolution > 1e3) {
    factor = 1 / kSecondsInDay;
    unit = "days";
  }
  const double decimals = std::ceil(-std::log10(2 * resolution * factor));
  if (!(decimals <= 9) || std::abs(time * factor) >= 1e9) return format_amount(time * factor, unit, 6);
  return with_unit(fmt::format("{:.{}f}", time * factor, static_cast<int>(std::max(0.0, decimals))), unit);
}

}  // namespace virial::app
