#include "app/view/close_ups.hpp"

#include <algorithm>
#include <numbers>

#include "app/view/complexions.hpp"

namespace virial::app {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

Vec3 unit_or(const Vec3& vector, const Vec3& otherwise) {
  return std::isnormal(norm(vector)) ? vector / norm(vector) : otherwise;
}

/// The star whose light is strongest there.
std::optional<std::size_t> sun_of(const Markers::Sitting& now, const Vec3& place) {
  std::optional<std::size_t> sun;
  double most = 0;
  for (std::size_t i = 0; i < now.motion.size(); ++i) {
    const Marker& marker = now.appearance.markers[i];
    const double light =
        std::pow(marker.mass / now.appearance.total_mass, 3.5) / std::pow(norm(now.motion[i].position - place), 2);
    if (marker.globe.is_lit() || marker.type == BodyType::black_hole || !(light > most)) continue;
    most = light;
    sun = i;
  }
  return sun;
}

void turn(render::World& world, const Markers::Sitting& now, std::size_t which, const Lens& lens, double time) {
  const Marker& marker = now.appearance.markers[which];
  const Figure& figure = marker.globe.figure;
  const Vec3 east = unit_or(cross(figure.pole, {1, 0, 0}), {0, 1, 0});
  const Vec3 first = cross(east, figure.pole);
  double angle = figure.day > 0 ? kTurn * std::fmod(time / figure.day, 1.0) : 0;
  const Vec3& place = now.motion[which].position;
  if (const std::optional<double> date = now.appearance.scales.units.date_at(time); date && marker.name == "Earth") {
    constexpr double kAheadOfUniversalTime = 69.0 / 86400;
    angle = kTurn *
            std::fmod(0.7790572732640 + 1.00273781191135448 * (*date - kAheadOfUniversalTime - 2451545), 1.0);  // IERS
  } else if (marker.globe.kind == BodyKind::moon) {
    // Tides keep one face to the planet.
    if (const auto planet = find_primary(now.appearance, now.motion, marker.mass, place))
      angle = std::atan2(dot(planet->position - place, east), dot(planet->position - place, first));
  }
  const Vec3 meridian = std::cos(angle) * first + std::sin(angle) * east;
  world.axes = {lens.turned(meridian), lens.turned(cross(figure.pole, meridian)), lens.turned(figure.pole)};
  world.turned = static_cast<float>(angle);
}

void light(render::World& world, const Markers::Sitting& now, std::size_t which, const Lens& lens) {
  const std::vector<Marker>& markers = now.appearance.markers;
  const Vec3& place = now.motion[which].position;
  const double radius = markers[which].globe.radius;
  const std::optional<std::size_t> sun = sun_of(now, place);
  const double distance = sun ? norm(now.motion[*sun].position - place) : HUGE_VAL;
  const Vec3 to_sun = unit_or(sun ? now.motion[*sun].position - place : kDistantSun, {0, 0, 1});
  const double sun_radius = sun ? markers[*sun].globe.radius / distance : 0;
  world.to_sun = lens.turned(to_sun);
  world.sun_radius = static_cast<float>(sun_radius);
  auto* caster = world.casters.begin();
  for (std::size_t i = 0; i < markers.size() && caster != world.casters.end(); ++i) {
    const Vec3 offset = now.motion[i].position - place;
    const double along = dot(offset, to_sun);
    const double size = markers[i].globe.radius;
    const double reach = render::kRingReach * radius;
    if (i == which || i == sun || size < 1e-3 * (radius + along * sun_radius) || along < -reach || along > distance ||
        norm(cross(offset, to_sun)) > reach + size + along * sun_radius)
      continue;
    *caster++ = {lens.turned(offset / radius), size / radius};
  }
}

render::Rock rock_of(const Markers::Sitting& now, const Lens& lens, const Look& look) {
  const Scales& scales = now.appearance.scales;
  const std::optional<std::size_t> sun = sun_of(now, lens.target());
  const Vec3 to_sun = unit_or(sun ? now.motion[*sun].position - lens.target() : kDistantSun, {0, 0, 1});
  const Vec3 aside = unit_or(cross(to_sun, {0, 0, 1}), {1, 0, 0});
  const glm::vec3 up = lens.turned({0, 0, lens.eye().z < lens.target().z ? -1.0 : 1.0});
  const glm::vec3 target = lens.turned((lens.target() - lens.eye()) / scales.radius);
  return {.spacing = static_cast<float>(scales.rock_spacing / scales.radius),
          .colouring = look.colour == Colouring::origin        ? render::Rock::Colouring::origin
                       : look.colour == Colouring::temperature ? render::Rock::Colouring::temperature
                       : look.colour == Colouring::material    ? render::Rock::Colouring::material
                                                               : render::Rock::Colouring::natural,
          .target = target,
          .sun_axes = {lens.turned(aside), lens.turned(cross(to_sun, aside)), lens.turned(to_sun)},
          .cut = look.cut_away ? glm::vec4(up, -glm::dot(up, target)) : glm::vec4(0)};
}

}  // namespace

