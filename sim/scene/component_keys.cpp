#include "sim/scene/component_keys.hpp"

#include "common/output_file.hpp"
#include "sim/sky/solar_system.hpp"
#include "sim/sky/stored_state.hpp"

namespace virial {
namespace {

constexpr Range kMass{0, 1e100, kOfMass};
constexpr Range kAngle{-1e9, 1e9};
constexpr Range kAnySoftening{0, 1e50, kOfLength};
constexpr Range kPartShare{1e-9, 1};

void describe_disc(TomlFields& fields, Disc& disc, bool of_stars = true) {
  fields.number("mass", disc.mass, kMass);
  fields.number("radius", disc.scale_radius, kAnyLength);
  if (fields.reading()) disc.scale_height = disc.scale_radius / (of_stars ? 10 : 30);
  if (of_stars) fields.number("height", disc.scale_height, kAnyLength);
  if (of_stars) fields.number("toomre_q", disc.toomre_q, {0, 100});
  fields.number("arms", disc.arms, {0, 1});
  fields.number("share", disc.share, kPartShare);
  fields.number("softening", disc.softening, kAnySoftening);
  fields.require(disc.mass > 0, "mass", "a disc needs a mass");
}

void describe_spheroid(TomlFields& fields, Spheroid& spheroid) {
  fields.number("mass", spheroid.mass, kMass);
  fields.number("radius", spheroid.scale_radius, kAnyLength);
  if (fields.reading()) spheroid.cutoff = 5 * spheroid.scale_radius;
  fields.number("cutoff", spheroid.cutoff, kAnyLength);
  fields.number("share", spheroid.share, kPartShare);
  fields.number("softening", spheroid.softening, kAnySoftening);
  fields.require(spheroid.mass > 0, "mass", "a bulge or halo needs a mass");
}

void describe_galaxy(TomlFields& fields, Galaxy& galaxy) {
  fields.table("disc", galaxy.disc.mass > 0, [&](TomlFields& f) { describe_disc(f, galaxy.disc); });
  fields.table("young_disc", galaxy.young_disc.mass > 0, [&](TomlFields& f) { describe_disc(f, galaxy.young_disc); });
  fields.table("gas_disc", galaxy.gas_disc.mass > 0, [&](TomlFields& f) { describe_disc(f, galaxy.gas_disc, false); });
  fields.table("bulge", galaxy.bulge.mass > 0, [&](TomlFields& f) { describe_spheroid(f, galaxy.bulge); });
  fields.table("halo", galaxy.halo.mass > 0, [&](TomlFields& f) { describe_spheroid(f, galaxy.halo); });
}

void describe_elements(TomlFields& fields, Elements& orbit, Component& part) {
  std::optional<double> axis =
      fields.reading() || orbit.pericentre ? std::nullopt : std::optional(orbit.semi_major_axis);
  fields.number("semi_major_axis", axis, {-1e50, 1e50, kOfLength});
  fields.number("pericentre", orbit.pericentre, kAnyLength);
  fields.require(axis.value_or(0) != 0 || orbit.pericentre, "semi_major_axis",
                 "elements need a semi_major_axis or a pericentre");
  fields.require(!axis || !orbit.pericentre, "pericentre", "give a semi_major_axis or a pericentre, not both");
  orbit.semi_major_axis = axis.value_or(orbit.semi_major_axis);
  fields.number("eccentricity", orbit.eccentricity, {0, 1e6});
  fields.number("inclination", orbit.inclination, kAngle);
  fields.number("node", orbit.node, kAngle);
  fields.number("periapsis", orbit.periapsis, kAngle);
  fields.moment("pericentre_time", orbit.pericentre_time, part.pericentre_date);
  const bool is_timed = orbit.pericentre_time || part.pericentre_date;
  if (fields.reading() || !is_timed) fields.number("mean_anomaly", orbit.mean_anomaly, kAngle);
  fields.require(!is_timed || orbit.mean_anomaly == 0, "pericentre_time",
                 "give a mean_anomaly or a pericentre_time, not both");
  fields.date("epoch", part.epoch);
  if (const char* fault = orbit.fault()) fields.require(false, "eccentricity", fault);
}

void describe_figure(TomlFields& fields, Figure& figure) {
  fields.number("flattening", figure.flattening, {0, 0.9});
  fields.number("j2", figure.j2, {-0.5, 0.5});
  fields.vector("pole", figure.pole, {});
  fields.require(std::isnormal(norm(figure.pole)), "pole", "the pole needs a direction");
  fields.number("day", figure.day, {0, 1e50, kOfTime});
}

/// It gives the name and the kind, unless those are given too.
void describe_real_body(TomlFields& fields, Component& part) {
  std::optional<std::size_t> which = part.real ? std::optional(part.real->which) : std::nullopt;
  fields.word("ephemeris", which, kEphemerisNames);
  if (!which || !fields.reading()) return;
  part.real = {*which};
  part.model = Model::body;
  part.kind = stored_solar_system().globes.at(*which).kind;
  if (part.name.empty()) part.name = kEphemerisNames.at(*which);
}

void describe_belt(TomlFields& fields, Component& part) {
  Belt& belt = part.belt;
  if (fields.reading() && part.model == Model::belt) belt = {.eccentricity = 0.1, .spread = 5};
  fields.number("inner", belt.inner, kAnyLength);
  fields.number("outer", belt.outer, kAnyLength);
  fields.require(belt.inner > 0, "inner", "a belt or ring needs an inner radius");
  fields.require(belt.outer >= belt.inner, "outer", "a belt or ring needs an outer radius, no less than the inner");
  fields.number("eccentricity", belt.eccentricity, {0, 0.999});
  fields.number("spread", belt.spread, {0, 180});
  fields.number("longitude", belt.longitude, kAngle);
  fields.number("arc", belt.arc, {0, 360});
  fields.number("density", part.density, {1e-100, 1e100, {-3, 0, 1}});
  fields.require(!part.density || part.mass > 0, "density", "a density needs a mass");
}

void describe_rocky_planet(TomlFields& fields, Component& part) {
  RockyPlanet& planet = part.planet;
  fields.require(part.mass.has_value(), "mass", "a rocky planet needs a mass");
  fields.number("core", planet.core, {0, 1});
  fields.number("ice", planet.ice, {0, 1});
  fields.require(planet.core + planet.ice <= 1 + 1e-12, "ice",
                 "core and ice are shares of the mass, and cannot exceed 1 together");
  fields.number("temperature", planet.kelvins, {0, 1e12});
  fields.number("day", planet.day, {0, 1e50, kOfTime});
}

/// A BodyType, or after those a BodyKind other than a star.
enum class SingleType : std::uint8_t {};

constexpr auto names_of(SingleType /*tag*/) {
  constexpr auto kKinds = virial::names_of(BodyKind{});
  std::array<const char*, kBodyTypes + kKinds.size() - 1> names{};
  std::ranges::copy(kKinds, names.begin() + kBodyTypes - 1);
  std::ranges::copy(virial::names_of(BodyType{}), names.begin());
  return names;
}

void describe_body(TomlFields& fields, Component& part) {
  auto type = static_cast<SingleType>(part.kind != BodyKind::star ? kBodyTypes - 1 + static_cast<int>(part.kind)
                                                                  : static_cast<int>(part.type));
  fields.choice("type", type);
  const auto number = static_cast<int>(type);
  part.kind = static_cast<BodyKind>(std::max(0, number + 1 - kBodyTypes));
  part.type = number < kBodyTypes ? static_cast<BodyType>(number) : BodyType::star;
  fields.table("figure", part.figure, describe_figure);
  fields.require(!part.figure || part.size || part.real, "figure", "a figure needs a size");
  if (part.real) return;
  fields.table("elements", part.elements,
               [&](TomlFields& table, Elements& orbit) { describe_elements(table, orbit, part); });
  if (part.elements) fields.texts("around", part.around);
  fields.require(!part.epoch || part.around.empty(), "around", "elements with an epoch are about the Sun");
}

void describe_sphere(TomlFields& fields, Component& part) {
  fields.number("virial_ratio", part.virial_ratio, {0, 100});
  if (fields.reading() && part.model == Model::nfw) part.type = BodyType::halo;
  fields.choice("type", part.type);
  if (part.model == Model::king) fields.number("w0", part.central_depth, {0.5, 16});
  if (part.model == Model::hernquist || part.model == Model::nfw) fields.number("cutoff", part.cutoff, kAnyLength);
  Stars& stars = part.stars;
  fields.choice("mass_function", stars.mass_function);
  if (stars.mass_function != MassFunction::equal) {
    fields.number("lightest", stars.lightest, {0.001, 1000});
    fields.number("heaviest", stars.heaviest, {0.001, 1000});
    fields.require(stars.heaviest > stars.lightest, "heaviest", "the heaviest star must outweigh the lightest");
  }
  fields.number("binary_fraction", stars.binary_fraction, {0, 1});
  fields.require(stars.binary_fraction == 0 || part.virial_ratio > 0, "binary_fraction",
                 "binaries are as hard as the sphere is hot, so it needs a virial_ratio above zero");
}

}  // namespace

void describe_file_name(TomlFields& fields, const char* key, std::string& file, const std::filesystem::path& folder) {
  std::string written = file.empty() ? "" : name_from(folder, file);
  fields.text(key, written);
  if (fields.reading() && !written.empty()) file = (folder / written).lexically_normal().string();
}

void describe_warmth(TomlFields& fields, Warmth& warmth) {
  fields.number("internal_energy", warmth.energy, {0, 1e100});
  fields.number("temperature", warmth.kelvin, {0, 1e12});
  fields.require(!warmth.energy || !warmth.kelvin, "temperature", "give a temperature or an internal_energy, not both");
}

void describe_cosmology(TomlFields& fields, Cosmology& cosmology, const std::filesystem::path& folder) {
  fields.number("box", cosmology.box, {1e-3, 1e5, kOfLength});
  fields.number("omega_matter", cosmology.matter, {0.01, 10});
  if (fields.reading()) cosmology.lambda = 1 - cosmology.matter;
  fields.number("omega_lambda", cosmology.lambda, {-10, 10});
  fields.require(cosmology.cosmos().reaches(1), "omega_lambda", "with these omegas the universe had no big bang");
  fields.number("omega_baryon", cosmology.baryons, {0, 10});
  fields.number("h", cosmology.hubble, {0.1, 2});
  fields.number("ns", cosmology.tilt, {0, 2});
  fields.number("sigma8", cosmology.sigma8, {1e-6, 10});
  fields.number("redshift", cosmology.redshift, {0, 1e4});
  fields.number("warm_mass", cosmology.warm_mass, {0, 1e6});
  describe_file_name(fields, "spectrum", cosmology.spectrum, folder);
  fields.flag("gas", cosmology.has_gas);
  fields.require(!cosmology.has_gas || (cosmology.baryons > 0 && cosmology.baryons < cosmology.matter), "gas",
                 "gas needs an omega_baryon above zero and below omega_matter");
}

void describe_component(TomlFields& fields, Component& part, const std::filesystem::path& folder) {
  fields.text("name", part.name);
  describe_file_name(fields, "file", part.file, folder);
  if (!part.file.empty()) part.model = Model::file;
  describe_real_body(fields, part);
  fields.choice("model", part.model);
  fields.require(!part.real || part.model == Model::body, "ephemeris", "the ephemeris gives single bodies");
  fields.require((part.model == Model::file) != part.file.empty(), "model", "a component has either a model or a file");
  if (part.model == Model::universe) return;
  fields.number("mass", part.mass, kMass);
  fields.require(part.model == Model::body || part.is_belt() || part.mass != 0, "mass",
                 "only a single body, a belt or a ring may be massless");
  fields.number("softening", part.softening, kAnySoftening);
  if (part.real) {
    fields.vector("position", part.real->position, kOfLength);
    fields.vector("velocity", part.real->velocity, kOfSpeed);
  } else {
    fields.vector("position", part.placement.position, kOfLength);
    fields.vector("velocity", part.placement.velocity, kOfSpeed);
  }
  if (!part.is_belt() && part.model != Model::rocky_planet) fields.number("size", part.size, kAnyLength);
  if (part.model == Model::body) {
    describe_file_name(fields, "texture", part.texture, folder);
    fields.require(part.texture.empty() || part.size || part.real, "texture", "a texture needs a size");
    return describe_body(fields, part);
  }

  if (part.is_belt()) fields.texts("around", part.around);
  fields.number("share", part.share, {1e-9, 1e9});
  fields.number("inclination", part.placement.inclination);
  fields.number("node", part.placement.node);
  if (part.is_belt()) return describe_belt(fields, part);
  if (part.model == Model::file) return fields.text("system", part.system);
  if (part.model == Model::rocky_planet) return describe_rocky_planet(fields, part);
  if (part.model == Model::polytrope) return fields.number("index", part.index, {0, 4});
  if (part.model == Model::galaxy) {
    describe_galaxy(fields, part.galaxy);
  } else {
    part.model == Model::cloud ? fields.number("slope", part.slope, {0, 2.5}) : describe_sphere(fields, part);
  }
  if (part.model == Model::cloud || part.type == BodyType::gas || part.has_gas_disc())
    describe_warmth(fields, part.warmth);
}

}  // namespace virial
