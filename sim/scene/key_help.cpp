#include "sim/scene/key_help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "common/errors.hpp"
#include "sim/modules/all_settings.hpp"

namespace virial {
namespace {

struct KeyHelp {
  std::string_view key;
  std::string_view usual;
  std::string_view meaning;
};

struct HelpSection {
  std::string_view name;
  std::string_view table;  ///< with its dot
  std::vector<KeyHelp> keys;
};

std::vector<HelpSection> help_for_bodies() {
  return {
      {"component",
       "component.",
       {{"model", "`galaxy`",
         "`galaxy`, `plummer`, `hernquist`, `nfw`, `king`, `sphere` (uniform), `cloud` (gas at rest), `polytrope` (a "
         "star of gas), `rocky-planet`, `belt`, `ring` or `body`"},
        {"file", "", "A data file in place of a model, found from the scene's folder"},
        {"system", "", "The host star to take from a file of exoplanets"},
        {"name", "", "Its label"},
        {"mass", "1, or 0 for a belt or ring",
         "The total mass. A file, or a galaxy with tables of its own, has its own."},
        {"size", "By the model",
         "The scale radius: of a galaxy's disc, the median radius of a file or a `king`, and the radius of a `body`, a "
         "`cloud` or a `polytrope`"},
        {"softening", "The run's", "The softening length of its own bodies"},
        {"share", "By its mass", "Its fraction of the scene's bodies"},
        {"position", "The origin", "Of its centre, like `[1, 0, 2.5]`"},
        {"velocity", "At rest", "Of its centre"},
        {"inclination", "0", "Degrees by which it is tipped about the x axis"},
        {"node", "0", "Degrees by which it is then turned about the z axis"},
        {"type", "`star`, or `halo` for `nfw`",
         "`gas`, `halo`, `disc`, `bulge`, `star` or `black_hole`. A `body` may also be a `planet`, `moon`, "
         "`dwarf_planet`, `asteroid` or `comet`, which is lit and does not shine."},
        {"temperature", "", "In kelvin: of its gas, or of a rocky planet (300)"},
        {"internal_energy", "", "Of its gas, for a unit of mass, in place of a temperature"}}},
      {"sphere",
       "component.",
       {{"virial_ratio", "1", "Twice the kinetic energy over the binding energy"},
        {"cutoff", "100 sizes, or 10", "The radius at which a `hernquist` or an `nfw` fades out"},
        {"w0", "6", "The dimensionless central potential of a `king`"},
        {"slope", "0", "A `cloud`'s density falls as this power of the radius, up to 2.5"},
        {"index", "1.5", "Of a `polytrope`, from 0 to 4"},
        {"mass_function", "`equal`", "`kroupa` (2001) or `salpeter` (1955) makes it a cluster of single stars"},
        {"lightest", "0.08", "The least mass of those stars, in solar masses"},
        {"heaviest", "100", "Their greatest mass"},
        {"binary_fraction", "0", "The fraction of the stars that are in binaries"}}},
      {"rock",
       "component.",
       {{"core", "0.3", "The fraction of a rocky planet's mass that is an iron core"},
        {"ice", "0", "The fraction that is an outer shell of ice. The rest is granite."},
        {"day", "No spin", "Its period of rotation"}}},
      {"body",
       "component.",
       {{"ephemeris", "",
         "A body of the real solar system, like `\"Mars\"`. It gives the name, type, mass, size, figure, position and "
         "velocity, unless those are given too."},
        {"texture", "", "An equirectangular picture of its surface, found from the scene's folder"},
        {"figure", "", "A table of its shape and spin"},
        {"figure.flattening", "0", "The fraction by which the polar radius is the shorter"},
        {"figure.j2", "0", "Its quadrupole moment, which acts under `adaptive`, `wisdom-holman` and `hybrid`"},
        {"figure.pole", "The z axis", "The direction of its north pole"},
        {"figure.day", "No spin", "Its sidereal period of rotation"}}},
      {"galaxy",
       "component.",
       {{"disc", "", "A table for the old stellar disc"},
        {"young_disc", "", "A table for a thin disc of young stars, with the keys of `disc`"},
        {"gas_disc", "", "A table for a disc of gas, with those keys except `height` and `toomre_q`"},
        {"disc.mass", "", "Of the disc"},
        {"disc.radius", "1", "Its exponential scale length"},
        {"disc.height", "A tenth of the radius", "Its scale height"},
        {"disc.toomre_q", "1.5", "Toomre's Q, which sets its velocity dispersion"},
        {"disc.arms", "0", "How strongly it starts with two trailing arms, from 0 to 1"},
        {"disc.share", "By its mass", "Its fraction of the galaxy's bodies"},
        {"disc.softening", "The galaxy's", "The softening length of its own bodies"},
        {"bulge", "", "A table for the bulge, a Hernquist sphere"},
        {"halo", "", "A table for the dark halo, with the keys of `bulge`"},
        {"bulge.mass", "", "Of the sphere"},
        {"bulge.radius", "1", "Its scale radius"},
        {"bulge.cutoff", "Five radii", "The radius at which it fades out"},
        {"bulge.share", "By its mass", "Its fraction of the galaxy's bodies"},
        {"bulge.softening", "The galaxy's", "The softening length of its own bodies"}}},
      {"elements",
       "component.",
       {{"around", "", "The name of the body that it orbits, or a list of several, whose barycentre it then orbits"},
        {"elements", "", "A table that puts a `body` on a Kepler orbit"},
        {"elements.semi_major_axis", "", "It is negative for a hyperbola"},
        {"elements.pericentre", "", "The least distance, in place of the semi-major axis. A parabola needs it."},
        {"elements.eccentricity", "0", "0 is a circle, 1 a parabola, and more a hyperbola"},
        {"elements.inclination", "0", "To the xy plane, in degrees"},
        {"elements.node", "0", "The longitude of the ascending node, in degrees from the x axis"},
        {"elements.periapsis", "0", "The argument of periapsis, in degrees from the node"},
        {"elements.mean_anomaly", "0", "At the start or the epoch, in degrees"},
        {"elements.pericentre_time", "", "A time or a date, in place of the mean anomaly. A parabola needs it."},
        {"elements.epoch", "", "The date of these elements, which are then heliocentric"}}},
      {"belt",
       "component.",
       {{"inner", "", "The least semi-major axis of a belt or ring"},
        {"outer", "", "The greatest"},
        {"eccentricity", "0.1, or 0 for a ring", "The greatest eccentricity of its bodies"},
        {"spread", "5, or 0 for a ring", "Their greatest inclination, in degrees"},
        {"longitude", "0", "The middle of their mean longitudes, in degrees from the x axis"},
        {"arc", "360", "The width of their mean longitudes, in degrees"},
        {"density", "", "The density of its bodies, like `\"3 g/cm^3\"`, which gives them a size"}}},
  };
}

std::vector<HelpSection> help_for_physics() {
  return {
      {"top",
       "",
       {{"version", "1", "The version of the format. Any other is refused."},
        {"title", "", "The scene's name in the gallery and in films"},
        {"summary", "", "A line about it in the gallery"},
        {"group", "", "The gallery's page that it is on"},
        {"bodies", "All of the files', and 100,000 for models",
         "The number of bodies, like `\"64k\"`. A scene of single bodies alone ignores it."},
        {"share_bodies", "The count at the start", "The count of which an event's `add.share` is a fraction"},
        {"seed", "1", "Of the random numbers"},
        {"date", "A catalogue's epoch, or J2000 with an `ephemeris`", "The date at the start"},
        {"orbit", "", "A table that puts the first two components on a Kepler orbit"},
        {"comparison", "", "A table for a second run, which is shown beside the first"},
        {"cosmology", "", "A table that makes the scene an expanding box"},
        {"units.length", "", "The unit of length, such as `kpc`"},
        {"units.time", "", "The unit of time, such as `Myr`"},
        {"units.mass", "", "The unit of mass, such as `1e10 Msun`"},
        {"units.convert", "true, unless G is given", "Whether files with other known units are converted"}}},
      {"physics",
       "physics.",
       {{"softening_bodies", "",
         "The number of bodies that `softening` suits. Other counts scale it by N^(-1/3), between 5,000 and 2 "
         "million."},
        {"steps_per_frame", "1", "The steps in a sixtieth of a second of film"}}},
      {"cosmology",
       "cosmology.",
       {{"box", "100", "The side of the box, in Mpc/h"},
        {"omega_matter", "0.3111", "The density of matter today, over the critical density"},
        {"omega_lambda", "Flat space", "The same for the cosmological constant"},
        {"omega_baryon", "0.049", "The same for baryons"},
        {"h", "0.6766", "Hubble's constant over 100 km/s/Mpc"},
        {"ns", "0.9665", "The primordial spectral index"},
        {"sigma8", "0.8102", "The linear amplitude today, before the cutoff of warm dark matter"},
        {"spectrum", "Eisenstein and Hu's (1998)", "A file of CAMB or CLASS with the linear matter power spectrum"},
        {"warm_mass", "0, for cold", "The mass of a thermal relic, in keV (Viel et al. 2005)"},
        {"redshift", "49", "At the start"},
        {"gas", "false", "Whether half of the bodies are gas, with the baryons' fraction of the mass"},
        {"seed", "The scene's", "One seed gives the same structures at any number of bodies"}}},
      {"gas",
       "gas.",
       {{"temperature", "",
         "In kelvin, for gas that has none. It needs units, and is the default of `cold_temperature` too."},
        {"internal_energy", "", "For a unit of mass, in place of a temperature"}}},
      {"field",
       "field.",
       {{"model", "", "The form of the potential"},
        {"mass", "", "M"},
        {"speed", "", "The circular speed v of `logarithmic` and `milky-way`"},
        {"size", "", "The scale length a"},
        {"height", "A tenth of the size", "The thickness b of `miyamoto-nagai` and `bar`"},
        {"flattening", "1", "The axis ratio q of `logarithmic`"},
        {"angle", "0", "Of a `bar` at time zero, in degrees from the x axis"},
        {"period", "At rest", "In which a `bar` turns once, anticlockwise"},
        {"position", "The origin", "Of its centre"},
        {"strength", "1", "A factor on the potential"},
        {"on", "true", "Whether it acts"},
        {"friction", "0", "The Coulomb logarithm of dynamical friction. `point-mass` and `bar` have none."}}},
      {"orbit",
       "orbit.",
       {{"pericentre", "1", "The least distance between the first two components"},
        {"eccentricity", "1", "0 is a circle, 1 a parabola, and more a hyperbola"},
        {"separation", "Five pericentres", "At the start. A smaller ellipse starts at its apocentre."},
        {"impact_angle", "45", "In place of a pericentre: degrees from head-on, at first contact"},
        {"impact_speed", "1", "At first contact, over the mutual escape speed"},
        {"mass_ratio", "", "The second component's mass over the first's. Their total stays."}}},
      {"event",
       "event.",
       {{"step", "0", "It happens once the run has taken so many steps"},
        {"time", "", "It also waits for this time of the run"},
        {"seconds", "", "On the scene's clock, in place of both, for an event that changes only the look"},
        {"hold", "0", "A film first waits so many seconds, while the camera goes on"},
        {"steps_per_frame", "", "The new number of steps in a sixtieth of a second"},
        {"gas", "", "A table of new settings for the gas"},
        {"add", "", "A component to throw in. Its `share` is 0.25 by default."},
        {"resample", "", "A factor on the number of bodies, which are thinned or split"},
        {"look", "", "Changes to the look. A key that it leaves out keeps its value from the look before."},
        {"edit", "", "A table that changes one body"},
        {"edit.body", "", "Its name, or its id like `\"id 7\"`"},
        {"edit.mass", "", "Its new mass"},
        {"edit.position", "", "Its new position"},
        {"edit.velocity", "", "Its new velocity"},
        {"edit.remove", "false", "Whether it is removed"}}},
  };
}

std::vector<HelpSection> help_for_films() {
  return {
      {"look",
       "look.",
       {{"colour", "`population`",
         "What the colours show. Also `origin`, `speed`, `density`, `line-of-sight`, `gas-density`, `temperature`, "
         "`material` or `metallicity`."},
        {"tone", "`asinh`", "The tone curve, or `filmic`"},
        {"auto_exposure", "true", "Whether the exposure follows the picture's brightness"},
        {"exposure", "0", "In stops, on top of the automatic exposure"},
        {"bloom", "0.4", "The glow round bright places, up to 1"},
        {"dust", "1", "The opacity of dust, up to 10"},
        {"hide", "`[\"halo\"]`", "The types of bodies that are not drawn"},
        {"trails", "3", "The length of the trails of single bodies, in seconds of film, up to 60"},
        {"names", "true", "Labels the bodies that have names"},
        {"orbits", "false", "Draws the Kepler orbits of up to 32 single bodies"},
        {"clock", "false", "Shows the time"},
        {"scale_bar", "false", "Shows a scale bar"},
        {"axes", "false", "Shows the axes"},
        {"title", "false", "Shows the scene's title"},
        {"slab", "1", "The fraction of a periodic box's depth along z that is shown"},
        {"endless", "false", "Centres a periodic box on the camera's target"},
        {"sky", "`auto`", "The background: `none`, `stars`, or the file of an equirectangular picture"},
        {"telescope", "false", "Gives bright stars the rings and spikes of a telescope's image"},
        {"milky_way", "false", "Draws the fixed field of that model as a galaxy"},
        {"cut_away", "false", "Shows the inside of rock"},
        {"anaglyph", "false", "Red and cyan stereo"},
        {"centre_on", "", "The body at the origin of the view's frame, by its name or like `\"id 7\"`"},
        {"turn_with", "", "The body with which that frame rotates"},
        {"lagrange_points", "false", "Marks the Lagrange points of those two"},
        {"plots", "`[]`",
         "Plots in the picture, out of `energy`, `virial-ratio`, `radii`, `rotation`, `star-formation`, `spectrum`, "
         "`haloes`, `core`, `binaries`, `wave` and `disc`"},
        {"plot_size", "0.4", "The height of a plot over the picture's"},
        {"part.of", "", "The part that a `[[look.part]]` styles: a component's number, a type, or both"},
        {"part.ids", "", "Keeps it to these bodies, like `\"3 10-20\"`"},
        {"part.colour", "", "`blue`, `orange`, `green`, `pink`, `yellow`, `violet`, `cyan` or `red`"},
        {"part.brightness", "0", "In stops, against the other parts"},
        {"part.hide", "false", "Whether it is left out"}}},
      {"camera",
       "camera.",
       {{"target", "The origin", "The point in the middle of the picture"},
        {"radius", "Fits the bodies", "The distance from the target to the picture's nearest edge"},
        {"azimuth", "0", "Degrees about the z axis"},
        {"tilt", "30", "Degrees from looking down the z axis"},
        {"fov", "36.87", "Degrees across the picture's shorter side, which sets how far off the eye stands"},
        {"follow", "",
         "What targets are relative to: a body, a part (for its density peak), `core` (the density peak of all "
         "luminous bodies) or `centre` (the centre of mass). Only `[camera]` has it."},
        {"seconds", "0", "The time of a `[[keyframe]]`, on the scene's clock"}}},
      {"film",
       "",
       {{"film.start", "0", "Where the film starts, in seconds on the scene's clock"},
        {"film.seconds", "", "Where it ends"},
        {"film.steps", "", "The step at which it ends, in place of that"},
        {"film.speed", "1", "A factor on its pace, also in the window"},
        {"pace.seconds", "0", "The time of a `[[pace]]` key, on the scene's clock"},
        {"pace.speed", "1", "A further factor on the pace there. Between two keys, its inverse changes evenly."}}},
      {"caption",
       "caption.",
       {{"text", "", "What it says"},
        {"from", "0", "When it appears, in seconds on the scene's clock"},
        {"to", "Four seconds later", "When it goes"},
        {"from_time", "", "When it appears by the run's clock, in place of `from`"},
        {"to_time", "", "When it goes by the run's clock"},
        {"wait", "false", "Pauses the window before it goes"},
        {"fade", "0.4", "The seconds that it takes to appear and to go"},
        {"card", "false", "Makes it a title card"},
        {"place", "`bottom`, or `middle` for a card", "`bottom`, `top` or `middle`"}}},
      {"lesson",
       "",
       {{"slider.key", "", "The key that a `[[slider]]` sets, as `--set` takes it"},
        {"slider.label", "The key", "Its label"},
        {"slider.low", "0", "Its least value"},
        {"slider.high", "1", "Its greatest value"},
        {"slider.logarithmic", "false", "Whether its scale is logarithmic"},
        {"comparison.key", "", "The key that differs in a second run, which is shown beside the first"},
        {"comparison.value", "", "Its value there"},
        {"comparison.left", "", "The first run's label"},
        {"comparison.right", "", "The second run's label"}}},
  };
}

const std::vector<HelpSection>& help_sections() {
  static const std::vector<HelpSection> kSections = [] {
    std::vector<HelpSection> all;
    for (const auto make : {help_for_bodies, help_for_physics, help_for_films})
      std::ranges::move(make(), std::back_inserter(all));
    return all;
  }();
  return kSections;
}

/// Without the numbers of listed tables, and under the table that is described for all of its kind.
std::string general_key(std::string_view key) {
  std::string plain;
  for (std::size_t start = 0, end = 0; start < key.size(); start = end + 1) {
    end = std::min(key.find('.', start), key.size());
    if (key.find_first_not_of("0123456789", start) < end) plain.append(".").append(key.substr(start, end - start));
  }
  for (const auto& [table, general] : {std::pair<std::string_view, std::string_view>(".event.add.", ".component."),
                                       {".event.look.", ".look."},
                                       {".event.field.", ".field."},
                                       {".event.gas.", ".gas."},
                                       {".keyframe.", ".camera."},
                                       {".component.young_disc.", ".component.disc."},
                                       {".component.gas_disc.", ".component.disc."},
                                       {".component.halo.", ".component.bulge."}}) {
    if (plain.starts_with(table)) plain.replace(0, table.size(), general);
  }
  return plain.erase(0, 1);
}

}  // namespace

std::string help_for_key(std::string_view key) {
  const std::string general = general_key(key);
  for (const HelpSection& section : help_sections()) {
    if (!general.starts_with(section.table)) continue;
    const auto found = std::ranges::find(section.keys, general.substr(section.table.size()), &KeyHelp::key);
    if (found == section.keys.end()) continue;
    std::string help(found->meaning);
    if (!found->usual.empty()) help += fmt::format("\nDefault: {}", found->usual);
    std::erase(help, '`');
    return help;
  }
  for (const SettingDescription* setting : all_settings()) {
    const bool is_in_event = setting->table == std::string_view("physics") && general.starts_with("event.");
    if (general == fmt::format("{}.{}", is_in_event ? "event" : setting->table, setting->scene_key()))
      return setting->help;
  }
  return {};
}

std::string keys_as_markdown(std::string_view section) {
  const auto found = std::ranges::find(help_sections(), section, &HelpSection::name);
  if (found == help_sections().end()) throw Error(fmt::format("there is no section of keys named '{}'", section));
  std::string table = "| Key | Default | Meaning |\n|---|---|---|\n";
  for (const KeyHelp& help : found->keys)
    table += fmt::format("| `{}` | {} | {} |\n", help.key, help.usual, help.meaning);
  return table;
}

}  // namespace virial
