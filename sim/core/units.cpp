#include "sim/core/units.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include <array>
#include <span>
#include <vector>

namespace virial {
namespace {

struct Unit {
  const char* name;
  double in_si;
};

// IAU 2012 and 2015 values, and the Julian year.
constexpr double kGravityInSi = 6.6743e-11;
constexpr double kParsec = 3.0856775814913673e16;
constexpr double kYear = 365.25 * 86400;
constexpr double kSun = 1.3271244e20 / kGravityInSi;
constexpr std::array<Unit, 7> kLengths{{{"m", 1},
                                        {"km", 1e3},
                                        {"AU", 1.495978707e11},
                                        {"ly", 299792458 * kYear},
                                        {"pc", kParsec},
                                        {"kpc", 1e3 * kParsec},
                                        {"Mpc", 1e6 * kParsec}}};
constexpr std::array<Unit, 7> kTimes{{{"s", 1},
                                      {"days", 86400},
                                      {"years", kYear},
                                      {"kyr", 1e3 * kYear},
                                      {"Myr", 1e6 * kYear},
                                      {"Gyr", 1e9 * kYear},
                                      {"kpc s/km", kParsec}}};
constexpr std::array<Unit, 3> kMasses{{{"kg", 1}, {"Msun", kSun}, {"1e10 Msun", 1e10 * kSun}}};
constexpr std::array<Unit, 4> kOtherTimes{{{"day", 86400}, {"d", 86400}, {"year", kYear}, {"yr", kYear}}};

std::optional<double> in_si(std::span<const Unit> units, const std::string& name) {
  for (const Unit& unit : units) {
    if (strcasecmp(unit.name, name.c_str()) == 0) return unit.in_si;
  }
  return std::nullopt;
}

std::string names_in(std::span<const Unit> units) {
  std::vector<const char*> names;
  for (const Unit& unit : units) names.push_back(unit.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::optional<double> Units::km_per_second() const {
  const std::optional<double> metres = in_si(kLengths, length);
  const double seconds = in_si(kTimes, time).value_or(in_si(kOtherTimes, time).value_or(0));
  if (!metres || seconds == 0) return std::nullopt;
  return 1e-3 * *metres / seconds;
}

std::optional<double> Units::gravity() const {
  const std::optional<double> metres = in_si(kLengths, length);
  const std::optional<double> kilograms = in_si(kMasses, mass);
  const std::optional<double> speed = km_per_second();
  if (!metres || !kilograms || !speed) return std::nullopt;
  return kGravityInSi * *kilograms / (*metres * 1e6 * *speed * *speed);
}

std::string known_units() {
  return fmt::format("lengths {}; times {}; masses {}", names_in(kLengths), names_in(kTimes), names_in(kMasses));
}

}  // namespace virial
