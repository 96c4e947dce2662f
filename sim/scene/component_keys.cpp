#include "sim/scene/component_keys.hpp"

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

void describe_file_name(TomlFields& fields, const char* key, std::string& file, const std::filesystem::path& folder) {
  std::string written;
  if (!file.empty()) {
    const std::filesystem::path whole = std::filesystem::absolute(file).lexically_normal();
    written = whole.lexically_relative(folder);
    if (written.starts_with("..")) written = whole;
  }
  fields.text(key, written);
  if (fields.reading() && !written.empty()) file = (folder / written).lexically_normal();
}

void describe_galaxy(TomlFields& fields, Galaxy& galaxy) {
  fields.table("disc", galaxy.disc.mass > 0, [&](TomlFields& f) { describe_disc(f, galaxy.disc); });
  fields.table("young_disc", galaxy.young_disc.mass > 0, [&](TomlFields& f) { describe_disc(f, galaxy.young_disc); });
  fields.table("gas_disc", galaxy.gas_disc.mass > 0, [&](TomlFields& f) { describe_disc(f, galaxy.gas_disc, false); });
  fields.table("bulge", galaxy.bulge.mass > 0, [&](TomlFields& f) { describe_spheroid(f, galaxy.bulge); });
  fields.table("halo", galaxy.halo.mass > 0, [&](TomlFields& f) { describe_spheroid(f, galaxy.halo); });
}

void describe_elements(TomlFields& fields, Elements& orbit) {
  if (fields.reading()) orbit.semi_major_axis = 0;
  fields.number("semi_major_axis", orbit.semi_major_axis, {-1e50, 1e50, kOfLength});
  fields.require(orbit.semi_major_axis != 0, "semi_major_axis", "elements need a semi_major_axis");
  fields.number("eccentricity", orbit.eccentricity, {0, 1e6});
  fields.require(orbit.semi_major_axis > 0 ? orbit.eccentricity < 1 : orbit.eccentricity > 1, "eccentricity",
                 "the eccentricity must be below 1, or above 1 with a negative semi_major_axis");
  fields.number("inclination", orbit.inclination, kAngle);
  fields.number("node", orbit.node, kAngle);
  fields.number("periapsis", orbit.periapsis, kAngle);
  fields.number("mean_anomaly", orbit.mean_anomaly, kAngle);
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

/// A BodyType, or after those a planet, which counts as a star in other codes' formats.
enum class SingleType : std::uint8_t { planet = kBodyTypes };

constexpr auto names_of(SingleType /*tag*/) {
  return std::apply([](auto... names) { return std::array{names..., "planet"}; }, virial::names_of(BodyType{}));
}

void describe_body_type(TomlFields& fields, Component& part) {
  SingleType type = part.is_planet ? SingleType::planet : static_cast<SingleType>(part.type);
  fields.choice("type", type);
  part.is_planet = type == SingleType::planet;
  part.type = part.is_planet ? BodyType::star : static_cast<BodyType>(type);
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
  fields.choice("model", part.model);
  fields.require((part.model == Model::file) != part.file.empty(), "model", "a component has either a model or a file");
  if (part.model == Model::universe) return;
  fields.number("mass", part.mass, kMass);
  fields.require(part.model == Model::body || part.is_belt() || part.mass != 0, "mass",
                 "only a single body, a belt or a ring may be massless");
  fields.number("softening", part.softening, kAnySoftening);
  fields.vector("position", part.placement.position, kOfLength);
  fields.vector("velocity", part.placement.velocity, kOfSpeed);
  if (!part.is_belt()) fields.number("size", part.size, kAnyLength);
  if (part.model == Model::body) fields.table("elements", part.elements, describe_elements);
  if (part.orbits()) fields.text("around", part.around);
  if (part.model == Model::body) return describe_body_type(fields, part);

  fields.number("share", part.share, {1e-9, 1e9});
  fields.number("inclination", part.placement.inclination);
  fields.number("node", part.placement.node);
  if (part.is_belt()) return describe_belt(fields, part);
  if (part.model == Model::file) return;
  if (part.model == Model::galaxy) {
    describe_galaxy(fields, part.galaxy);
  } else {
    part.model == Model::cloud ? fields.number("slope", part.slope, {0, 2.5}) : describe_sphere(fields, part);
  }
  if (part.model == Model::cloud || part.type == BodyType::gas || part.has_gas_disc())
    describe_warmth(fields, part.warmth);
}

}  // namespace virial
