// The Sun, the planets, the Moon and Pluto on any date. All counts in AU, days and solar masses, about the barycentre
// and in the ecliptic of J2000.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "sim/core/bodies.hpp"
#include "sim/core/units.hpp"

namespace virial {

inline constexpr std::array kEphemerisNames{"Sun",    "Mercury", "Venus",   "Earth", "Mars", "Jupiter",
                                            "Saturn", "Uranus",  "Neptune", "Moon",  "Pluto"};
inline constexpr std::size_t kSun = 0;
inline constexpr std::size_t kEarth = 3;
inline constexpr std::size_t kMoon = 9;
inline constexpr std::size_t kPluto = 10;

inline constexpr double kSolarGravity = 2.9591220828411956e-4;  ///< G, by DE440
inline constexpr double kKilometre = 1 / 149597870.7;

inline constexpr double kFirstDate = 2378496.5;  ///< the start of 1800
inline constexpr double kLastDate = 2524958.5;   ///< the end of 2200

inline Units solar_units(std::optional<double> epoch = {}) { return {"AU", "days", "Msun", {}, epoch}; }

/// In any letter case.
std::optional<std::size_t> find_in_ephemeris(std::string_view name);

/// Of a vector in the equatorial frame of J2000, the ICRF.
Vec3 to_ecliptic(const Vec3& equatorial);

/// Throws UsageError unless it is from kFirstDate to kLastDate.
void require_in_ephemeris(double date);

/// In the order of kEphemerisNames, at time zero. It is integrated from J2000.
Bodies solar_system_at(double date);

/// The same at every second day of a span of dates.
class Ephemeris {
 public:
  static constexpr double kSpacing = 2;

  struct Node {
    std::array<Vec3, kEphemerisNames.size()> position;
    std::array<Vec3, kEphemerisNames.size()> velocity;
  };

  Ephemeris(double first, double last);

  /// As solar_system_at(), for a date in the span.
  [[nodiscard]] Bodies at(double date) const;
  /// Quicker, by cubics between the nodes; good to 50 km for the Moon. `days` count from J2000, and keep more digits.
  [[nodiscard]] Node interpolated(double days) const;
  /// Their masses, names and globes.
  [[nodiscard]] const Bodies& constants() const { return constants_; }

 private:
  Bodies constants_;
  long first_ = 0;  // in spacings from J2000
  std::vector<Node> nodes_;
};

}  // namespace virial
