// The NASA Exoplanet Archive's tables, with the names of their columns before and since 2020.

#include <numbers>

#include "sim/core/axes.hpp"
#include "sim/core/spelling.hpp"
#include "sim/io/catalogues/orbiters.hpp"
#include "sim/io/catalogues/readers.hpp"

namespace virial::catalogues {
namespace {

constexpr double kEarthMass = 3.0034893e-6;
constexpr double kEarthRadius = 6378.1 * kKilometre;

enum Quantity : std::uint8_t {
  period,
  axis,
  eccentricity,
  inclination,
  periastron,
  transit,
  passage,
  mass,
  radius,
  star_mass,
  star_radius,
  quantities
};

struct Source {
  Quantity quantity;
  const char* column;
  double unit = 1;
};

// The earlier ones count first.
constexpr std::array<Source, 18> kSources{{{period, "plorbper"},
                                           {axis, "plorbsmax"},
                                           {eccentricity, "plorbeccen"},
                                           {inclination, "plorbincl"},
                                           {periastron, "plorblper"},
                                           {transit, "pltranmid"},
                                           {passage, "plorbtper"},
                                           {mass, "plbmasse", kEarthMass},
                                           {mass, "plbmassj", 317.828 * kEarthMass},
                                           {mass, "plmasse", kEarthMass},
                                           {mass, "plmassj", 317.828 * kEarthMass},
                                           {mass, "plmsinie", kEarthMass},
                                           {mass, "plmsinij", 317.828 * kEarthMass},
                                           {radius, "plrade", kEarthRadius},
                                           {radius, "plradj", 71492 * kKilometre},
                                           {radius, "plrads", 695700 * kKilometre},
                                           {star_mass, "stmass"},
                                           {star_radius, "strad", 695700 * kKilometre}}};

struct Planet {
  std::string name;
  std::array<std::optional<double>, quantities> values;
};

using System = std::vector<Planet>;

/// Chen and Kipping's (2017) relation. A giant's radius says nothing of its mass, so it gets Jupiter's.
double mass_by_radius(double earth_radii) {
  return kEarthMass * (earth_radii < 1.23 ? 0.9718 * std::pow(earth_radii, 3.58)
                       : earth_radii < 11 ? 1.436 * std::pow(earth_radii, 1.7)
                                          : 317.828);
}

/// A planet has a row for each paper. The archive's default one counts first, and the others fill its gaps.
std::map<std::string, System> read_systems(Table& table, Tally& tally) {
  const Column host = table.column("hostname plhostname");
  const Column name = table.column("plname");
  const Column letter = table.column("plletter");
  const Column is_default = table.column("defaultflag pldefault");
  std::vector<std::pair<Column, Column>> columns;  // each with the flag that makes it a mere limit
  columns.reserve(kSources.size());
  for (const Source& source : kSources)
    columns.emplace_back(table.column(source.column), table.column(fmt::format("{}lim", source.column)));
  std::map<std::string, System> systems;
  tally.read_rows(table, [&] {
    Planet row{table.text(name)};
    if (row.name.empty() && !table.text(letter).empty()) row.name = table.text(host) + ' ' + table.text(letter);
    for (std::size_t i = 0; i < kSources.size(); ++i) {
      const auto& [quantity, title, unit] = kSources.at(i);
      const std::optional<double> value = table.number(columns[i].first);
      const bool is_known =
          value && (*value > 0 || quantity == periastron || (quantity == eccentricity && *value == 0));
      if (is_known && !row.values.at(quantity) && table.number(columns[i].second).value_or(0) == 0)
        row.values.at(quantity) = unit * *value;
    }
    if (table.text(host).empty()) throw BadRow{"there is no host star"};
    const bool counts_first = table.number(is_default) == 1;
    System& system = systems[shorten_name(table.text(host))];
    const auto same = !row.name.empty() ? std::ranges::find(system, row.name, &Planet::name) : system.end();
    if (same == system.end()) return system.push_back(row);
    for (std::size_t i = 0; i < quantities; ++i) {
      if (row.values.at(i) && (counts_first || !same->values.at(i))) same->values.at(i) = row.values.at(i);
    }
  });
  return systems;
}

std::string choose_host(const std::map<std::string, System>& systems, const std::string& wanted, const Table& table) {
  if (wanted.empty())
    return std::ranges::max_element(systems, {}, [](const auto& entry) { return entry.second.size(); })->first;
  const auto letters = [](std::string_view text) {
    std::string plain = plain_spelling(text);
    std::erase(plain, '_');
    return plain;
  };
  if (systems.contains(wanted)) return wanted;
  std::vector<const char*> hosts;
  for (const auto& [host, planets] : systems) {
    if (letters(host) == letters(wanted)) return host;
    hosts.push_back(host.c_str());
  }
  const char* nearest = nearest_word(wanted, hosts);
  table.fail(fmt::format("it has no host star '{:.60}'{}", wanted,
                         nearest != nullptr ? fmt::format("; did you mean '{}'?", nearest) : ""));
}

std::optional<double> first_of(const System& system, Quantity quantity) {
  const auto found =
      std::ranges::find_if(system, [&](const Planet& planet) { return planet.values.at(quantity).has_value(); });
  return found != system.end() ? found->values.at(quantity) : std::nullopt;
}

double mass_of_star(const System& system, std::vector<std::string>& notes) {
  if (const std::optional<double> stated = first_of(system, star_mass)) return *stated;
  for (const Planet& planet : system) {
    const std::optional<double>& days = planet.values[period];
    const std::optional<double>& size = planet.values[axis];
    if (!days || !size) continue;
    notes.emplace_back("the star's mass is not given, and comes from Kepler's third law");
    return std::pow(*size, 3) * std::pow(2 * std::numbers::pi / *days, 2) / kSolarGravity;
  }
  notes.emplace_back("the star's mass is not given, and is taken to be the Sun's");
  return 1;
}

/// The system lies in the xy plane, and we look at it from the y axis. `common` has what holds for all its planets.
Orbiter orbiter_for(const Planet& planet, const Planet& common, Orbiters& rows) {
  const auto& values = planet.values;
  Orbiter row{.name = planet.name,
              .radius = values[radius].value_or(0),
              .period = values[period].value_or(0),
              .kind = BodyKind::planet};
  row.mass = values[mass].value_or(mass_by_radius(row.radius > 0 ? row.radius / kEarthRadius : 1));
  if (!values[period] && !values[axis]) throw BadRow{"there is neither a period nor a semi-major axis"};
  if (values[eccentricity] >= 1) throw BadRow{"the eccentricity is not below 1"};
  if (!values[mass]) rows.tally.assume("planets have no mass, and get the usual one for their radius, or the Earth's");
  if (!values[eccentricity]) rows.tally.assume("planets have no eccentricity, or only a limit, and go on circles");
  const double plane = common.values[inclination].value_or(90);
  const double e = values[eccentricity].value_or(0);
  Elements orbit{values[axis].value_or(1), e, values[inclination].value_or(plane) - plane, 0,
                 values[periastron].value_or(90)};
  const std::optional<double> mark = values[transit] ? values[transit] : values[passage];
  if (mark && row.period > 0) {
    const double half = (90 - orbit.periapsis) * kDegree / 2;
    const double eccentric =
        values[transit] ? 2 * std::atan2(std::sqrt(1 - e) * std::sin(half), std::sqrt(1 + e) * std::cos(half)) : 0;
    orbit.mean_anomaly = (eccentric - e * std::sin(eccentric)) / kDegree +
                         360 * std::fmod((common.values[transit].value_or(*mark) - *mark) / row.period, 1);
  } else {
    orbit.mean_anomaly = spread_angle(rows.size());
    rows.tally.assume("planets have no phase, and are spread round their orbits");
  }
  row.orbit = orbit;
  return row;
}

}  // namespace

bool has_exoplanets(const Header& header) {
  return find_heading(header, "hostname plhostname") && find_heading(header, "plorbper plorbsmax");
}

BodyFile read_exoplanets(Table& table, const Selection& selection) {
  Tally tally;
  std::map<std::string, System> systems = read_systems(table, tally);
  std::vector<std::string> notes = tally.notes(table.name(), systems.size());
  const std::string host = choose_host(systems, selection.system, table);
  System& system = systems.at(host);
  const Orbiter star{.name = host,
                     .mass = mass_of_star(system, notes),
                     .radius = first_of(system, star_radius).value_or(0),
                     .kind = BodyKind::star};
  std::ranges::stable_sort(system, {}, [&](const Planet& planet) {
    return planet.values[period].value_or(365.25 * std::sqrt(std::pow(planet.values[axis].value_or(0), 3) / star.mass));
  });
  Planet common;
  common.values[inclination] = first_of(system, inclination);
  common.values[transit] = first_of(system, transit) ? first_of(system, transit) : first_of(system, passage);
  Orbiters rows(table.name(), "NASA Exoplanet Archive");
  for (const Planet& planet : system) {
    try {
      rows.add(orbiter_for(planet, common, rows));
    } catch (const BadRow& bad) {
      rows.tally.skip(bad.reason, planet.name);
    }
  }
  BodyFile file = std::move(rows).about_star(star, selection);
  file.notes.insert(file.notes.begin(), notes.begin(), notes.end());
  file.catalogue.system = host;
  for (const auto& [other, planets] : systems) file.catalogue.systems.push_back(other);
  if (!selection.system.empty() || systems.size() == 1) return file;
  file.notes = notes;
  file.catalogue.obstacle =
      fmt::format("the table has {} host stars; choose one, as with --system '{}', or from the window's list",
                  systems.size(), host);
  return file;
}

}  // namespace virial::catalogues
