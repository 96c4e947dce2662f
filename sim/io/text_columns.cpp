#include "sim/io/text_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <tuple>

namespace virial {
namespace {

struct Names {
  std::string_view sure;
  std::string_view loose;
};

/// As simplify() leaves them, in the order of Role.
constexpr std::array<Names, 15> kAliases{{
    {" mass m masses massa masse particlemass ", " gm "},
    {" x posx xpos positionx xposition ", " rx x0 "},
    {" y posy ypos positiony yposition ", " ry y0 "},
    {" z posz zpos positionz zposition ", " rz z0 "},
    {" vx velx xvel velocityx xvelocity xdot ", " u vx0 "},
    {" vy vely yvel velocityy yvelocity ydot ", " v vy0 "},
    {" vz velz zvel velocityz zvelocity zdot ", " w vz0 "},
    {" softening softenings soft softeninglength ", " eps epsilon "},
    {" radius radii particleradius bodyradius ", ""},
    {" internalenergy internalenergies ", ""},
    {" birthtime ", ""},
    {" time t times ",
     " step timestep snapshot snap frame iteration date datetime epoch jd jdtdb jdtt jdut jdutc jdct mjd bjd "
     "juliandate "
     "julianday datetimejd datetimestr calendardate calendardatetdb epochjd epochmjd "},
    {" id ids particleid particleids pid bodyid iord ", ""},
    {" type parttype ptype particletype ", ""},
    {" name body label object planet targetname ", ""},
}};
constexpr std::array<std::string_view, kBodyTypes> kTypeAliases{
    " gas sph gasparticle fluid ",
    " halo dark dm cdm darkmatter ",
    " disc disk ",
    " bulge ",
    " star stars stellar sun planet dwarfplanet moon asteroid comet ",
    " blackhole blackholes bh smbh bndry boundary "};
// Words that show a table to be in other coordinates than Cartesian ones.
constexpr std::string_view kOfElements =
    " a e i q inc incl ecc eccentricity inclination semimajoraxis sma omega om node peri argp ma meananomaly ";
constexpr std::string_view kOfSky =
    " ra dec de raj2000 dej2000 raicrs deicrs radeg decdeg l b glon glat lon lat parallax plx pmra pmdec pmde rv "
    "radialvelocity sourceid dist distance r theta phi ";

/// Its letters and digits, in lower case and between blanks: "Pos_X" is " posx ".
std::string simplify(std::string_view text) {
  std::string simple = " ";
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0) simple += static_cast<char>(std::tolower(c));
  }
  return simple + ' ';
}

bool lists(std::string_view words, std::string_view text) {
  return words.find(simplify(text)) != std::string_view::npos;
}

std::string_view without_brackets(std::string_view text) {
  const bool bracketed = text.size() > 2 && (text.front() == '[' || text.front() == '(');
  return bracketed ? text.substr(1, text.size() - 2) : text;
}

Heading heading_named(std::string_view name, std::string_view unit) {
  const bool says_none = simplify(unit).find_first_not_of(" 0123456789") == std::string::npos ||
                         lists(" none nbody code codeunits nbodyunits dimensionless ", unit);
  Heading heading{.name = std::string(trim(name)), .unit = says_none ? "" : std::string(trim(unit))};
  const std::string simple = simplify(name);
  for (std::size_t role = 0; role < kAliases.size(); ++role) {
    const bool loose = kAliases.at(role).loose.find(simple) != std::string_view::npos;
    if (!loose && kAliases.at(role).sure.find(simple) == std::string_view::npos) continue;
    heading.role = static_cast<Role>(role);
    heading.is_loose = loose;
  }
  return heading;
}

bool has_fitting_unit(const Heading& heading) {
  return heading.role <= Role::time && parse_unit(heading.unit, heading.dimension());
}

