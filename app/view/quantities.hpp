// Values as an audience reads them.
#pragma once

#include <fmt/format.h>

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

struct ShownUnit {
  double factor = 1;  ///< from the source's unit
  std::string name;

  [[nodiscard]] std::string format(double value, int digits = 4) const {
    return format_amount(factor * value, name, digits);
  }
};

/// One in which a length, time or mass of about this size reads well.
ShownUnit readable_unit(double typical, Dimension dimension, const Units& units);

/// With the decimals that changes of `resolution` need, so that a clock keeps its width. With an epoch, the date.
std::string format_time(double time, double resolution, const Units& units);

/// The redshift, and the age if the units are known.
std::string format_epoch(double scale_factor, const Cosmos& cosmos, Units units);

}  // namespace virial::app
