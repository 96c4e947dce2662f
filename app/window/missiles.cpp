// What the user throws in.

#include <algorithm>

#include "app/window/objects.hpp"
#include "common/errors.hpp"

namespace virial::app {

void UiState::throw_missile(Missile kind, const Vec3& position, const Vec3& velocity) {
  const Appearance& appearance = *status.appearance;
  Component part{.mass = missile_share * (appearance.total_mass > 0 ? appearance.total_mass : 1),
                 .placement = {position, velocity}};
  if (kind == Missile::black_hole) {
    part.model = Model::body;
    part.type = BodyType::black_hole;
    part.name = unused_name(appearance.markers, "Black hole");
  } else if (kind == Missile::rocky_planet) {
    part.model = Model::rocky_planet;
    part.share = missile_share;  // so that its bodies are like the others
  } else {
    part.model = kind == Missile::cluster ? Model::plummer : Model::galaxy;
    part.size = (kind == Missile::cluster ? 0.25 : 0.17) * appearance.scales.radius * std::sqrt(missile_share);
    part.share = std::clamp(missile_share, 0.1, 1.0);
    // A galaxy is tilted a little from facing the viewer.
    part.placement.inclination = director.pose().tilt - 30;
    part.placement.node = director.pose().azimuth;
  }
  look.hidden.at(static_cast<std::size_t>(BodyType::black_hole)) = false;
  simulation.throw_in(part);
}

std::optional<std::size_t> UiState::sun() const {
  const std::vector<Marker>& markers = status.appearance->markers;
  const auto heaviest = std::ranges::max_element(markers, {}, &Marker::mass);
  if (heaviest == markers.end() || 2 * heaviest->mass <= status.appearance->total_mass ||
      markers.size() != view.instant().markers.size())
    return std::nullopt;
  return heaviest - markers.begin();
}

void UiState::add_planet(const Lens& lens, glm::vec2 pixel) {
  const std::optional<std::size_t> primary = sun();
  const double gravity = status.physics.gravity.constant;
  if (!primary || gravity == 0) throw Error("a planet needs a body to go round, which outweighs all the rest");
  const std::vector<Marker>& markers = status.appearance->markers;
  const Motion& centre = view.instant().markers[*primary];
  Vec3 spin;
  for (std::size_t i = 0; i < markers.size(); ++i) {
    const Motion& body = view.instant().markers[i];
    spin += (markers[i].mass + 1e-15 * markers[*primary].mass) *
            cross(body.position - centre.position, body.velocity - centre.velocity);
  }
  const Vec3 axis = std::isnormal(norm(spin)) ? spin / norm(spin) : Vec3{0, 0, 1};
  // Seen edge-on, the plane is met at the depth of the target.
  Vec3 place = lens.unproject(pixel) - centre.position;
  const Vec3 sight = lens.toward(lens.unproject(pixel));
  const Vec3 way = std::abs(dot(sight, axis)) > 0.1 ? sight : axis;
  place -= dot(place, axis) / dot(way, axis) * way;
  if (!std::isnormal(norm(place))) return;
  Component planet{.model = Model::body, .kind = BodyKind::planet};
  std::size_t host = *primary;
  if (const std::optional<Barycentre> ruler =
          find_primary(*status.appearance, view.instant().markers, 0, centre.position + place);
      ruler && markers[ruler->heaviest].globe.kind == BodyKind::planet && ruler->heaviest != host) {
    host = ruler->heaviest;
    place += centre.position - view.instant().markers[host].position;
    place -= dot(place, axis) * axis;
    planet.kind = BodyKind::moon;
    planet.around = {markers[host].handle()};
  }
  planet.name = unused_name(status.appearance->markers, host == *primary ? "Planet" : "Moon");
  planet.mass = (host == *primary ? kEarthOverSun : kMoonOverEarth) * markers[host].mass;
  const double gm = gravity * (markers[host].mass + *planet.mass);
  planet.elements = elements_from(place, std::sqrt(gm / norm(place)) / norm(place) * cross(axis, place), gm);
  if (!spec.scene || status.steps > 0) return simulation.throw_in(planet);
  Description built = scene();
  built.components.push_back(planet);
  set_scene(built);
}

}  // namespace virial::app