/// As in "x", "1:x", "x [kpc]", "x/kpc", "x_kpc" or "x in kpc".
Heading parse_heading(std::string_view field) {
  const std::size_t digits = field.find_first_not_of("0123456789");
  if (digits > 0 && digits < field.size() && field[digits] == ':') field.remove_prefix(digits + 1);
  if (const std::size_t open = field.find_first_of("([/"); open != std::string_view::npos) {
    std::string_view unit = field.substr(open + 1);
    if (field[open] != '/' && (unit.ends_with(')') || unit.ends_with(']'))) unit.remove_suffix(1);
    if (unit.find('=') != std::string_view::npos) return {.name = std::string(field)};  // as in "mass(t=0)"
    Heading heading = heading_named(field.substr(0, open), unit);
    if (heading.role != Role::other || field[open] != '/') return heading;
  }
  Heading whole = heading_named(field, "");
  constexpr std::size_t kLongestName = 20;
  for (std::size_t gap = 1; whole.role == Role::other && gap < std::min(field.size(), kLongestName); ++gap) {
    if (field[gap] != '_' && field[gap] != ' ') continue;
    const std::string_view unit = field.substr(gap + 1);
    const bool has_in = unit.starts_with("in ") || unit.starts_with("in_");
    if (Heading parted = heading_named(field.substr(0, gap), unit.substr(has_in ? 3 : 0)); has_fitting_unit(parted))
      return parted;
  }
  return whole;
}

/// Rejoins the words of a unit that blanks have parted, as in "km * s**-1", "km s-1" or "1e10 Msun".
std::vector<std::string> join_units(const Fields& words) {
  std::vector<std::string> units;
  for (const std::string_view word : words) {
    const std::optional<Measure> alone = parse_unit(word);
    const bool goes_on =
        word == "*" || word == "/" || (alone && (alone->dimension.time < 0 && alone->dimension.length == 0));
    if (!units.empty() && (goes_on || units.back().ends_with('*') || units.back().ends_with('/') ||
                           (units.back() != "1" && parse_number(units.back())))) {
      units.back() += fmt::format(" {}", word);
    } else {
      units.emplace_back(word);
    }
  }
  return units;
}

bool is_capital(const Heading& heading) { return std::isupper(static_cast<unsigned char>(heading.name[0])) != 0; }

/// Returns whether what looked like a mass is a mean anomaly.
bool set_aside_anomalies(Header& header) {
  const bool has_elements =
      std::ranges::count_if(header, [](const Heading& heading) { return lists(kOfElements, heading.name); }) >= 2;
  bool has_anomaly = false;
  for (Heading& heading : header) {
    const bool is_angle = lists(" deg degree degrees rad radians ", heading.unit);
    if (heading.role != Role::mass ||
        !(is_angle || (has_elements && heading.name == "M" && !has_fitting_unit(heading))))
      continue;
    heading.role = Role::other;
    has_anomaly = true;
  }
  return has_anomaly;
}

}  // namespace

const char* name_of(Role role) {
  constexpr std::array kNames{
      "mass",       "x",    "y",  "z",    "vx",   "vy",   "vz", "softening", "radius", "internal_energy",
      "birth_time", "time", "id", "type", "name", "other"};
  return kNames.at(static_cast<std::size_t>(role));
}

bool Heading::is_gm() const { return role == Role::mass && is_loose; }

Dimension Heading::dimension() const {
  if (role == Role::mass) return is_gm() ? Dimension{3, -2, 0} : kOfMass;
  if (role == Role::energy) return kOfSquaredSpeed;
  return role <= Role::z || role == Role::softening || role == Role::radius ? kOfLength
         : role <= Role::vz                                                 ? kOfSpeed
                                                                            : kOfTime;
}

Header parse_header(const Fields& fields, bool blanks) {
  std::vector<std::string> texts;
  std::ptrdiff_t open = 0;  // brackets
  for (const std::string_view field : fields) {
    const bool opens = blanks && (field.starts_with('[') || field.starts_with('('));
    const bool goes_on = !texts.empty() && (opens || (blanks && open > 0));
    if (goes_on) texts.back() += fmt::format(" {}", field);
    if (!goes_on && !opens) texts.emplace_back(field);
    for (const char c : field) open += c == '[' || c == '(' ? 1 : c == ']' || c == ')' ? -1 : 0;
  }
  Header header;
  std::ranges::transform(texts, std::back_inserter(header), parse_heading);
  return header;
}

const Heading* find_role(const Header& header, Role role) {
  const auto found = std::ranges::find(header, role, &Heading::role);
  return found != header.end() ? &*found : nullptr;
}

