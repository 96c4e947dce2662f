#include "sim/scene/in_orbit.hpp"

#include <fmt/format.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/core/primaries.hpp"
#include "sim/scene/components.hpp"
#include "sim/scene/real_sky.hpp"

namespace virial {
namespace {

PointMass barycentre_named(std::span<const std::string> names, const Bodies& others) {
  std::vector<std::uint32_t> places;
  for (const std::string& name : names) {
    const std::optional<std::size_t> place = find_body(others, name);
    if (!place) throw Error(fmt::format("around: no earlier body is named {}", name));
    if (std::ranges::count(places, *place) > 0) throw Error(fmt::format("around: {} is named twice", name));
    places.push_back(*place);
  }
  const Bodies members = gather_places(others, places);
  PointMass all = point_mass_of(members, 0);
  for (std::size_t i = 1; i < members.size(); ++i) all.join(point_mass_of(members, i));
  return all;
}

/// The heaviest, with its companions inside the orbit.
PointMass usual_primary(double distance, const Bodies& others) {
  const Bodies heavy = gather_places(others, possible_primaries(others));
  std::vector<PointMass> candidates(heavy.size());
  for (std::size_t i = 0; i < heavy.size(); ++i) candidates[i] = point_mass_of(heavy, i);
  return heavy.size() > 0 ? with_companions(candidates, heaviest_of(heavy), distance) : PointMass();
}

}  // namespace

Bodies make_in_orbit(const Component& model, const Sampling& sampling, const Bodies& others, const Units& units) {
  const PointMass primary = model.around.empty()
                                ? usual_primary(model.elements ? model.elements->size() : model.belt.inner, others)
                                : barycentre_named(model.around, others);
  if (primary.mass == 0)
    throw Error("a belt, a ring or a body with elements needs an earlier body with mass to go around");
  Bodies bodies = model.is_belt()
                      ? make_belt(model.belt, model.model == Model::ring, mass_of(model), primary.mass, sampling)
                      : make_model(model, sampling);
  if (model.density) {
    const double radius =
        std::cbrt(mass_of(model) / static_cast<double>(sampling.count) / *model.density / (4 * std::numbers::pi / 3));
    for (std::size_t place = 0; place < sampling.count; ++place) bodies.globes[place] = {radius};
  }
  if (model.elements && bodies.size() > 0) {
    Elements elements = *model.elements;
    if (model.pericentre_date) elements.pericentre_time = units.time_at(*model.pericentre_date);
    std::tie(bodies.position[0], bodies.velocity[0]) =
        model.epoch ? carried_from_epoch(elements, *model.epoch, units, others.time)
                    : state_from(elements, sampling.gravity * (primary.mass + bodies.mass[0]), others.time);
  }
  place(bodies, model.placement);
  place(bodies, {primary.position, primary.velocity});
  return bodies;
}

}  // namespace virial
