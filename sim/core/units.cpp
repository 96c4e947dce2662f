#include "sim/core/units.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <tuple>

#include "common/errors.hpp"
#include "sim/core/calendar.hpp"

namespace virial {
namespace {

/// By the names alone.
std::optional<Measure> nominal(const Units& units, Dimension dimension) {
  Measure whole;
  for (const auto& [name, base, power] :
       {std::tuple(&units.length, kOfLength, dimension.length), std::tuple(&units.time, kOfTime, dimension.time),
        std::tuple(&units.mass, kOfMass, dimension.mass)}) {
    if (power == 0) continue;
    const std::optional<Measure> measure = parse_unit(*name, base);
    if (!measure) return std::nullopt;
    whole = whole.times(*measure, power);
  }
  return whole;
}

std::optional<double> without_hubble(const std::optional<Measure>& measure, double hubble) {
  if (!measure || (measure->hubble != 0 && hubble == 0)) return std::nullopt;
  return measure->si * std::pow(hubble, measure->hubble);
}

double expansion_in(Dimension dimension, const CosmicFactors& cosmic) {
  return std::pow(cosmic.length, dimension.length) * std::pow(cosmic.length / cosmic.speed, dimension.time);
}

}  // namespace

Units Units::of(const Measure& length, const Measure& speed, const std::optional<Measure>& mass) {
  Units units{name_unit(length), name_unit(length.times(speed, -1)), mass ? name_unit(*mass) : ""};
  if (std::isdigit(units.time.front()) == 0) return units;
  for (const auto& [way, si] : {std::pair("km", 1e3), std::pair("m", 1.0), std::pair("cm", 0.01)}) {
    if (std::abs(speed.si / si - 1) < 1e-5) units.time = fmt::format("{} s/{}", units.length, way);
  }
  return units;
}

std::optional<double> Units::size_of(Dimension dimension) const {
  const std::optional<double> size = without_hubble(nominal(*this, dimension), cosmic.hubble);
  return size ? std::optional(*size * expansion_in(dimension, cosmic)) : std::nullopt;
}

std::optional<double> Units::km_per_second() const {
  const std::optional<double> speed = size_of(kOfSpeed);
  return speed ? std::optional(1e-3 * *speed) : std::nullopt;
}

// In the order of operations that stored runs were made with.
std::optional<double> Units::gravity() const {
  const std::optional<Measure> metres = nominal(*this, kOfLength);
  const std::optional<Measure> seconds = nominal(*this, kOfTime);
  const std::optional<Measure> kilograms = nominal(*this, kOfMass);
  if (!metres || !seconds || !kilograms || kilograms->hubble + 2 * seconds->hubble != 3 * metres->hubble)
    return std::nullopt;
  const double speed = 1e-3 * metres->si / seconds->si;
  const double constant = kGravityInSi * kilograms->si / (metres->si * 1e6 * speed * speed);
  return std::isnormal(constant) ? std::optional(constant) : std::nullopt;
}

PhysicalUnits Units::physical() const {
  constexpr double kProton = 1.67262192e-27;
  constexpr double kAtomsInSi = 1.4 * kProton * 1e6;  // with their share of helium
  constexpr double kMegayear = 3.15576e13;
  const std::optional<double> speed = size_of(kOfSpeed);
  const double kelvin = speed ? 1.380649e-23 / kProton * std::pow(cosmic.speed / *speed, 2) : 0;
  const double light_speed = speed ? 299'792'458 / *speed : 0;
  if (!are_known()) return {.kelvin = kelvin, .light_speed = light_speed};
  return {kelvin,
          kAtomsInSi / size_of({-3, 0, 1}).value_or(1),
          kMegayear / size_of(kOfTime).value_or(1),
          convert({1, "Msun"}, kOfMass),
          light_speed,
          1 / size_of({-3, 0, 1}).value_or(1)};
}

std::optional<double> Units::date_at(double at) const {
  const std::optional<double> seconds = size_of(kOfTime);
  return epoch && seconds ? std::optional(*epoch + at * (*seconds / kDaySeconds)) : std::nullopt;
}

double Units::time_at(double date) const {
  if (!epoch) throw UsageError("this source has no date; give a time, or a date in its scene");
  return convert({date - *epoch, "days"}, kOfTime);
}

double Units::convert(const Amount& amount, Dimension dimension) const {
  const std::optional<Measure> given = parse_unit(amount.unit, dimension);
  if (!given) throw UsageError(fmt::format("'{:.60}' is not a unit of {}", amount.unit, describe_units(dimension)));
  const std::optional<Measure> own = nominal(*this, dimension);
  if (!own) {
    throw UsageError(fmt::format(
        "there are no known units to convert '{}' to; give a plain number, or name them in a scene's [units]",
        amount.unit));
  }
  const std::optional<double> ratio = without_hubble(given->times(*own, -1), cosmic.hubble);
  if (!ratio) throw UsageError(fmt::format("converting '{}' needs h, which the source does not give", amount.unit));
  const bool comoving = given->hubble != 0;
  const double number = amount.number * *ratio / (comoving ? 1 : expansion_in(dimension, cosmic));
  if (!std::isfinite(number)) throw UsageError(fmt::format("{:g} {} is too large", amount.number, amount.unit));
  return number;
}

std::string list_units(const Units& units) {
  return fmt::format("{}, {} and {}", units.mass, units.length, units.time);
}

}  // namespace virial