bool take_units(Header& header, const Fields& fields, bool doubtful) {
  const auto physical = [](const Heading& heading) { return heading.role <= Role::time; };
  Header best = header;
  const std::vector<std::string> as_split(fields.begin(), fields.end());
  for (const std::vector<std::string>& units : {as_split, join_units(fields)}) {
    // Blanks cannot leave a gap for a column that has no unit.
    for (const bool skips : {false, true}) {
      Header tried = header;
      auto unit = units.begin();
      for (Heading& heading : tried) {
        if (unit == units.end() || (skips && !physical(heading))) continue;
        const std::string_view text = *unit++;
        if (heading.unit.empty()) heading.unit = heading_named("", without_brackets(text)).unit;
      }
      const auto gain = std::ranges::count_if(tried, has_fitting_unit) - std::ranges::count_if(best, has_fitting_unit);
      const bool only_reading = !doubtful && !skips && units == as_split;
      if (unit == units.end() && (gain > 0 || only_reading)) best = tried;
    }
  }
  const auto gain = std::ranges::count_if(best, has_fitting_unit) - std::ranges::count_if(header, has_fitting_unit);
  if (gain < 2 && doubtful) return false;
  header = best;
  return true;
}

const char* other_coordinates(const Header& header) {
  const auto count = [&](std::string_view words) {
    return std::ranges::count_if(header, [&](const Heading& heading) { return lists(words, heading.name); });
  };
  return count(kOfSky) >= 2 ? "places on the sky" : count(kOfElements) >= 2 ? "orbital elements" : nullptr;
}

std::string settle_roles(Header& header) {
  const bool has_anomaly = set_aside_anomalies(header);
  const Heading* first_axis = find_role(header, Role::x);
  const bool capitals = first_axis != nullptr && is_capital(*first_axis);
  const auto sureness = [&](const Heading& heading) {
    return std::tuple(!heading.is_loose, has_fitting_unit(heading),
                      heading.role > Role::mass && is_capital(heading) == capitals);
  };
  std::array<Heading*, kAliases.size()> holders{};
  for (Heading& heading : header) {
    if (heading.name == "T" && !capitals) heading.role = Role::other;  // a temperature
    if (heading.role == Role::other) continue;
    Heading*& holder = holders.at(static_cast<std::size_t>(heading.role));
    if (holder == nullptr || sureness(heading) > sureness(*holder)) holder = &heading;
  }
  for (Heading& heading : header) {
    const Heading* holder = heading.role == Role::other ? &heading : holders.at(static_cast<std::size_t>(heading.role));
    if (holder == &heading) continue;
    if (sureness(heading) == sureness(*holder) &&
        (heading.role <= Role::vz || heading.role == Role::id || heading.role == Role::type))
      return fmt::format("two columns hold {}: '{}' and '{}'", name_of(heading.role), holder->name, heading.name);
    heading.role = Role::other;
  }

  const auto has = [&](Role role) { return find_role(header, role) != nullptr; };
  const bool moving = has(Role::vx) || has(Role::vy) || has(Role::vz);
  std::vector needed{Role::mass};
  if (moving) needed.insert(needed.end(), {Role::vx, Role::vy});
  if (moving && (has(Role::z) || has(Role::vz))) needed.insert(needed.end(), {Role::z, Role::vz});
  const auto missing = std::ranges::find_if_not(needed, has);
  if (missing == needed.end()) return "";
  return fmt::format("the header has no {} column{}", name_of(*missing),
                     has_anomaly && *missing == Role::mass ? "; its M is the mean anomaly" : "");
}

bool is_totals_label(std::string_view field) {
  return !field.empty() && std::isalpha(static_cast<unsigned char>(field[0])) != 0 &&
         lists(" total totals sum grandtotal ", field.substr(0, field.find_first_of("([/")));
}

std::optional<BodyType> parse_type(std::string_view field) {
  if (field.empty()) return BodyType::star;
  const std::size_t digit = field.find_first_of("0123456789");
  if (digit != std::string_view::npos && lists(" parttype type ", field.substr(0, digit))) field.remove_prefix(digit);
  if (const std::optional<Number> number = parse_number(field)) {
    const double value = number->value;
    return value >= 0 && value < kBodyTypes && std::trunc(value) == value
               ? std::optional(static_cast<BodyType>(static_cast<int>(value)))
               : std::nullopt;
  }
  const auto* found = std::ranges::find_if(kTypeAliases, [&](std::string_view words) { return lists(words, field); });
  return found != kTypeAliases.end() ? std::optional(static_cast<BodyType>(found - kTypeAliases.begin()))
                                     : std::nullopt;
}

}  // namespace virial
