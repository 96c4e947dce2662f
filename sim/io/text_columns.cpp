#include "sim/io/text_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace virial {
namespace {

/// Spellings as simplify() leaves them, in the order of Column.
constexpr std::array<std::string_view, 10> kAliases{
    " mass m masses gm massa masse particlemass ",
    " x posx xpos positionx xposition rx x0 ",
    " y posy ypos positiony yposition ry y0 ",
    " z posz zpos positionz zposition rz z0 ",
    " vx velx xvel velocityx xvelocity xdot u vx0 ",
    " vy vely yvel velocityy yvelocity ydot v vy0 ",
    " vz velz zvel velocityz zvelocity zdot w vz0 ",
    " id ids particleid particleids pid bodyid iord ",
    " type parttype ptype particletype ",
    " name body label object planet ",
};
constexpr std::array<std::string_view, kBodyTypes> kTypeAliases{
    " gas ", " halo dark dm darkmatter ", " disc disk ", " bulge ", " star stars ", " blackhole bh "};
constexpr std::string_view kUnits = " m km au pc kpc mpc kg g msun msol ms kms aud auday auyr ";

/// Lower-case letters and digits, up to a unit in brackets or after a slash: "Pos_X [kpc]" is "posx".
std::string simplify(std::string_view text) {
  std::string simple;
  for (const unsigned char c : text.substr(0, text.find_first_of("([/"))) {
    if (std::isalnum(c) != 0) simple += static_cast<char>(std::tolower(c));
  }
  return simple;
}

bool lists(std::string_view words, std::string_view text) {
  return words.find(' ' + simplify(text) + ' ') != std::string_view::npos;
}

Column column_named(std::string_view field) {
  const auto* found = std::ranges::find_if(kAliases, [&](std::string_view words) { return lists(words, field); });
  if (found != kAliases.end()) return static_cast<Column>(found - kAliases.begin());
  const std::size_t gap = field.find_first_of("_ ");
  const bool has_unit = gap != std::string_view::npos && lists(kUnits, field.substr(gap + 1));
  return has_unit ? column_named(field.substr(0, gap)) : Column::other;
}

}  // namespace

const char* name_of(Column column) {
  constexpr std::array kNames{"mass", "x", "y", "z", "vx", "vy", "vz", "id", "type", "name", "other"};
  return kNames.at(static_cast<std::size_t>(column));
}

std::optional<Columns> parse_header(const Fields& fields) {
  Columns columns;
  for (const std::string_view field : fields) {
    // Blanks part a unit from its column's name, as in "x [kpc] y [kpc]".
    if (!field.starts_with('[') && !field.starts_with('(')) columns.push_back(column_named(field));
  }
  if (std::ranges::count(columns, Column::x) == 0 || std::ranges::count(columns, Column::y) == 0) return std::nullopt;
  return columns;
}

std::string header_fault(const Columns& columns) {
  const auto count = [&](Column column) { return std::ranges::count(columns, column); };
  for (const Column column : columns) {
    if (column < Column::name && count(column) > 1) return fmt::format("two columns hold {}", name_of(column));
  }
  const bool moving = count(Column::vx) + count(Column::vy) + count(Column::vz) > 0;
  Columns needed{Column::mass};
  if (moving) needed.insert(needed.end(), {Column::vx, Column::vy});
  if (moving && count(Column::z) + count(Column::vz) > 0) needed.insert(needed.end(), {Column::z, Column::vz});
  for (const Column column : needed) {
    if (count(column) == 0) return fmt::format("the header has no {} column", name_of(column));
  }
  return {};
}

bool is_totals_label(std::string_view field) {
  return !field.empty() && std::isalpha(static_cast<unsigned char>(field[0])) != 0 &&
         lists(" total totals sum grandtotal ", field);
}

BodyType parse_type(std::string_view field) {
  if (const std::optional<Number> number = parse_number(field)) {
    return number->value >= 0 && number->value < kBodyTypes ? static_cast<BodyType>(static_cast<int>(number->value))
                                                            : BodyType::star;
  }
  const auto* found = std::ranges::find_if(kTypeAliases, [&](std::string_view words) { return lists(words, field); });
  return found != kTypeAliases.end() ? static_cast<BodyType>(found - kTypeAliases.begin()) : BodyType::star;
}

}  // namespace virial
