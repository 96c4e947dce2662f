#include "sim/scene/real_sky.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"
#include "sim/core/calendar.hpp"
#include "sim/scene/components.hpp"
#include "sim/sky/carrier.hpp"
#include "sim/sky/galactic.hpp"

namespace virial {
namespace {

double date_of(const Units& units, double time) {
  const std::optional<double> date = units.date_at(time);
  if (!date || !units.are_known()) throw Error("the ephemeris needs a scene with a date and known units");
  return *date;
}

}  // namespace

double solar_gravity_in(const Units& units) {
  return kSolarGravity * std::pow(units.convert({1, "AU"}, kOfLength), 3) /
         std::pow(units.convert({1, "days"}, kOfTime), 2) / units.convert({1, "Msun"}, kOfMass);
}

Bodies solar_system_in(const Units& units, double time) {
  BodyFile file{.bodies = solar_system_at(date_of(units, time)), .units = solar_units()};
  convert_units(file, units);
  return std::move(file.bodies);
}

Bodies make_real_body(const Component& part, const Bodies& system, const Ranks& ranks) {
  const RealBody real = part.real.value_or(RealBody());
  Bodies body = select(system, std::array{real.which});
  body.id[0] = 0;
  body.type[0] = part.type;
  body.mass[0] = part.mass.value_or(body.mass[0]);
  body.position[0] = real.position.value_or(body.position[0]);
  body.velocity[0] = real.velocity.value_or(body.velocity[0]);
  body.names[0] = shorten_name(part.name);
  Globe& globe = body.globes[0];
  globe = {part.size.value_or(globe.radius), part.kind, part.figure ? figure_of(part) : globe.figure, part.texture};
  return keep_domain(std::move(body), ranks);
}

std::pair<Vec3, Vec3> carried_from_epoch(const Elements& elements, double epoch, const Units& units, double time) {
  const double date = date_of(units, time);
  const double length = units.convert({1, "AU"}, kOfLength);
  const double speed = units.convert({1, "AU/day"}, kOfSpeed);
  auto [position, velocity] =
      state_from(elements, solar_gravity_in(units) * units.convert({1, "Msun"}, kOfMass), units.time_at(epoch));
  position = position / length;
  velocity = velocity / speed;
  if (!Carrier(std::min(epoch, date), std::max(epoch, date)).carry(position, velocity, epoch, date))
    throw Error(fmt::format("the orbit of {} cannot be followed to {}", format_date(epoch, 1), format_date(date, 1)));
  return {length * position, speed * velocity};
}

Placement origin_of(const CatalogueFacts& catalogue, const Component& part, const Bodies& others,
                    std::span<const FixedField> fields, const Units& units) {
  if (catalogue.is_about_sun) {
    const std::optional<std::size_t> place = find_body(others, "Sun");
    if (!place) throw Error(fmt::format("the Sun must come before {}, whose bodies go round it", part.file));
    const Bodies sun = gather_places(others, std::array{static_cast<std::uint32_t>(*place)});
    return {sun.position[0], sun.velocity[0]};
  }
  const auto galaxy = std::ranges::find(fields, FieldModel::milky_way, &FixedField::model);
  if (!catalogue.is_galactic || galaxy == fields.end() || part.placement != Placement() || part.mass || part.size)
    return {};
  return {galaxy->position + Vec3{-galaxy->size, 0, units.convert({kSolarHeight, "pc"}, kOfLength)},
          Vec3{0, galaxy->speed, 0} + units.convert({1, "km/s"}, kOfSpeed) * kSolarMotion};
}

}  // namespace virial
