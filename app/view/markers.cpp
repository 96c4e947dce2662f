#include "app/view/markers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>

#include "app/view/close_ups.hpp"
#include "app/view/colours.hpp"
#include "app/view/complexions.hpp"
#include "sim/core/spelling.hpp"

namespace virial::app {
namespace {

constexpr double kLeastShining = 0.02;  // of the heaviest mass

struct Disc {
  std::size_t marker;
  glm::vec2 centre;
  float depth;
  float radius;
  glm::vec4 colour;
  bool is_to_scale;
  float opacity;  ///< it fades as the traced world shows through
};

glm::vec4 colour_of(std::size_t index, const Appearance& appearance, const Look& look, const Vec3& velocity,
                    const Vec3& sight) {
  static const std::map<std::string, glm::vec3> kKnown{
      {"sun", {1, 0.78, 0.35}},        {"mercury", {0.72, 0.68, 0.64}}, {"venus", {0.96, 0.84, 0.6}},
      {"earth", {0.35, 0.62, 1}},      {"emb", {0.35, 0.62, 1}},        {"moon", {0.8, 0.8, 0.8}},
      {"mars", {0.95, 0.46, 0.3}},     {"jupiter", {0.92, 0.72, 0.52}}, {"saturn", {0.94, 0.86, 0.6}},
      {"uranus", {0.6, 0.9, 0.92}},    {"neptune", {0.36, 0.5, 1}},     {"pluto", {0.82, 0.72, 0.62}},
      {"io", {0.95, 0.85, 0.4}},       {"europa", {0.8, 0.88, 0.96}},   {"ganymede", {0.76, 0.66, 0.56}},
      {"callisto", {0.56, 0.54, 0.58}}};
  const render::Palette& palette = palette_for(look.colour);
  const Marker& marker = appearance.markers[index];
  if (look.shows_motion()) {
    const double speed =
        look.colour == Colouring::speed ? norm(velocity) : 0.5 * (appearance.scales.speed + dot(velocity, sight));
    const double place = speed / appearance.scales.speed;
    return to_srgb(palette.ramp.at(place > 0 ? static_cast<std::size_t>(255 * std::min(place, 1.0)) : 0));
  }
  if (const std::optional<Paint> paint = marker.look_in(look).colour)
    return to_srgb(palette.origins.at(static_cast<std::size_t>(*paint)));
  if (marker.type == BodyType::black_hole) return {1, 0.72, 0.38, 1};
  if (const auto known = kKnown.find(plain_spelling(marker.name)); known != kKnown.end()) return {known->second, 1};
  if (const auto star =
          marker.globe.radius > 0 && !marker.globe.is_lit() ? star_colour(marker, appearance.scales) : std::nullopt)
    return to_srgb(*star * *star);
  if (appearance.markers.size() > kFewBodies) return to_srgb(palette.tints.at(marker.tint));
  return to_srgb(palette.origins.at(index % render::kOrigins));
}

void draw_disc(render::Canvas& canvas, const Lens& lens, const Markers::Sitting& now, const Look& look,
               const Disc& disc, std::size_t heaviest) {
  const std::vector<Marker>& markers = now.appearance.markers;
  const Marker& marker = markers[disc.marker];
  // With nothing bright behind it, a shadow needs an outline.
  if (marker.type == BodyType::black_hole && now.appearance.all_marked() && !look.has_sky_file())
    canvas.ring(disc.centre, disc.radius + 1, 0.003F * lens.side(), {1, 0.86, 0.62, 0.7F * (1 - disc.opacity)});
  if (disc.opacity == 0) return;
  const glm::vec4 colour(glm::vec3(disc.colour), disc.opacity);
  if (marker.type == BodyType::black_hole) {
    canvas.glow(disc.centre, 6 * disc.radius, colour);
    canvas.planet(disc.centre, disc.radius, {0, 0, 0, disc.opacity}, {});
    canvas.ring(disc.centre, 1.1F * disc.radius, 0.25F * disc.radius, {1, 0.86, 0.62, disc.opacity});
  } else if (!marker.globe.is_lit() &&
             (marker.mass >= kLeastShining * markers[heaviest].mass || markers.size() > kFewBodies ||
              markers[heaviest].type == BodyType::black_hole)) {
    canvas.glow(disc.centre, 9 * disc.radius, colour);
    canvas.star(disc.centre, disc.radius, colour);
  } else {
    const Vec3 to_light = markers[heaviest].globe.is_lit()
                              ? kDistantSun
                              : now.motion[heaviest].position - now.motion[disc.marker].position;
    const glm::dvec2 across(dot(to_light, lens.axes().right), -dot(to_light, lens.axes().up));
    canvas.planet(disc.centre, disc.radius, colour, across / std::max(norm(to_light), DBL_MIN));
  }
}

struct Ball {
  std::size_t marker;
  Vec3 centre;
  double radius;
  float pixels;
};

std::vector<Ball> balls_of(const Markers::Sitting& now, const Lens& lens, const Look& look) {
  std::vector<Ball> balls;
  for (std::size_t i = 0; i < now.motion.size(); ++i) {
    const Marker& marker = now.appearance.markers[i];
    const auto pixels = static_cast<float>(apparent_radius(now.appearance, marker, now.motion[i].position, lens));
    const bool is_ahead = dot(now.motion[i].position - lens.eye(), lens.target() - lens.eye()) > 0;
    if (pixels > 2 && is_ahead && marker.shows_in(look) && marker.type != BodyType::black_hole)
      balls.push_back({i, now.motion[i].position, marker.globe.radius, pixels});
  }
  return balls;
}

bool is_behind_world(std::span<const Ball> balls, const Lens& lens, const Vec3& point, std::size_t own) {
  const Vec3 way = lens.toward(point);
  return std::ranges::any_of(balls, [&](const Ball& ball) {
    return ball.marker != own && dot(ball.centre - lens.eye(), way) > 0 && dot(point - ball.centre, way) > 0 &&
           norm(cross(ball.centre - lens.eye(), way)) < ball.radius;
  });
}

/// Of the trail of a body with this share of the heaviest's mass, in radians.
float turning_limit(const BodyFrame& frame, double share) {
  return frame.moves() ? 300.0F : share < kLeastShining ? 8.0F : 60.0F;
}

/// From afar, a moon would only blot its planet.
bool is_lost_in_planet(const Disc& moon, std::span<const Disc> earlier, std::span<const Marker> markers) {
  return markers[moon.marker].globe.kind == BodyKind::moon && std::ranges::any_of(earlier, [&](const Disc& other) {
           return markers[other.marker].mass > markers[moon.marker].mass && !other.is_to_scale &&
                  glm::distance(other.centre, moon.centre) < other.radius;
         });
}

/// The heaviest come first.
std::vector<Label> names_of(std::vector<Disc> discs, const Appearance& appearance) {
  std::ranges::stable_sort(discs, std::greater(), [&](const Disc& disc) {
    return std::pair(appearance.markers[disc.marker].mass, ~disc.marker);
  });
  std::vector<Label> labels;
  for (const Disc& disc : discs) {
    const std::string& name = appearance.markers[disc.marker].name;
    if (!name.empty()) labels.push_back({disc.centre, disc.radius, glm::mix(disc.colour, glm::vec4(1), 0.55F), name});
  }
  return labels;
}

void draw_orbit(render::Canvas& canvas, const Lens& lens, const Markers::Sitting& now, std::size_t marker,
                glm::vec4 colour) {
  const std::vector<Marker>& markers = now.appearance.markers;
  const Motion& body = now.motion[marker];
  const std::optional<Barycentre> primary =
      find_primary(now.appearance, now.motion, markers[marker].mass, body.position);
  if (!primary) return;
  const Barycentre& centre = *primary;
  draw_curve(canvas, lens,
             conic_through(body.position - centre.position, body.velocity - centre.velocity,
                           now.instant.gravity * (markers[marker].mass + centre.mass)),
             centre.position, {glm::vec3(colour), 0.45F * colour.a});
}

void draw_lagrange_points(render::Canvas& canvas, const Lens& lens, const BodyFrame& frame,
                          std::vector<Label>& labels) {
  constexpr glm::vec4 kColour{0.6, 0.95, 0.75, 0.95};
  const float arm = std::max(3.0F, 0.007F * lens.side());
  int number = 0;
  for (const Vec3& point : frame.lagrange_points()) {
    ++number;
    const std::optional<glm::vec3> seen = lens.project(point);
    if (!seen) continue;
    for (const glm::vec2 half : {glm::vec2(arm, 0), {0, arm}})
      canvas.line(glm::vec2(*seen) - half, glm::vec2(*seen) + half, arm / 3.5F, kColour);
    labels.push_back({*seen, arm / 2, kColour, fmt::format("L{}", number)});
  }
}

}  // namespace

void draw_labels(Layout& layout, const Lens& lens, std::span<const Label> labels) {
  const float height = std::max(11.0F, 0.021F * lens.side());
  const Box picture{lens.area().corner, lens.area().corner + lens.size()};
  // Where the faces of a sphere overlap, a name would show twice.
  const float reach = (lens.optics() == Optics::flat   ? 2
                       : lens.optics() == Optics::dome ? 0.5F
                                                       : 0.33F) *
                      std::max(picture.size().x, picture.size().y);
  for (const Label& label : labels) {
    const glm::vec2 size(layout.canvas().text_width(height, label.text), height);
    for (const glm::vec2 side : {glm::vec2(1, -1), {-1, -1}, {1, 1}, {-1, 1}}) {
      const glm::vec2 middle =
          label.centre + side * (glm::vec2(label.radius + 0.3F * height, 0.6F * label.radius) + size / 2.0F);
      const Box box{middle - size / 2.0F, middle + size / 2.0F};
      if (!picture.holds(box) || glm::length(glm::abs(middle - picture.at({0.5, 0.5})) + size / 2.0F) > reach ||
          !layout.claim(box))
        continue;
      layout.canvas().text(box.low, {0, 0.15}, height, label.colour, label.text);
      break;
    }
  }
}

void draw_curve(render::Canvas& canvas, const Lens& lens, std::span<const Vec3> points, const Vec3& offset,
                glm::vec4 colour) {
  for (std::size_t i = 1; i < points.size(); ++i) {
    const std::optional<glm::vec3> from = lens.project(offset + points[i - 1]);
    const std::optional<glm::vec3> to = lens.project(offset + points[i]);
    if (from && to) canvas.line(*from, *to, 0.0018F * lens.side(), colour);
  }
}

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
void Markers::draw_trail(render::Canvas& canvas, const Lens& lens, const Sitting& now, double length,
                         float most_turning, std::size_t marker, glm::vec2 head, glm::vec4 colour) const {
  const float side = lens.side();
  float turning = 0;
  glm::vec2 heading(0);
  for (std::size_t i = trail_.size(); i-- > 0;) {
    const Footprint& footprint = trail_[i];
    const float left =
        1 - std::max(static_cast<float>((now.instant.seconds - footprint.seconds) / length), turning / most_turning);
    const std::optional<glm::vec3> seen = lens.project(
        now.frame.basis().place(now.frame.basis_at(footprint.positions).local(footprint.positions[marker])));
    if (left <= 0 || !seen) return;
    const glm::vec2 point(*seen);
    if (glm::distance(point, head) < 0.004F * side) continue;
    const glm::vec2 direction = glm::normalize(point - head);
    if (heading != glm::vec2(0)) turning += std::acos(std::clamp(glm::dot(heading, direction), -1.0F, 1.0F));
    canvas.line(head, point, side * (0.0018F + 0.0028F * left), {glm::vec3(colour), 0.9F * left * colour.a});
    head = point;
    heading = direction;
  }
}

std::vector<Label> Markers::draw(render::Canvas& canvas, const Lens& lens, const Look& look, const Sitting& now) const {
  const Appearance& appearance = now.appearance;
  const Instant& instant = now.instant;
  const std::vector<Marker>& markers = appearance.markers;
  if (markers.empty() || instant.markers.size() != markers.size()) return {};
  const auto position_of = [&](std::size_t i) { return now.motion[i].position; };
  const auto heaviest =
      static_cast<std::size_t>(std::ranges::max_element(markers, {}, &Marker::mass) - markers.begin());
  const float side = lens.side();
  const float largest = side * (markers.size() > kFewBodies ? 0.004F : appearance.all_marked() ? 0.019F : 0.009F);

  const std::vector<Ball> balls = balls_of(now, lens, look);
  // Trails and orbits would be drawn across a world that is near.
  const float guides =
      balls.empty() ? 1 : 1 - glm::smoothstep(0.03F, 0.08F, std::ranges::max(balls, {}, &Ball::pixels).pixels / side);
  std::vector<Disc> discs;
  for (std::size_t i = 0; i < markers.size(); ++i) {
    const std::optional<glm::vec3> seen = lens.project(position_of(i));
    if (!seen || !markers[i].shows_in(look) || glm::length(glm::vec2(*seen)) > 100 * side) continue;
    const double share = markers[heaviest].mass > 0 ? markers[i].mass / markers[heaviest].mass : 1;
    const auto size = static_cast<float>(std::max({0.27, 0.85 * std::pow(share, 0.055), std::cbrt(share)}));
    const auto to_scale = static_cast<float>(apparent_radius(appearance, markers[i], position_of(i), lens));
    const float least = largest * size * std::clamp(1 / seen->z, 0.5F, 3.0F);
    const Disc disc{i,
                    *seen,
                    seen->z,
                    std::max(least, std::min(to_scale, 100 * side)),
                    colour_of(i, appearance, look, instant.markers[i].velocity - instant.frame.velocity,
                              lens.toward(position_of(i))),
                    to_scale > least,
                    look.shows_motion() ? 1 : 1 - glm::smoothstep(0.7F, 1.6F, to_scale / least)};
    if (is_lost_in_planet(disc, discs, markers) || is_behind_world(balls, lens, position_of(i), i)) continue;
    discs.push_back(disc);
    const glm::vec4 guide(glm::vec3(disc.colour), guides);
    if (guides == 0) continue;
    if (look.orbits && markers.size() <= kFewBodies) draw_orbit(canvas, lens, now, i, guide);
    if (look.trails > 0) draw_trail(canvas, lens, now, look.trails, turning_limit(now.frame, share), i, *seen, guide);
  }

  std::ranges::stable_sort(discs, std::greater(), &Disc::depth);
  for (const Disc& disc : discs) draw_disc(canvas, lens, now, look, disc, heaviest);
  std::vector<Label> labels = look.names ? names_of(std::move(discs), appearance) : std::vector<Label>();
  if (look.lagrange_points) draw_lagrange_points(canvas, lens, now.frame, labels);
  return labels;
}

}  // namespace virial::app
