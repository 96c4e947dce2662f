#include "sim/scene/encounter.hpp"

#include <algorithm>
#include <cmath>

#include "sim/scene/components.hpp"

namespace virial {

std::optional<Encounter> encounter_of(const Description& scene) {
  if (!scene.orbit || scene.orbit->impact || scene.orbit->mass_ratio) return std::nullopt;
  const Component& first = scene.components.at(0);
  const Component& second = scene.components.at(1);
  if (first.model == Model::file || second.model == Model::file || mass_of(first) == 0 || mass_of(second) == 0) {
    return std::nullopt;
  }
  return Encounter{mass_of(second) / mass_of(first),
                   scene.orbit->pericentre,
                   scene.orbit->eccentricity,
                   {first.placement.inclination, second.placement.inclination}};
}

void set_encounter(Description& scene, const Encounter& encounter) {
  const std::optional<Encounter> before = encounter_of(scene);
  if (!before || !scene.orbit) return;
  Component& second = scene.components[1];
  if (const double growth = encounter.mass_ratio / before->mass_ratio; growth != 1) {
    second.size = size_of(second) * std::sqrt(growth);
    second.mass = mass_of(second) * growth;
  }
  const double separation = std::max(scene.orbit->separation, 1.5 * encounter.pericentre);
  scene.orbit = {encounter.pericentre, encounter.eccentricity, separation};
  scene.components[0].placement.inclination = encounter.inclinations[0];
  second.placement.inclination = encounter.inclinations[1];
}

}  // namespace virial
