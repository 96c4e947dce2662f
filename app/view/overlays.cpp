#include "app/view/overlays.hpp"

#include <algorithm>

#include "app/view/colours.hpp"
#include "app/view/quantities.hpp"
#include "sim/core/numbers.hpp"

namespace virial::app {
namespace {

constexpr glm::vec4 kInk{0.9, 0.93, 0.98, 0.92};

void draw_scale_bar(render::Canvas& canvas, const Lens& lens, glm::vec2 right_end, float em, const Units& units) {
  const double room = 10 * em / lens.pixels_per_length();
  const ShownUnit unit = readable_unit(room, kOfLength, units);
  const double length = round_down(room * unit.factor) / unit.factor;
  if (!std::isnormal(length)) return;
  const glm::vec2 left_end = right_end - glm::vec2(length * lens.pixels_per_length(), 0);
  const glm::vec2 tick(0, 0.22F * em);
  canvas.line(left_end, right_end, em / 14, kInk);
  for (const glm::vec2 end : {left_end, right_end}) canvas.line(end - tick, end + tick, em / 14, kInk);
  canvas.text((left_end + right_end) / 2.0F - tick, {0.5, 1}, 0.85F * em, kInk, unit.format(length, 6));
}

void draw_axes(render::Canvas& canvas, const Lens& lens, glm::vec2 origin, float em) {
  constexpr std::array<glm::vec4, 3> kColours{{{1, 0.5, 0.45, 1}, {0.55, 0.9, 0.55, 1}, {0.5, 0.7, 1, 1}}};
  for (int axis = 0; axis < 3; ++axis) {
    const glm::vec2 direction(lens.axes().right[axis], -lens.axes().up[axis]);
    canvas.arrow(origin, origin + 1.8F * em * direction, em / 14, kColours.at(axis));
    canvas.text(origin + 2.3F * em * direction, {0.5, 0.55}, 0.8F * em, kColours.at(axis), std::string(1, "xyz"[axis]));
  }
}

void draw_legend(render::Canvas& canvas, const Legend& legend, const render::ColourRow& ramp, glm::vec2 middle,
                 float em) {
  const int width = static_cast<int>(14 * em);
  const glm::vec2 left = glm::round(middle - glm::vec2(width / 2, 0));
  for (int x = 0; x < width; ++x) {
    canvas.line(left + glm::vec2(x, 0), left + glm::vec2(x + 1, 0), 0.5F * em,
                to_srgb(ramp.at(x * ramp.size() / width)));
  }
  canvas.text(middle - glm::vec2(0, 0.35F * em), {0.5, 1}, 0.8F * em, kInk, legend.title);
  const double spacing = legend.logarithmic ? 1 : round_down((legend.high - legend.low) / 2.5);
  for (int i = static_cast<int>(std::ceil(legend.low / spacing)); i * spacing <= legend.high; ++i) {
    const glm::vec2 foot =
        left + glm::vec2((i * spacing - legend.low) / (legend.high - legend.low) * width, 0.45F * em);
    canvas.line(foot, foot - glm::vec2(0, 0.2F * em), em / 16, kInk);
    canvas.text(foot, {0.5, 0}, 0.7F * em, kInk,
                legend.logarithmic ? fmt::format("1e{}", i) : fmt::format("{:g}", i * spacing));
  }
}

}  // namespace

void Overlays::draw(render::Canvas& canvas, const Lens& lens) const {
  const glm::vec2 size(lens.size());
  const float side = std::min(size.x, size.y);
  const float em = std::max(11.0F, side * (lens.dome() ? 0.012F : 0.026F));
  glm::vec2 low = glm::vec2(covered.x, 0) + 1.3F * em;
  glm::vec2 high = size - glm::vec2(0, covered.y) - 1.3F * em;
  if (lens.dome()) {  // a band above the front horizon
    low = size / 2.0F + side * glm::vec2(-0.2, 0.385);
    high = size / 2.0F + side * glm::vec2(0.2, 0.445);
  }
  const Description& scene = info.description;
  if (look.title && !scene.title.empty()) canvas.text(low, {0, 0.2}, 1.35F * em, kInk, scene.title);
  if (look.clock) {
    canvas.text({high.x, low.y}, {1, 0.15}, 1.1F * em, kInk,
                info.physics.gravity.expands()
                    ? format_epoch(time, info.physics.gravity.cosmos, info.units)
                    : format_time(time, std::abs(info.physics.dt) * scene.steps_per_frame, info.units));
  }
  Units comoving = info.units;
  if (info.physics.gravity.expands()) comoving.cosmic = {info.units.cosmic.hubble};
  if (look.scale_bar) draw_scale_bar(canvas, lens, high, em, comoving);
  if (look.axes) draw_axes(canvas, lens, glm::vec2(low.x, high.y) + glm::vec2(1.8F, -1.8F) * em, em);
  if (legend) draw_legend(canvas, *legend, palette_for(look.colour).ramp, {(low.x + high.x) / 2, high.y - em}, em);
}

}  // namespace virial::app
