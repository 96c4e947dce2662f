#include "app/view/complexions.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "render/embedded.hpp"
#include "sim/core/spelling.hpp"

namespace virial::app {
namespace {

using render::Surface;

struct Complexion {
  Surface surface;
  glm::vec3 colour;
  float contrast = 1;
  glm::vec4 air{0};
};

constexpr glm::vec4 kThinHaze{0.008, 0.011, 0.018, 0.003};

/// The colours and hazes are chosen by eye.
const std::map<std::string, Complexion>& known_worlds() {
  static const std::map<std::string, Complexion> kKnown{
      {"mercury", {Surface::rocky, {0.3, 0.27, 0.24}, 0.4}},
      {"venus", {Surface::cloudy, {0.95, 0.84, 0.62}, 0.2, {0.03, 0.028, 0.022, 0.005}}},
      {"earth", {Surface::earth, {0.1, 0.25, 0.6}, 1, {0.008, 0.024, 0.07, 0.005}}},
      {"moon", {Surface::rocky, {0.4, 0.38, 0.35}}},
      {"mars", {Surface::rocky, {0.58, 0.26, 0.11}, 1, {0.012, 0.01, 0.009, 0.004}}},
      {"jupiter", {Surface::banded, {0.74, 0.6, 0.44}, 1, kThinHaze}},
      {"saturn", {Surface::banded, {0.84, 0.63, 0.33}, 0.45, kThinHaze}},
      {"uranus", {Surface::banded, {0.48, 0.76, 0.82}, 0.05, kThinHaze}},
      {"neptune", {Surface::banded, {0.26, 0.5, 0.84}, 0.15, kThinHaze}},
      {"pluto", {Surface::rocky, {0.62, 0.47, 0.35}, 1.4}},
      {"io", {Surface::icy, {0.8, 0.66, 0.22}}},
      {"europa", {Surface::icy, {0.8, 0.76, 0.68}, 0.4}},
      {"ganymede", {Surface::rocky, {0.5, 0.44, 0.37}}},
      {"callisto", {Surface::rocky, {0.24, 0.21, 0.18}, 0.5}}};
  return kKnown;
}

Complexion guess_complexion(const Marker& marker, const Units& units) {
  const double radius = marker.globe.radius * units.size_of(kOfLength).value_or(0);
  const double density =
      marker.mass * units.size_of(kOfMass).value_or(0) / (4 * std::numbers::pi / 3 * std::pow(radius, 3));
  const auto pick = [&](std::initializer_list<const char*> names) {
    return known_worlds().at(std::data(names)[marker.id % names.size()]);
  };
  if (radius > 1.2e7) return radius > 4e7 ? pick({"jupiter", "saturn"}) : pick({"neptune", "uranus"});
  if (density > 0 && density < 2200) return pick({"europa"});
  return marker.globe.kind == BodyKind::planet ? pick({"mercury", "mars", "ganymede", "pluto"})
                                               : pick({"moon", "callisto"});
}

}  // namespace

std::optional<glm::vec3> star_colour(const Marker& star, const Scales& scales) {
  if (!scales.units.are_known()) return std::nullopt;
  const double kelvins = std::clamp(5772 * std::pow(star.mass / scales.units.physical().solar_mass,
                                                    star.mass < scales.units.physical().solar_mass ? 0.36 : 0.6),
                                    2300.0, 4e4);
  // Planck's law at three wavelengths, against 6,500 K.
  const glm::dvec3 quanta = 14388.0 / glm::dvec3(0.61, 0.55, 0.465);
  const glm::dvec3 colour = (glm::exp(quanta / 6500.0) - 1.0) / (glm::exp(quanta / kelvins) - 1.0);
  return colour / std::max({colour.r, colour.g, colour.b});
}

render::World complexion_of(const Marker& marker, const Scales& scales) {
  const std::string name = plain_spelling(marker.name);
  Complexion chosen = !marker.globe.is_lit()
                          ? Complexion{Surface::star, star_colour(marker, scales).value_or(glm::vec3(1, 0.85, 0.7))}
                      : known_worlds().contains(name) ? known_worlds().at(name)
                                                      : guess_complexion(marker, scales.units);
  if (chosen.surface == Surface::earth && render::earth_map_file().empty()) chosen.surface = Surface::cloudy;
  const std::string map = marker.globe.is_lit() ? marker.globe.texture : "";
  return {.surface = map.empty() ? chosen.surface : Surface::mapped,
          .colour = chosen.colour,
          .contrast = chosen.contrast,
          .seed = static_cast<std::uint32_t>(marker.id * 37 + 5),
          .air = chosen.air,
          .map = map,
          .has_saturns_rings = name == "saturn"};
}

}  // namespace virial::app
