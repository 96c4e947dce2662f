#include "sim/scene/components.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/errors.hpp"
#include "sim/core/extent.hpp"
#include "sim/io/formats.hpp"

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
  for (Disc* disc : {&galaxy.disc, &galaxy.young_disc}) {
    *disc = {mass * disc->mass, length * disc->scale_radius, length * disc->scale_height, disc->toomre_q};
  }
  for (Spheroid* sphere : {&galaxy.bulge, &galaxy.halo}) {
    *sphere = {mass * sphere->mass, length * sphere->scale_radius, length * sphere->cutoff};
  }
  return galaxy;
}

}  // namespace

double mass_of(const Component& model) {
  return model.mass.value_or(model.galaxy.mass() > 0 ? model.galaxy.mass() : 1);
}

double size_of(const Component& model) { return model.size.value_or(shape_of(model).size()); }

Bodies make_model(const Component& model, const Sampling& sampling) {
  Bodies bodies;
  if (model.model == Model::body) {
    bodies.add(mass_of(model), {}, {});
    bodies.type[0] = model.type;
    if (!model.name.empty()) bodies.names[0] = shorten_name(model.name);
    return bodies;
  }
  if (model.model == Model::galaxy) {
    // No disc is in equilibrium under a softening that dwarfs it; it then starts as for a milder one.
    Sampling mild = sampling;
    mild.softening = std::min(sampling.softening, 0.6 * size_of(model));
    return make_galaxy(galaxy_of(model), mild);
  }
  bodies =
      (model.model == Model::plummer ? make_plummer : make_uniform_sphere)(mass_of(model), size_of(model), sampling);
  for (Vec3& velocity : bodies.velocity) velocity = std::sqrt(model.virial_ratio) * velocity;
  return bodies;
}

BodyFile read_component(const Component& part, const Units* units, bool converts) {
  BodyFile file = read_body_file(part.file, converts ? Numbers::in_units : Numbers::as_they_stand);
  const bool differs = units != nullptr && file.units != *units && file.units.gravity();
  if (differs && converts && file.units.are_known() && units->are_known()) {
    convert_units(file, *units);
  } else if (differs && !(part.mass && part.size)) {
    const char* cause = !converts            ? "G is given"
                        : units->are_known() ? "its h is not known"
                                             : "the scene has no known units";
    file.notes.push_back(fmt::format("{} counts in {}, but its numbers are taken as they stand, because {}", part.file,
                                     list_units(file.units), cause));
  }
  if (converts && file.units.cosmic.length != 1) {
    file.notes.push_back(
        fmt::format("its comoving numbers, of scale factor {:g}, are taken as they stand; in a scene with [units] they "
                    "become physical",
                    file.units.cosmic.length));
  }
  return file;
}

Bodies take_from_file(const Component& part, BodyFile file, const Sampling& sampling) {
  Bodies bodies = sampling.count < file.bodies.size() ? subsample(file.bodies, sampling.count, sampling.seed)
                                                      : std::move(file.bodies);
  if (!part.mass && !part.size) return bodies;
  move_to_rest_frame(bodies);
  const double own_mass = total_mass(bodies);
  if (own_mass == 0 || file.gravity == 0) {
    throw Error(fmt::format("{}: bodies without mass or gravity cannot be rescaled", part.file));
  }
  const double mass = part.mass.value_or(own_mass) / own_mass;
  const double length = part.size ? *part.size / Extent(bodies.position).radius(0.5) : 1;
  const double speed = std::sqrt(sampling.gravity / file.gravity * mass / length);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    bodies.mass[i] *= mass;
    bodies.position[i] = length * bodies.position[i];
    bodies.velocity[i] = speed * bodies.velocity[i];
  }
  return bodies;
}

}  // namespace virial
