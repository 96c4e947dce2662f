#include "app/view/scene_view.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "app/view/close_ups.hpp"
#include "app/view/colours.hpp"
#include "app/view/quantities.hpp"

namespace virial::app {
namespace {

/// At the ramp's ends. Exposure slides them.
glm::vec2 density_decades(const Look& look, const Scales& scales) {
  if (scales.box > 0)
    return glm::dvec2(look.slab < 1 ? -0.75 : -0.45, look.slab < 1 ? 1.75 : 1.3) +
           std::log10(look.slab < 1 || !look.endless ? look.slab : 0.7) - look.exposure * std::log10(2.0);
  return (look.colour == Colouring::gas_density ? glm::dvec2(-0.9, 2) : glm::dvec2(-2.2, 2.3)) -
         look.exposure * std::log10(2.0);
}

std::optional<glm::mat4> to_milky_way(const Scales& scales, const Lens& lens) {
  if (!scales.milky_way) return std::nullopt;
  const double unit = 2 * scales.milky_way->size;
  const Vec3 eye = (lens.eye() - scales.milky_way->position) / unit;
  const glm::mat3 to_eye(lens.turned({1, 0, 0}), lens.turned({0, 1, 0}), lens.turned({0, 0, 1}));
  glm::mat4 transform(glm::transpose(to_eye) * static_cast<float>(scales.radius / unit));
  transform[3] = glm::dvec4(eye.x, eye.y, eye.z, 1);
  return transform;
}

}  // namespace

void SceneView::set_bodies(std::shared_ptr<const Appearance> appearance, const render::VertexWriter& writer,
                           bool with_velocities) {
  buffers_.reset();
  dressed_as_.clear();
  if (!appearance_ || !std::ranges::equal(appearance->markers, appearance_->markers, {}, &Marker::id, &Marker::id))
    markers_.forget();
  appearance_ = std::move(appearance);
  buffers_ = std::make_unique<render::BodyBuffers>(appearance_->styles, writer, with_velocities);
}

void SceneView::arrive(Instant instant) {
  buffers_->take_back();
  instant_ = std::move(instant);
  markers_.follow(instant_);
  if (comparison_run && instant_.comparison_run) comparison_run->arrive(*instant_.comparison_run);
}

std::vector<Motion> SceneView::marker_motion() const {
  std::vector<Motion> motion = instant_.markers;
  for (Motion& marker : motion) marker.position += lead_ * marker.velocity;
  return motion;
}

BodyFrame SceneView::frame(const Look& look) const {
  return {look, appearance_ ? appearance_->markers : std::span<const Marker>(), marker_motion()};
}

std::optional<Vec3> SceneView::followed(const Look& look) const {
  if (!instant_.followed) return std::nullopt;
  return frame(look).basis().local(instant_.followed->position + lead_ * instant_.followed->velocity);
}

// Where colours are measures, a part can only be hidden.
void SceneView::dress(const Look& look) {
  std::vector<PartLook> parts = look.parts;
  for (PartLook& part : parts)
    part = look.colour <= Colouring::origin ? part : PartLook{.of = part.of, .hide = part.hide, .tagged = part.tagged};
  if (std::exchange(dressed_as_, parts) != parts) buffers_->restyle(appearance_->styles_with(parts));
}

Look SceneView::possible(Look look) const {
  if (look.colour == Colouring::material && !appearance_->is_rock) look.colour = Colouring::population;
  if (look.shows_gas_alone() && !appearance_->has_live_gas()) look.colour = Colouring::density;

  return look;
}

void SceneView::begin(render::Renderer& renderer, glm::ivec2 size, const Look& wanted, int supersampling) {
  static_assert(render::kNewStarGroup == static_cast<unsigned>(BodyType::star));
  const Look look = possible(wanted);
  dress(look);
  const bool has_surface = shows_surface(*appearance_, look);
  const Scales& scales = appearance_->scales;
  const double opacity = scales.mass / (std::numbers::pi * scales.radius * scales.radius) / scales.dusty_column;
  constexpr std::array kColourings{render::Colouring::tint,          render::Colouring::origin,
                                   render::Colouring::speed,         render::Colouring::density,
                                   render::Colouring::line_of_sight, render::Colouring::gas_density,
                                   render::Colouring::temperature};
  renderer.begin(
      size,
      {.palette = &palette_for(look.colour),
       .colouring = has_surface && look.colour != Colouring::origin
                        ? render::Colouring::tint
                        : kColourings.at(static_cast<std::size_t>(std::min(look.colour, Colouring::temperature))),
       .shown_groups = shown_groups(look) & (has_surface ? ~1U : ~0U),
       .dust = static_cast<float>(look.dust),
       .gas_opacity = appearance_->has_live_gas() && appearance_->gas_is_dusty ? static_cast<float>(opacity) : 0,
       .evenness = scales.box > 0 ? 2.5F : 1,
       .bloom = static_cast<float>(look.bloom),
       .filmic = look.tone == Tone::filmic,
       .is_galaxy = scales.is_smooth,
       .has_spikes = look.telescope,
       .metered = look.auto_exposure,
       .stops = static_cast<float>(look.exposure),
       .density_decades = density_decades(look, scales)},
      supersampling);
}

render::Viewpoint SceneView::viewpoint_of(const Lens& lens, const Look& look, const ReferenceFrame& frame) const {
  const double box = appearance_->scales.box;
  render::Viewpoint viewpoint = lens.viewpoint(frame, appearance_->scales.radius);
  const Vec3 middle = frame.to_local(look.endless ? lens.target() : Vec3{box, box, box} / 2);
  viewpoint.box = glm::dvec4(middle.x, middle.y, middle.z, box / frame.length);
  viewpoint.slab = static_cast<float>(look.slab);
  viewpoint.fades = look.endless && look.slab == 1;
  return viewpoint;
}

void SceneView::expose(render::Renderer& renderer, const Lens& lens, const Look& look, float share) const {
  const Scales& scales = appearance_->scales;
  const ReferenceFrame& frame = instant_.frame;
  const render::Exposure exposure{
      viewpoint_of(lens, look, frame.after(lead_)), static_cast<float>(lead_ * scales.speed / frame.length), share,
      close_up_of({*appearance_, instant_, marker_motion(), this->frame(look)}, lens, look, time()),
      look.milky_way ? to_milky_way(scales, lens) : std::nullopt};
  const double width = glm::length(glm::dvec2(lens.size())) / lens.pixels_per_length();
  if (scales.box == 0 || !look.endless || look.slab == 1 || width < scales.box)
    return renderer.expose(*buffers_, exposure);
  for (const glm::vec2 corner : {glm::vec2(-0.5, -0.5), {0.5, -0.5}, {-0.5, 0.5}, {0.5, 0.5}}) {
    render::Exposure copy = exposure;
    copy.viewpoint.box += glm::vec4(corner * exposure.viewpoint.box.w, 0, 0);
    renderer.expose(*buffers_, copy);
  }
}

std::optional<Legend> SceneView::legend(const Look& wanted, const Units& units) const {
  const Look look = possible(wanted);
  const render::ColourRow* ramp = &palette_for(look.colour).ramp;
  const auto titled = [](const char* title, const std::string& unit) {
    return unit.empty() ? std::string(title) : fmt::format("{} ({})", title, unit);
  };
  const Scales& scales = appearance_->scales;
  const double speed = shown_speed(scales.speed, units);
  if (look.colour == Colouring::speed) return Legend{ramp, titled("Speed", speed_unit(units)), 0, speed};
  if (look.colour == Colouring::line_of_sight)
    return Legend{ramp, titled("Velocity away from us", speed_unit(units)), -speed, speed};
  if (const ColumnDescription* column = column_of(look.colour))
    return Legend{ramp, column->dataset, std::log10(column->brightest) - 4, std::log10(column->brightest), true};
  if (look.colour == Colouring::temperature && appearance_->is_rock)
    return Legend{ramp, "Temperature (K)", 2.5, 4.5, true};
  if (look.colour == Colouring::temperature) {
    const Thermometer& thermometer = scales.thermometer;
    const bool in_kelvin = thermometer.per_kelvin > 0;
    const auto end = [&](double share) {
      const double energy = share * scales.speed * scales.speed;
      return std::log10(in_kelvin ? thermometer.kelvins_of(energy) : energy);
    };
    return Legend{ramp, in_kelvin ? "Temperature (K)" : "Internal energy", end(1e-4), end(1), true};
  }

  const bool of_gas = look.colour == Colouring::gas_density;
  const render::GroupTotals totals = buffers_->totals(of_gas ? 1 : shown_groups(look));
  const double mean =
      std::log10(std::reduce(totals.weight.begin(), totals.weight.end()) * scales.mass / std::numbers::pi) -
      2 * std::log10(scales.radius);
  if ((look.colour != Colouring::density && !of_gas) || !is_finite(mean)) return std::nullopt;
  const std::string unit =
      units.mass.empty() || units.length.empty()
          ? ""
          : fmt::format(fmt::runtime(units.length.ends_with("/h") ? "{} / ({})²" : "{}/{}²"), units.mass, units.length);
  return Legend{ramp, titled(of_gas ? "Gas surface density" : "Surface density", unit),
                mean + density_decades(look, scales).x, mean + density_decades(look, scales).y, true};
}

std::vector<Label> SceneView::draw_markers(render::Canvas& canvas, const Lens& lens, const Look& look) const {
  return markers_.draw(canvas, lens, possible(look), {*appearance_, instant_, marker_motion(), frame(look)});
}

std::optional<std::uint32_t> SceneView::pick(render::Renderer& renderer, const Lens& lens, const Look& look,
                                             glm::vec2 pixel) const {
  const float reach = 0.025F * static_cast<float>(std::min(lens.size().x, lens.size().y));
  std::optional<std::uint32_t> nearest;
  float least = reach;
  for (std::size_t i = 0; i < std::min(instant_.markers.size(), appearance_->markers.size()); ++i) {
    const std::optional<glm::vec3> seen = lens.project(instant_.markers[i].position);
    if (!seen || !appearance_->markers[i].shows_in(look)) continue;
    // A moon that is lost in its planet must not take the click.
    const float distance =
        glm::distance(glm::vec2(*seen), pixel) + (appearance_->markers[i].globe.kind == BodyKind::moon ? 2.0F : 0);
    if (distance > least) continue;
    least = distance;
    nearest = appearance_->markers[i].body;
  }
  if (nearest) return nearest;
  return renderer.pick(*buffers_, viewpoint_of(lens, look, instant_.frame), shown_groups(look), lens.size(),
                       pixel - glm::vec2(lens.area().corner), reach);
}

}  // namespace virial::app
