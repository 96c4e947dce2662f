#include "app/view/quantities.hpp"

#include <array>
#include <cctype>
#include <cmath>

#include "sim/core/calendar.hpp"

namespace virial::app {
namespace {

struct Rung {
  const char* unit;
  double least;  // of it, from which on it is used
};

constexpr std::array<Rung, 16> kLadder{{{"s", 0},
                                        {"min", 5},
                                        {"hours", 3},
                                        {"days", 3},
                                        {"years", 2},
                                        {"kyr", 10},
                                        {"Myr", 2},
                                        {"Gyr", 3},
                                        {"m", 0},
                                        {"km", 1},
                                        {"AU", 0.01},
                                        {"pc", 0.1},
                                        {"kpc", 1},
                                        {"Mpc", 1},
                                        {"kg", 0},
                                        {"Msun", 1e-3}}};

}  // namespace

ShownUnit readable_unit(double typical, Dimension dimension, const Units& units) {
  const std::string& own = dimension == kOfLength ? units.length : dimension == kOfTime ? units.time : units.mass;
  const std::optional<double> size = units.size_of(dimension);
  typical = std::abs(typical);
  const bool is_plain = !own.empty() && std::isdigit(static_cast<unsigned char>(own.front())) == 0;
  const bool suits = dimension == kOfMass || (dimension == kOfLength && typical >= 0.01 && typical < 1e4);
  ShownUnit shown{1, own};
  if (!size || (is_plain && suits)) return shown;
  for (const auto& [name, least] : kLadder) {
    const std::optional<Measure> unit = parse_unit(name, dimension);
    if (unit && typical * *size >= least * unit->si) shown = {*size / unit->si, name};
  }
  return shown;
}

std::string format_time(double time, double resolution, const Units& units) {
  if (const std::optional<double> date = units.date_at(time))
    return format_date(*date, units.date_at(time + resolution).value_or(0) - *date);
  constexpr double kFramesAhead = 300;  // so that the unit does not change in the first seconds
  const ShownUnit unit = readable_unit(std::max(std::abs(time), kFramesAhead * resolution), kOfTime, units);
  const double decimals = std::ceil(-std::log10(2 * resolution * unit.factor));
  if (!(decimals <= 9) || std::abs(time * unit.factor) >= 1e9) return unit.format(time, 6);
  return with_unit(fmt::format("{:.{}f}", time * unit.factor, static_cast<int>(std::max(0.0, decimals))), unit.name);
}

std::string format_epoch(double scale_factor, const Cosmos& cosmos, Units units) {
  const double redshift = std::round(100 / scale_factor - 100) / 100 + 0.0;
  std::string text = fmt::format("z = {:.{}f}", redshift, redshift < 10 ? 2 : 1);
  units.cosmic = {units.cosmic.hubble};
  if (!units.are_known()) return text;
  return fmt::format("{}   {:.2f} Gyr", text,
                     1e-3 * cosmos.age(scale_factor) / cosmos.hubble / units.physical().megayear);
}

}  // namespace virial::app
