#include "app/view/markers.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>

#include "app/view/colours.hpp"
#include "sim/core/spelling.hpp"

namespace virial::app {
namespace {

constexpr double kLeastShining = 0.02;        // of the heaviest mass
constexpr Vec3 kDistantSun{-0.8, -0.5, 0.4};  // lights a system without a star

struct Disc {
  std::size_t marker;
  glm::vec2 centre;
  float depth;
  float radius;
  glm::vec4 colour;
};

float side_of(const Lens& lens) { return static_cast<float>(std::min(lens.size().x, lens.size().y)); }

glm::vec4 colour_of(std::size_t index, const Appearance& appearance, const Look& look, const Vec3& velocity,
                    const Vec3& sight) {
  static const std::map<std::string, glm::vec3> kKnown{
      {"sun", {1, 0.78, 0.35}},     {"mercury", {0.72, 0.68, 0.64}}, {"venus", {0.96, 0.84, 0.6}},
      {"earth", {0.35, 0.62, 1}},   {"emb", {0.35, 0.62, 1}},        {"moon", {0.8, 0.8, 0.8}},
      {"mars", {0.95, 0.46, 0.3}},  {"jupiter", {0.92, 0.72, 0.52}}, {"saturn", {0.94, 0.86, 0.6}},
      {"uranus", {0.6, 0.9, 0.92}}, {"neptune", {0.36, 0.5, 1}}};
  const render::Palette& palette = palette_for(look.colour);
  const Marker& marker = appearance.markers[index];
  if (look.shows_motion()) {
    const double speed =
        look.colour == Colouring::speed ? norm(velocity) : 0.5 * (appearance.scales.speed + dot(velocity, sight));
    const double place = speed / appearance.scales.speed;
    return to_srgb(palette.ramp.at(place > 0 ? static_cast<std::size_t>(255 * std::min(place, 1.0)) : 0));
  }
  if (marker.type == BodyType::black_hole) return {1, 0.72, 0.38, 1};
  if (const auto known = kKnown.find(plain_spelling(marker.name)); known != kKnown.end()) return {known->second, 1};
  if (appearance.markers.size() > kFewBodies)
    return to_srgb(palette.tints.at(appearance.styles.each[marker.body].tint));
  return to_srgb(palette.origins.at(index % render::kOrigins));
}

/// The heaviest come first, and a name that would cover another is left out.
void draw_names(render::Canvas& canvas, std::vector<Disc> discs, const Appearance& appearance, float side) {
  std::ranges::stable_sort(discs, std::greater(), [&](const Disc& disc) {
    return std::pair(appearance.markers[disc.marker].mass, ~disc.marker);
  });
  const float height = std::max(11.0F, 0.021F * side);
  std::vector<glm::vec4> taken;
  for (const Disc& disc : discs) {
    const std::string& name = appearance.markers[disc.marker].name;
    if (name.empty()) continue;
    const glm::vec2 low = disc.centre + glm::vec2(disc.radius + 0.3F * height, -0.6F * disc.radius - height);
    const glm::vec2 high = low + glm::vec2(canvas.text_width(height, name), height);
    const auto overlaps = [&](glm::vec4 box) {
      return low.x < box.z && box.x < high.x && low.y < box.w && box.y < high.y;
    };
    if (std::ranges::any_of(taken, overlaps)) continue;
    taken.emplace_back(low, high);
    canvas.text(low, {0, 0.15}, height, glm::mix(disc.colour, glm::vec4(1), 0.55F), name);
  }
}

}  // namespace

void Markers::follow(const Instant& instant) {
  const double first_new =
      instant.footprints.empty() ? std::nextafter(instant.seconds, HUGE_VAL) : instant.footprints.front().seconds;
  while (!trail_.empty() && trail_.back().seconds >= first_new) trail_.pop_back();
  for (const Footprint& footprint : instant.footprints) {
    if (footprint.positions.size() == instant.markers.size()) trail_.push_back(footprint);
  }
  while (!trail_.empty() && trail_.front().seconds < instant.seconds - Look::kLongestTrail) trail_.pop_front();
}

// A trail also fades as it turns, so that a fast orbit is not drawn over itself.
void Markers::draw_trail(render::Canvas& canvas, const Lens& lens, double seconds, double length, float most_turning,
                         std::size_t marker, glm::vec2 head, glm::vec4 colour) const {
  const float side = side_of(lens);
  float turning = 0;
  glm::vec2 heading(0);
  for (std::size_t i = trail_.size(); i-- > 0;) {
    const Footprint& footprint = trail_[i];
    const float left = 1 - std::max(static_cast<float>((seconds - footprint.seconds) / length), turning / most_turning);
    const std::optional<glm::vec3> seen = lens.project(footprint.positions[marker]);
    if (left <= 0 || !seen) return;
    const glm::vec2 point(*seen);
    if (glm::distance(point, head) < 0.004F * side) continue;
    const glm::vec2 direction = glm::normalize(point - head);
    if (heading != glm::vec2(0)) turning += std::acos(std::clamp(glm::dot(heading, direction), -1.0F, 1.0F));
    canvas.line(head, point, side * (0.0018F + 0.0028F * left), {glm::vec3(colour), 0.9F * left});
    head = point;
    heading = direction;
  }
}

void Markers::draw(render::Canvas& canvas, const Lens& lens, const Look& look, const Appearance& appearance,
                   const Instant& instant, double lead) const {
  const std::vector<Marker>& markers = appearance.markers;
  if (markers.empty() || instant.markers.size() != markers.size()) return;
  const auto position_of = [&](std::size_t i) {
    return instant.markers[i].position + lead * instant.markers[i].velocity;
  };
  const auto heaviest =
      static_cast<std::size_t>(std::ranges::max_element(markers, {}, &Marker::mass) - markers.begin());
  const float side = side_of(lens);
  const float largest = side * (markers.size() > kFewBodies ? 0.004F : appearance.all_marked() ? 0.019F : 0.009F);

  std::vector<Disc> discs;
  for (std::size_t i = 0; i < markers.size(); ++i) {
    const std::optional<glm::vec3> seen = lens.project(position_of(i));
    if (!seen || !look.shows(markers[i].type) || glm::length(glm::vec2(*seen)) > 100 * side) continue;
    const double share = markers[heaviest].mass > 0 ? markers[i].mass / markers[heaviest].mass : 1;
    const auto size = static_cast<float>(std::max({0.27, 0.85 * std::pow(share, 0.055), std::cbrt(share)}));
    const auto to_scale = static_cast<float>(markers[i].globe.radius * lens.pixels_per_length() / seen->z);
    discs.push_back({i, *seen, seen->z,
                     std::max(largest * size * std::clamp(1 / seen->z, 0.5F, 3.0F), std::min(to_scale, 100 * side)),
                     colour_of(i, appearance, look, instant.markers[i].velocity - instant.frame.velocity,
                               lens.toward(position_of(i)))});
    if (look.trails > 0)
      draw_trail(canvas, lens, instant.seconds, look.trails, share < kLeastShining ? 8 : 60, i, *seen,
                 discs.back().colour);
  }

  std::ranges::stable_sort(discs, std::greater(), &Disc::depth);
  for (const Disc& disc : discs) {
    const Marker& marker = markers[disc.marker];
    if (marker.type == BodyType::black_hole) {
      canvas.glow(disc.centre, 6 * disc.radius, disc.colour);
      canvas.planet(disc.centre, disc.radius, {0, 0, 0, 1}, {});
      canvas.ring(disc.centre, 1.1F * disc.radius, 0.25F * disc.radius, {1, 0.86, 0.62, 1});
    } else if (!marker.globe.is_planet &&
               (marker.mass >= kLeastShining * markers[heaviest].mass || markers.size() > kFewBodies)) {
      canvas.glow(disc.centre, 9 * disc.radius, disc.colour);
      canvas.star(disc.centre, disc.radius, disc.colour);
    } else {
      const Vec3 to_light =
          markers[heaviest].globe.is_planet ? kDistantSun : position_of(heaviest) - position_of(disc.marker);
      const glm::dvec2 across(dot(to_light, lens.axes().right), -dot(to_light, lens.axes().up));
      canvas.planet(disc.centre, disc.radius, disc.colour, across / std::max(norm(to_light), DBL_MIN));
    }
  }
  if (look.names) draw_names(canvas, std::move(discs), appearance, side);
}

}  // namespace virial::app
