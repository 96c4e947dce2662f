#pragma once

#include <cfloat>
#include <optional>
#include <string>

#include "sim/core/parameters.hpp"
#include "sim/core/unit_names.hpp"

namespace virial {

/// A number with the unit that someone wrote after it.
struct Amount {
  double number = 0;
  std::string unit;

  bool operator==(const Amount&) const = default;
};

struct Range {
  double low = -DBL_MAX;
  double high = DBL_MAX;
  Dimension dimension;  ///< if there is one, the number may be text with a unit
};

inline constexpr Range kAnyLength{1e-50, 1e50, kOfLength};

/// What takes a cosmological source's numbers to physical ones.
struct CosmicFactors {
  double hubble = 0;  ///< its h, which the units' names may have; 0 if that is unknown
  double length = 1;  ///< the scale factor a, for comoving lengths
  double speed = 1;   ///< the root of a, for Gadget's velocities

  bool operator==(const CosmicFactors&) const = default;
};

/// What a source counts in. A name is empty where there is none, and a mere label where it is not a known one.
struct Units {
  std::string length;
  std::string time;
  std::string mass;
  CosmicFactors cosmic;
  std::optional<double> epoch;  ///< the Julian date of time zero

  /// The time unit is the length over the speed, so that no number needs converting.
  static Units of(const Measure& length, const Measure& speed, const std::optional<Measure>& mass);

  /// The physical size of its unit of this dimension, in SI, if that is known.
  [[nodiscard]] std::optional<double> size_of(Dimension dimension) const;
  /// Whether lengths, times and masses all have a size.
  [[nodiscard]] bool are_known() const { return size_of(kOfLength) && size_of(kOfTime) && size_of(kOfMass); }
  /// G, if it follows from the names.
  [[nodiscard]] std::optional<double> gravity() const;
  [[nodiscard]] std::optional<double> km_per_second() const;
  [[nodiscard]] PhysicalUnits physical() const;

  /// Unset without an epoch.
  [[nodiscard]] std::optional<double> date_at(double at) const;
  /// Throws UsageError without one.
  [[nodiscard]] double time_at(double date) const;
  /// But for the epoch.
  [[nodiscard]] bool counts_as(const Units& other) const {
    return length == other.length && time == other.time && mass == other.mass && cosmic == other.cosmic;
  }

  /// Throws UsageError if it is of another dimension, or there is nothing to convert it to.
  [[nodiscard]] double convert(const Amount& amount, Dimension dimension) const;

  bool operator==(const Units&) const = default;
};

/// A run's at one of its times, on which they depend if it expands.
inline Units units_at(Units units, const Gravity& gravity, double time) {
  if (gravity.expands()) units.cosmic = {units.cosmic.hubble, time, std::sqrt(time)};
  return units;
}

/// Where the run expands, they are those of today, so that they hold at all its times.
inline PhysicalUnits physical_units_of(const Units& units, const Gravity& gravity) {
  return units_at(units, gravity, 1).physical();
}

/// As "Msun, kpc and Myr".
std::string list_units(const Units& units);

}  // namespace virial
