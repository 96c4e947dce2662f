#include "sim/core/unit_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

namespace virial {
namespace {

struct KnownUnit {
  const char* name;
  std::string_view spellings;  // in lower case, without underscores
  double si;
  Dimension dimension;
  bool takes_multiples = false;  // in naming other sizes
};

// IAU 2012 and 2015 values, and the Julian year. Each dimension rises.
constexpr double kParsec = 3.0856775814913673e16;
constexpr double kYear = 365.25 * 86400;
constexpr Dimension kOfEnergy{2, -2, 1};
constexpr std::array<KnownUnit, 28> kKnown{{
    {"cm", " cm centimetre centimeter ", 0.01, kOfLength, true},
    {"m", " m metre meter ", 1, kOfLength, true},
    {"km", " km kilometre kilometer ", 1e3, kOfLength, true},
    {"Rearth", " rearth earthrad ", 6.3781e6, kOfLength},
    {"Rsun", " rsun rsol solrad ", 6.957e8, kOfLength},
    {"AU", " au astronomicalunit ", 1.495978707e11, kOfLength, true},
    {"ly", " ly lyr lightyear ", 299792458 * kYear, kOfLength},
    {"pc", " pc parsec ", kParsec, kOfLength, true},
    {"kpc", " kpc kiloparsec ", 1e3 * kParsec, kOfLength, true},
    {"Mpc", " mpc megaparsec ", 1e6 * kParsec, kOfLength, true},
    {"Gpc", " gpc ", 1e9 * kParsec, kOfLength},
    {"s", " s sec second ", 1, kOfTime, true},
    {"min", " min minute ", 60, kOfTime},
    {"hours", " hr hour ", 3600, kOfTime},
    {"days", " d day ", 86400, kOfTime, true},
    {"years", " y yr year ", kYear, kOfTime, true},
    {"kyr", " kyr ", 1e3 * kYear, kOfTime},
    {"Myr", " myr ", 1e6 * kYear, kOfTime, true},
    {"Gyr", " gyr ", 1e9 * kYear, kOfTime},
    {"g", " g gram ", 1e-3, kOfMass, true},
    {"kg", " kg kilogram ", 1, kOfMass, true},
    {"Mearth", " mearth earthmass ", 3.986004e14 / kGravityInSi, kOfMass},
    {"Mjup", " mjup mjupiter jupitermass ", 1.2668653e17 / kGravityInSi, kOfMass},
    {"Msun", " msun msol msolar mo modot solmass solarmass ", 1.3271244e20 / kGravityInSi, kOfMass, true},
    {"erg", " erg ", 1e-7, kOfEnergy},
    {"J", " j joule ", 1, kOfEnergy},
    {"kJ", " kj ", 1e3, kOfEnergy},
    {"MJ", " mj ", 1e6, kOfEnergy},
}};

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

/// Lower-case ASCII, with '^' for every power and a blank for every product.
std::string plain_notation(std::string_view text) {
  std::string plain(text);
  for (char& c : plain) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  constexpr std::array<std::pair<std::string_view, std::string_view>, 25> kReplacements{{
      {"**", "^"},        {"*", " "},        {"·", " "},          {"×", " "},          {"\u00a0", " "},
      {"\u2212", "-"},    {"⁻", "-"},        {"¹", "1"},          {"²", "2"},          {"³", "3"},
      {"☉", "sun"},       {"⊙", "sun"},      {"⊕", "earth"},      {"_per_", "/"},      {" per ", "/"},
      {"masses", "mass"}, {" mass", "mass"}, {"light ", "light"}, {"light-", "light"}, {"al unit", "alunit"},
      {"\\", ""},         {"$", ""},         {"{", ""},           {"}", ""},           {"_", ""},
  }};
  for (const auto& [from, to] : kReplacements) {
    for (std::size_t at = plain.find(from); at != std::string::npos; at = plain.find(from, at + to.size()))
      plain.replace(at, from.size(), to);
  }
  return plain == "km/h" ? "km/hr" : plain;
}

std::optional<Measure> known_symbol(std::string_view symbol) {
  const std::string word = fmt::format(" {} ", symbol);
  for (const KnownUnit& unit : kKnown) {
    if (unit.spellings.find(word) != std::string_view::npos) return Measure{unit.si, unit.dimension};
  }
  return std::nullopt;
}

/// Also h, speeds in one word ("kms", "auday"), and plurals.
std::optional<Measure> measure_of_symbol(std::string_view symbol) {
  if (symbol == "h") return Measure{.hubble = 1};
  if (const std::optional<Measure> known = known_symbol(symbol)) return known;
  for (std::size_t cut = 1; cut < symbol.size() && cut <= 3; ++cut) {
    const std::optional<Measure> way = known_symbol(symbol.substr(0, cut));
    const std::optional<Measure> span = known_symbol(symbol.substr(cut));
    if (way && span && way->dimension == kOfLength && span->dimension == kOfTime) return way->times(*span, -1);
  }
  return symbol.size() > 2 && symbol.ends_with('s') ? known_symbol(symbol.substr(0, symbol.size() - 1)) : std::nullopt;
}

template <class Number>
bool take_number(std::string_view& text, Number& number) {
  const auto [stop, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (status == std::errc()) text.remove_prefix(stop - text.data());
  return status == std::errc();
}

/// A symbol or a number, and its power.
std::optional<Measure> take_factor(std::string_view& text) {
  const std::size_t letters = std::ranges::find_if_not(text, is_letter) - text.begin();
  Measure number;
  if (letters == 0 && !take_number(text, number.si)) return std::nullopt;
  const std::optional<Measure> base = letters > 0 ? measure_of_symbol(text.substr(0, letters)) : number;
  text.remove_prefix(letters);
  text.remove_prefix(text.starts_with("^(") ? 2 : text.starts_with('^') ? 1 : 0);
  int power = 1;
  take_number(text, power);
  return base && power >= -99 && power <= 99 ? std::optional(Measure().times(*base, power)) : std::nullopt;
}

}  // namespace

Measure Measure::times(const Measure& other, int power) const {
  const double factor = std::pow(other.si, std::abs(power));
  return {power < 0 ? si / factor : si * factor,
          {dimension.length + power * other.dimension.length, dimension.time + power * other.dimension.time,
           dimension.mass + power * other.dimension.mass},
          hubble + power * other.hubble};
}

std::optional<Measure> parse_unit(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  if (text.size() > kLongest) return std::nullopt;
  const std::string plain = plain_notation(text);
  Measure whole;
  int bracket_sign = 1;  // of the factors in "/(kg s)"
  int sign = 1;
  for (std::string_view rest = plain; !rest.empty();) {
    const char mark = rest.front();
    if (std::string_view(" ./()[]").find(mark) == std::string_view::npos) {
      const std::optional<Measure> factor = take_factor(rest);
      if (!factor) return std::nullopt;
      whole = whole.times(*factor, std::exchange(sign, 1) * bracket_sign);
      continue;
    }
    if (mark == '/') sign = -1;
    if (mark == '(' || mark == ')') bracket_sign = std::exchange(sign, 1);
    rest.remove_prefix(1);
  }
  return std::isnormal(whole.si) && whole.si > 0 && sign > 0 ? std::optional(whole) : std::nullopt;
}

std::optional<Measure> parse_unit(std::string_view text, Dimension wanted) {
  const std::optional<Measure> measure = parse_unit(text);
  return measure && measure->dimension == wanted ? measure : std::nullopt;
}

std::string name_unit(const Measure& measure) {
  constexpr double kTolerance = 1e-3;
  const std::string hubble = measure.hubble == 0    ? ""
                             : measure.hubble == -1 ? "/h"
                                                    : fmt::format(" h^{}", measure.hubble);
  std::string multiple;
  for (const KnownUnit& unit : kKnown) {
    if (unit.dimension != measure.dimension) continue;
    const double ratio = measure.si / unit.si;
    if (std::abs(ratio - 1) < kTolerance) return unit.name + hubble;
    if (!unit.takes_multiples || (ratio < 1 && !multiple.empty())) continue;
    const double decades = std::round(std::log10(ratio));
    multiple = std::abs(ratio / std::pow(10.0, decades) - 1) < kTolerance
                   ? fmt::format("1e{:.0f} {}", decades, unit.name)
                   : fmt::format("{:.7g} {}", ratio, unit.name);
  }
  return multiple + hubble;
}

std::string describe_units(Dimension dimension) {
  if (dimension == kOfSpeed) return "speed, such as km/s or AU/day";
  if (dimension != kOfLength && dimension != kOfTime && dimension != kOfMass) return "that kind";
  std::string text = dimension == kOfLength ? "length:" : dimension == kOfTime ? "time:" : "mass:";
  for (const KnownUnit& unit : kKnown) {
    if (unit.dimension == dimension) text += fmt::format("{} {}", text.ends_with(':') ? "" : ",", unit.name);
  }
  return text;
}

}  // namespace virial
