#include "sim/io/catalogues/table.hpp"

#include <fmt/ranges.h>

#include <sstream>

#include "sim/core/axes.hpp"

namespace virial::catalogues {
namespace {

std::string letters_of(std::string_view text) {
  std::string letters;
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0 || c > 127) letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

/// In degrees, or in degrees in a year.
std::optional<double> angle_named(std::string_view unit) {
  static const std::map<std::string_view, double> kAngles{
      {"deg", 1},           {"degree", 1},           {"degrees", 1},           {"°", 1},
      {"rad", 1 / kDegree}, {"radian", 1 / kDegree}, {"radians", 1 / kDegree}, {"arcsec", 1 / 3600.0},
      {"mas", 1 / 3.6e6},   {"uas", 1 / 3.6e9}};
  const std::string all = letters_of(unit);
  std::string_view letters = all;
  for (const std::string_view year : {"yr1", "peryr", "peryear", "yr", "year"}) {
    if (letters.ends_with(year)) letters.remove_suffix(year.size());
  }
  const auto found = kAngles.find(letters);
  return found != kAngles.end() ? std::optional(found->second) : std::nullopt;
}

/// As in "a_au" or "Period days".
std::pair<std::string, std::string> name_and_unit(const Heading& heading) {
  const std::size_t gap = heading.name.find_last_of("_ /");
  if (!heading.unit.empty() || gap == std::string::npos) return {heading.name, heading.unit};
  std::string unit = heading.name.substr(gap + 1);
  if (unit.size() < 2 || !(angle_named(unit) || parse_unit(unit))) return {heading.name, ""};
  return {heading.name.substr(0, gap), unit};
}

}  // namespace

std::optional<double> unit_factor(std::string_view given, std::string_view wanted) {
  if (const std::optional<double> angle = angle_named(wanted)) {
    const std::optional<double> own = angle_named(given);
    return own ? std::optional(*own / *angle) : std::nullopt;
  }
  const std::optional<Measure> to = parse_unit(wanted);
  const std::optional<Measure> from = to ? parse_unit(given, to->dimension) : std::nullopt;
  return to && from ? std::optional(from->si / to->si) : std::nullopt;
}

std::optional<std::size_t> find_heading(const Header& header, std::string_view names) {
  std::vector<std::string> own;
  for (const Heading& heading : header) own.push_back(letters_of(name_and_unit(heading).first));
  std::istringstream words{std::string(names)};
  for (std::string word; words >> word;) {
    if (const auto found = std::ranges::find(own, word); found != own.end()) return found - own.begin();
  }
  return std::nullopt;
}

Column Table::column_at(std::optional<std::size_t> index, const char* unit) const {
  if (!index) return {};
  const auto [title, given] = name_and_unit(header[*index]);
  if (given.empty() || *unit == 0) return {index};
  const std::optional<double> factor = unit_factor(given, unit);
  if (!factor) fail(fmt::format("'{:.40}' in column {:.40} is not a known unit like {}", given, title, unit));
  return {index, *factor};
}

std::optional<double> Table::number(const Column& column) const {
  if (!column.index) return std::nullopt;
  const std::optional<double> value = number_at(*column.index);
  if (!value) throw BadRow{fmt::format("{:.40} is not a number", header[*column.index].name)};
  return is_finite(*value) ? std::optional(column.factor * *value) : std::nullopt;
}

void Table::fail(std::string_view message) const { throw Error(fmt::format("{}: {}", name(), message)); }

void Tally::skip(const std::string& reason, const std::string& place) {
  ++skipped_.try_emplace(reason, 0, place).first->second.first;
}

std::vector<std::string> Tally::notes(const std::string& name, std::size_t kept) const {
  std::vector<std::string> notes;
  for (const auto& [reason, rows] : skipped_) {
    const auto& [count, first] = rows;
    notes.push_back(fmt::format("{} left out, as {} ({}{})", count > 1 ? fmt::format("{} rows are", count) : "1 row is",
                                reason, count > 1 ? "the first is " : "", first));
  }
  if (kept == 0)
    throw Error(fmt::format("{}: no bodies found{}{}", name, notes.empty() ? "" : "; ", fmt::join(notes, "; ")));
  for (const auto& [what, count] : assumed_) notes.push_back(fmt::format("{} of {} {}", count, kept, what));
  return notes;
}

}  // namespace virial::catalogues
