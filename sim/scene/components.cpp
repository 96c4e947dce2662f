#include "sim/scene/components.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/errors.hpp"

#include "sim/io/formats.hpp"
#include "sim/scene/cutout.hpp"
#include "sim/scene/gas.hpp"
#include "sim/settings/refusals.hpp"

namespace virial {
namespace {

/// In the proportions of a bright spiral, with unit mass and size.
constexpr Galaxy kStandardGalaxy{.disc = {0.105, 1, 0.11, 1.5},
                                 .young_disc = {0.015, 1.5, 0.04, 2.5},
                                 .bulge = {0.025, 0.22, 1.9},
                                 .halo = {0.855, 4.4, 17}};

const Galaxy& shape_of(const Component& model) { return model.galaxy.mass() > 0 ? model.galaxy : kStandardGalaxy; }

Galaxy galaxy_of(const Component& model) {
  Galaxy galaxy = shape_of(model);
  const double mass = mass_of(model) / galaxy.mass();
  const double length = size_of(model) / galaxy.size();
  for (Disc* disc : {&galaxy.disc, &galaxy.young_disc, &galaxy.gas_disc}) {
    disc->mass *= mass;
    disc->scale_radius *= length;
    disc->scale_height *= length;
  }
  for (Spheroid* sphere : {&galaxy.bulge, &galaxy.halo}) {
    sphere->mass *= mass;
    sphere->scale_radius *= length;
    sphere->cutoff *= length;
  }
  return galaxy;
}

Bodies make_sphere(const Component& model, double mass, const Sampling& sampling) {
  const double size = size_of(model);
  if (model.model == Model::plummer) return make_plummer(mass, size, sampling);
  if (model.model == Model::sphere) return make_uniform_sphere(mass, size, sampling);
  if (model.model == Model::king) return make_king(mass, size, model.central_depth, sampling);
  const bool is_nfw = model.model == Model::nfw;
  const Spheroid sphere{mass, size, model.cutoff.value_or((is_nfw ? 10 : 100) * size), {}, is_nfw};
  return make_galaxy({.bulge = sphere}, {sampling.count, sampling.seed, sampling.gravity,
                                         std::min(sampling.softening, size), 0, sampling.ranks});
}

/// Those at whose centre it rests, moved to the origin. Any other is a tide, and no part of it.
std::vector<FixedField> fields_about(const Placement& placement, const Sampling& sampling) {
  std::vector<FixedField> about;
  for (FixedField field : sampling.fields) {
    if (field.position != placement.position || placement.velocity != Vec3()) continue;
    field.position = {};
    if (field.size == 0) field.size = sampling.softening;
    about.push_back(field);
  }
  return about;
}

}  // namespace

Figure figure_of(const Component& body) {
  Figure figure = body.figure.value_or(Figure());
  figure.pole = figure.pole / norm(figure.pole);
  return figure;
}

double mass_of(const Component& model) {
  if (model.is_belt()) return model.mass.value_or(0);
  return model.mass.value_or(model.galaxy.mass() > 0 ? model.galaxy.mass() : 1);
}

double size_of(const Component& model) { return model.size.value_or(shape_of(model).size()); }

Bodies make_model(const Component& model, Sampling sampling) {
  const Galaxy& galaxy = model.galaxy;
  // A galaxy is balanced under one softening, and its disc is the part that minds.
  sampling.softening = galaxy.disc.softening.value_or(model.softening.value_or(sampling.softening));
  Bodies bodies;
  if (model.model == Model::body) {
    bodies.add(mass_of(model), {}, {});
    bodies.type[0] = model.type;
    if (!model.name.empty()) bodies.names[0] = shorten_name(model.name);
    if (model.size || model.kind != BodyKind::star)
      bodies.globes[0] = {model.size.value_or(0), model.kind, figure_of(model), model.texture};
    return keep_domain(std::move(bodies), sampling.ranks);
  }
  if (model.model == Model::galaxy) {
    // No disc is in equilibrium under a softening that dwarfs it; it then starts as for a milder one.
    Sampling mild = sampling;
    mild.softening = std::min(sampling.softening, 0.6 * size_of(model));
    mild.fields = fields_about(model.placement, sampling);
    return make_galaxy(galaxy_of(model), mild);
  }
  if (model.model == Model::universe) throw Error("a universe cannot be added to a run");
  if (model.model == Model::cloud) return make_cloud(mass_of(model), size_of(model), model.slope, sampling);
  if (model.model == Model::rocky_planet) return make_rocky_planet(mass_of(model), model.planet, sampling);
  if (model.model == Model::polytrope) return make_polytrope(mass_of(model), size_of(model), model.index, sampling);
  const auto sphere_of = [&](double mass, const Sampling& own) {
    Bodies sphere = make_sphere(model, mass, own);
    std::ranges::fill(sphere.type, model.type);
    for (Vec3& velocity : sphere.velocity) velocity = std::sqrt(model.virial_ratio) * velocity;
    return sphere;
  };
  return model.stars.are_drawn() ? make_stars(model.stars, model.mass, sampling, sphere_of)
                                 : sphere_of(mass_of(model), sampling);
}

void give_softening(const Component& part, Bodies& bodies) {
  if (!part.softening) return;
  if (part.model == Model::file) bodies.softening.clear();
  bodies.softening.resize(bodies.size(), kNoSoftening);
  complete_softenings(bodies, *part.softening);
  level_domains(bodies);
}

BodyFile read_component(const Component& part, const Units* units, const Description& scene, Selection selection,
                        const Ranks& ranks) {
  const bool converts = scene.converts();
  selection.system = part.system;
  selection.gravity =
      scene.physics[setting::kGravity] > 0 && !converts ? scene.physics[setting::kGravity] : std::nullopt;
  BodyFile file = read_body_file(part.file, converts ? Numbers::in_units : Numbers::as_they_stand, ranks, selection);
  if (!part.system.empty() && file.catalogue.systems.empty())
    throw UsageError(fmt::format("{} is no table of exoplanets, so it has no system to choose", part.file));
  const bool is_foreign_box = file.scale_factor > 0 && !file.saved;
  const bool has_box = scene.physics[setting::kBox] || scene.amounts.contains(&setting::kBox);
  if (is_foreign_box && file.box == 0 && !has_box && scene.physics[setting::kBoundary] != Boundary::open)
    guess_box(file);
  settle_heat(file, part, scene, units != nullptr ? *units : file.units);
  const bool is_periodic = scene.physics[setting::kBoundary] ? scene.physics[setting::kBoundary] == Boundary::periodic
                                                             : has_box || scene.cosmology;
  if (is_foreign_box && !is_periodic && (file.box > 0 || !scene.physics[setting::kBoundary]) && !fills_its_box(file))
    cut_out(file, converts);
  const bool differs = units != nullptr && !file.units.counts_as(*units) && file.units.gravity();
  if (differs && converts && file.units.are_known() && units->are_known()) {
    convert_units(file, *units);
  } else if (differs && !(part.mass && part.size)) {
    const char* cause = !converts            ? "G is given"
                        : units->are_known() ? "its h is not known"
                                             : "the scene has no known units";
    file.notes.push_back(fmt::format("{} counts in {}, but its numbers are taken as they stand, because {}", part.file,
                                     list_units(file.units), cause));
  }
  return file;
}

Bodies take_from_file(const Component& part, BodyFile file, const Sampling& sampling) {
  if (file.bodies.is_domain() && sampling.count < file.bodies.whole_size()) refuse(Refused::thinning_on_ranks);
  Bodies bodies = sampling.count < file.bodies.size() ? subsample(file.bodies, sampling.count, sampling.seed)
                                                      : std::move(file.bodies);
  if (!part.mass && !part.size) return bodies;
  move_to_rest_frame(bodies);
  const double own_mass = global_mass(bodies);
  if (own_mass == 0 || file.gravity == 0) {
    throw Error(fmt::format("{}: bodies without mass or gravity cannot be rescaled", part.file));
  }
  const double mass = part.mass.value_or(own_mass) / own_mass;
  const double length = part.size ? *part.size / global_extent_of(bodies).radius(0.5) : 1;
  const double speed = std::sqrt(sampling.gravity / file.gravity * mass / length);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    bodies.mass[i] *= mass;
    bodies.position[i] = length * bodies.position[i];
    bodies.velocity[i] = speed * bodies.velocity[i];
  }
  scale_own_lengths(bodies, length);
  scale_energies(bodies, speed * speed);
  for (GasState& gas : bodies.gas) gas.birth *= length / speed;
  for (auto& [body, globe] : bodies.globes) globe.figure.day *= length / speed;
  rescale(bodies.columns, length, length / speed, mass);
  return bodies;
}

}  // namespace virial
