// The Minor Planet Center's MPCORB.DAT and CometEls.txt, whose columns are fixed.

#include "sim/core/calendar.hpp"
#include "sim/io/catalogues/orbiters.hpp"
#include "sim/io/catalogues/readers.hpp"

namespace virial::catalogues {
namespace {

/// Columns count from 1, as in the formats' descriptions.
std::string_view columns(std::string_view line, std::size_t first, std::size_t last) {
  return trim(line.substr(std::min(first - 1, line.size()), last + 1 - first));
}

/// NaN unless it is a number between blanks.
double number_in(std::string_view line, std::size_t first, std::size_t last) {
  if (line.size() < last || line[first - 2] != ' ' || (line.size() > last && line[last] != ' ')) return NAN;
  return parse_number(columns(line, first, last)).value_or(Number{NAN}).value;
}

/// As K205V, the last day of May 2020.
std::optional<double> packed_date(std::string_view text) {
  const auto digit = [&](std::size_t at) {
    return static_cast<int>(std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUV")
                                .find(static_cast<char>(std::toupper(static_cast<unsigned char>(text[at])))));
  };
  if (text.size() != 5 || digit(0) < 10 || digit(1) < 0 || digit(2) < 0) return std::nullopt;
  return julian_date(100 * digit(0) + 10 * digit(1) + digit(2), digit(3), digit(4));
}

std::optional<double> date_of(double year, double month, double day) {
  if (!(std::abs(year) < 1e4 && month >= 1 && month <= 12)) return std::nullopt;
  return julian_date(static_cast<int>(year), static_cast<int>(month), day);
}

bool is_whole(const Elements& orbit) {
  return is_finite(orbit.pericentre.value_or(orbit.semi_major_axis) + orbit.eccentricity + orbit.inclination +
                   orbit.node + orbit.periapsis + orbit.mean_anomaly);
}

std::optional<Orbiter> asteroid_in(std::string_view line) {
  const std::optional<double> epoch = packed_date(columns(line, 21, 25));
  if (!epoch) return std::nullopt;
  const Elements orbit{number_in(line, 93, 103), number_in(line, 71, 79), number_in(line, 60, 68),
                       number_in(line, 49, 57),  number_in(line, 38, 46), number_in(line, 27, 35)};
  if (!is_whole(orbit)) return std::nullopt;
  const std::string_view name = columns(line, 167, 194);
  return Orbiter{std::string(name.empty() ? columns(line, 1, 7) : name), orbit, epoch};
}

/// One without an epoch has an orbit that was fitted without the planets.
std::optional<Orbiter> comet_in(std::string_view line) {
  if (line.size() < 79 || std::isalpha(static_cast<unsigned char>(line[4])) == 0) return std::nullopt;
  const std::optional<double> perihelion =
      date_of(number_in(line, 15, 18), number_in(line, 20, 21), number_in(line, 23, 29));
  const Elements orbit{.eccentricity = number_in(line, 42, 49),
                       .inclination = number_in(line, 72, 79),
                       .node = number_in(line, 62, 69),
                       .periapsis = number_in(line, 52, 59),
                       .pericentre = number_in(line, 31, 39),
                       .pericentre_time = perihelion};
  if (!perihelion || !is_whole(orbit)) return std::nullopt;
  const double digits = number_in(line, 82, 89);
  const std::optional<double> epoch =
      date_of(std::floor(digits / 1e4), std::fmod(std::floor(digits / 100), 100), std::fmod(digits, 100));
  const std::string_view name = columns(line, 103, 158);
  return Orbiter{.name = std::string(name.empty() ? columns(line, 1, 12) : name),
                 .orbit = orbit,
                 .epoch = epoch ? epoch : perihelion,
                 .kind = BodyKind::comet,
                 .is_epoch_stated = epoch.has_value()};
}

std::optional<Orbiter> row_in(std::string_view line) {
  std::optional<Orbiter> row = asteroid_in(line);
  return row ? std::move(row) : comet_in(line);
}

}  // namespace

bool is_mpc_row(std::string_view line) { return row_in(line).has_value(); }

BodyFile read_mpc(Lines& lines, const Selection& selection) {
  Orbiters rows(lines.name(), "Minor Planet Center orbits");
  while (const std::optional<std::string_view> line = lines.next()) {
    try {
      if (std::optional<Orbiter> row = row_in(*line)) {
        rows.add(std::move(*row));
      } else if (rows.size() > 0) {  // prose comes first
        throw BadRow{"the values are not in the format's columns"};
      }
    } catch (const BadRow& bad) {
      rows.tally.skip(bad.reason, fmt::format("line {}", lines.number()));
    }
  }
  return std::move(rows).among_planets(selection);
}

}  // namespace virial::catalogues