bool shows_surface(const Appearance& appearance, const Look& look) {
  return appearance.is_rock && (look.colour <= Colouring::origin || look.colour == Colouring::temperature ||
                                look.colour == Colouring::material);
}

double apparent_radius(const Appearance& appearance, const Marker& marker, const Vec3& position, const Lens& lens) {
  const double distance = norm(position - lens.eye());
  const double focal_length = lens.pixels_per_length() * lens.target_distance();
  if (marker.type != BodyType::black_hole) return focal_length * marker.globe.radius / distance;
  const double angle = appearance.gravitational_radius(marker) / distance;
  return focal_length * std::max(std::sqrt(27) * angle, std::sqrt(4 * angle) / 12);
}

render::CloseUp close_up_of(const Markers::Sitting& now, const Lens& lens, const Look& look, double time) {
  constexpr std::size_t kMostWorlds = 12;
  const Appearance& appearance = now.appearance;
  const std::vector<Marker>& markers = appearance.markers;
  const double unit = appearance.scales.radius;
  std::vector<std::pair<double, std::size_t>> large;
  for (std::size_t i = 0; i < markers.size() && now.motion.size() == markers.size(); ++i) {
    const double pixels = apparent_radius(appearance, markers[i], now.motion[i].position, lens);
    const double least =
        markers[i].type == BodyType::black_hole ? 0.25 : 0.0012 * lens.side();  // its marker still covers it
    if (pixels > least && markers[i].shows_in(look) &&
        norm(now.motion[i].position - lens.eye()) > 1.0001 * markers[i].globe.radius)
      large.emplace_back(pixels, i);
  }
  std::ranges::sort(large, std::greater());

  render::CloseUp close_up{.grains = appearance.count() - markers.size()};
  for (const auto& [pixels, i] : large) {
    const glm::vec3 centre = lens.turned((now.motion[i].position - lens.eye()) / unit);
    if (markers[i].type == BodyType::black_hole) {
      close_up.holes.push_back({centre, static_cast<float>(appearance.gravitational_radius(markers[i]) / unit)});
      close_up.per_light = static_cast<float>(appearance.scales.speed / appearance.scales.units.physical().light_speed);
    } else if (close_up.worlds.size() < kMostWorlds && !look.shows_motion()) {
      render::World& world = close_up.worlds.emplace_back(complexion_of(markers[i], appearance.scales));
      world.centre = centre;
      world.radius = static_cast<float>(markers[i].globe.radius / unit);
      world.flattening = static_cast<float>(markers[i].globe.figure.flattening);
      turn(world, now, i, lens, time);
      light(world, now, i, lens);
    }
  }
  if (shows_surface(appearance, look) && look.shows(BodyType::gas)) close_up.rock = rock_of(now, lens, look);
  const bool has_planets =
      appearance.is_rock || std::ranges::any_of(markers, [](const Marker& marker) { return marker.globe.is_lit(); });
  close_up.sky = look.sky == "auto" ? (has_planets ? "stars" : "") : look.sky == "none" ? "" : look.sky;
  close_up.to_source =
      glm::transpose(glm::mat3(lens.turned({1, 0, 0}), lens.turned({0, 1, 0}), lens.turned({0, 0, 1})));
  return close_up;
}

}  // namespace virial::app
