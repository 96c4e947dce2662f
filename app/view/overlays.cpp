#include "app/view/overlays.hpp"

#include <algorithm>

#include "app/view/colours.hpp"
#include "app/view/quantities.hpp"
#include "sim/core/numbers.hpp"

namespace virial::app {
namespace {

constexpr glm::vec4 kInk{0.9, 0.93, 0.98, 0.92};

float side_of(const render::Area& area) { return static_cast<float>(std::min(area.size.x, area.size.y)); }

Box region_of(const render::Area& area, Optics optics, glm::vec2 covered, float em) {
  const Box whole{area.corner, area.corner + area.size};
  const glm::vec2 middle = whole.at({0.5, 0.5});
  if (optics == Optics::dome)
    return {middle - side_of(area) * glm::vec2(0.25, 0.42), middle + side_of(area) * glm::vec2(0.25, 0.42)};
  if (optics != Optics::flat)
    return {middle - side_of(area) * glm::vec2(0.19, 0.13), middle + side_of(area) * glm::vec2(0.19, 0.13)};
  return {whole.low + glm::vec2(covered.x, 0) + 1.1F * em, whole.high - glm::vec2(0, covered.y) - 1.1F * em};
}

class CanvasPen final : public Pen {
 public:
  explicit CanvasPen(render::Canvas& canvas) : canvas_(canvas) {}

  void line(glm::vec2 from, glm::vec2 to, float width, glm::vec4 colour) override {
    canvas_.line(from, to, width, colour);
  }
  void text(glm::vec2 left, float height, glm::vec4 colour, const std::string& words) override {
    canvas_.text(left, {0, 0.52}, height, colour, words);
  }
  float width(float height, const std::string& words) override { return canvas_.text_width(height, words); }

 private:
  render::Canvas& canvas_;
};

}  // namespace

Overlays::Overlays(render::Canvas& canvas, const render::Area& area, Optics optics, const Commentary& commentary)
    : commentary_(commentary),
      canvas_(canvas),
      area_(area),
      optics_(optics),
      em_(std::max(11.0F, side_of(area) * (optics == Optics::flat   ? 0.026F
                                           : optics == Optics::dome ? 0.012F
                                                                    : 0.009F))),
      layout_(canvas, region_of(area, optics, commentary.covered, em_), 0.6F * em_) {}

void Overlays::draw_scale_bar(const Lens& lens) {
  Units units = commentary_.info.units;
  if (commentary_.info.physics.gravity.expands()) units.cosmic = {units.cosmic.hubble};
  const float longest = std::min(10 * em_, layout_.region().size().x);
  const double room = longest / lens.pixels_per_length();
  const ShownUnit unit = readable_unit(room, kOfLength, units);
  const double length = round_down(room * unit.factor) / unit.factor;
  if (!std::isnormal(length)) return;
  const std::string words = unit.format(length, 6);
  const auto pixels = static_cast<float>(length * lens.pixels_per_length());
  const float width = std::max(pixels, canvas_.text_width(0.85F * em_, words));
  const std::optional<Box> box = layout_.place({std::max(longest, width), 1.7F * em_}, {1, 1});
  if (!box) return;
  const glm::vec2 middle = box->high - glm::vec2(width / 2, 0.22F * em_);
  const glm::vec2 half(pixels / 2, 0);
  const glm::vec2 tick(0, 0.22F * em_);
  canvas_.line(middle - half, middle + half, em_ / 14, kInk);
  for (const glm::vec2 end : {middle - half, middle + half}) canvas_.line(end - tick, end + tick, em_ / 14, kInk);
  canvas_.text(middle - tick, {0.5, 1}, 0.85F * em_, kInk, words);
}

void Overlays::draw_axes(const Lens& lens) {
  constexpr std::array<glm::vec4, 3> kColours{{{1, 0.5, 0.45, 1}, {0.55, 0.9, 0.55, 1}, {0.5, 0.7, 1, 1}}};
  const std::optional<Box> box = layout_.place(glm::vec2(5 * em_), {0, 1});
  if (!box) return;
  const glm::vec2 origin = box->at({0.5, 0.5});
  for (int axis = 0; axis < 3; ++axis) {
    const glm::vec2 direction(lens.axes().right[axis], -lens.axes().up[axis]);
    canvas_.arrow(origin, origin + 1.7F * em_ * direction, em_ / 14, kColours.at(axis));
    canvas_.text(origin + 2.15F * em_ * direction, {0.5, 0.55}, 0.8F * em_, kColours.at(axis),
                 std::string(1, "xyz"[axis]));
  }
}

void Overlays::draw_legend(const Legend& legend) {
  const float room = std::max(16 * em_, canvas_.text_width(0.8F * em_, legend.title));
  const float em = em_ * std::min(1.0F, layout_.region().size().x / room);
  const std::optional<Box> box = layout_.place({room * em / em_, 2.9F * em}, {0.5, 1});
  if (!box) return;
  const glm::vec2 middle = box->at({0.5, 0.5});
  canvas_.fill(glm::round(box->low), glm::round(box->high), {0.02, 0.03, 0.06, 0.6});
  const int width = static_cast<int>(14 * em);
  const glm::vec2 left = glm::round(middle - glm::vec2(width / 2, 0));
  for (int x = 0; x < width; ++x)
    canvas_.line(left + glm::vec2(x, 0), left + glm::vec2(x + 1, 0), 0.5F * em,
                 to_srgb(legend.ramp->at(x * legend.ramp->size() / width)));
  canvas_.text(middle - glm::vec2(0, 0.35F * em), {0.5, 1}, 0.8F * em, kInk, legend.title);
  const double spacing = legend.logarithmic ? 1 : round_down((legend.high - legend.low) / 2.5);
  for (int i = static_cast<int>(std::ceil(legend.low / spacing)); i * spacing <= legend.high; ++i) {
    const glm::vec2 foot =
        left + glm::vec2((i * spacing - legend.low) / (legend.high - legend.low) * width, 0.45F * em);
    canvas_.line(foot, foot - glm::vec2(0, 0.2F * em), em / 16, kInk);
    canvas_.text(foot, {0.5, 0}, 0.7F * em, kInk,
                 legend.logarithmic ? fmt::format("1e{}", i) : fmt::format("{:g}", i * spacing));
  }
}

void Overlays::draw_heading(const Look& look, double time) {
  const SceneInfo& info = commentary_.info;
  const glm::vec2 all = layout_.region().size();
  float width = all.x;
  if (look.clock) {
    const std::string words =
        info.physics.gravity.expands()
            ? format_epoch(time, info.physics.gravity.cosmos, info.units)
            : format_time(time, std::abs(info.physics.dt) * info.description.steps_per_frame, info.units);
    layout_.write(words, anchor(1, 0), {1.1F * em_, kInk, {all.x, 1.5F * em_}});
    // In whole steps, so that the title does not wrap anew with each digit.
    const float beside = all.x - 6 * em_ * std::ceil(canvas_.text_width(1.1F * em_, words) / (6 * em_) + 0.4F);
    if (beside > 12 * em_) width = beside;
  }
  if (look.title)
    layout_.write(info.description.title, anchor(0, 0), {1.35F * em_, kInk, {width, std::min(5.5F * em_, all.y / 3)}});
}

void Overlays::draw_captions(bool cards, double time) {
  const glm::vec2 all = layout_.region().size();
  for (const Caption& caption : commentary_.captions) {
    const auto opacity = static_cast<float>(commentary_.info.in_seconds(caption).opacity(
        caption.from_time ? commentary_.info.seconds_at(time) : commentary_.seconds));
    if (opacity == 0 || caption.card != cards) continue;
    if (cards && optics_ == Optics::flat)
      canvas_.fill(area_.corner, area_.corner + area_.size, {0.008, 0.012, 0.024, 0.8F * opacity});
    const float height = caption.place == Place::bottom ? 1 : caption.place == Place::top ? 0 : 0.5F;
    layout_.write(caption.text, anchor(0.5, height),
                  {(cards ? 2.6F : 1.35F) * em_,
                   {1, 1, 1, opacity},
                   {std::min(all.x, 54 * em_), all.y * (cards ? 0.6F : 0.35F)},
                   !cards || optics_ != Optics::flat});
  }
}

void Overlays::draw_plots(const Look& look) {
  if (!commentary_.plots) return;
  std::vector<const Plot*> shown;
  for (const Plot& plot : *commentary_.plots) {
    if (look.plots.at(static_cast<std::size_t>(plot.kind))) shown.push_back(&plot);
  }
  // Clear of a clock above and of two lines of caption below, whether or not they are there just now.
  const glm::vec2 all = layout_.region().size();
  const float each =
      std::max(0.5F * all.y, all.y - 9 * em_) / static_cast<float>(std::max<std::size_t>(shown.size(), 1)) - 0.7F * em_;
  const float height = std::min(static_cast<float>(look.plot_size) * all.y, each);
  CanvasPen pen(canvas_);
  for (const Plot* plot : shown) {
    const std::optional<Box> box =
        layout_.place({std::min(all.x, std::max(1.45F * height, 18 * em_)), height}, anchor(1, 0));
    if (!box) return;
    canvas_.fill(glm::round(box->low), glm::round(box->high), {0.02, 0.03, 0.06, 0.8});
    paint(*plot, pen, *box, std::clamp(height / 15, 9.0F, 1.4F * em_));
  }
}

void Overlays::name_halves(const std::string& left, const std::string& right) {
  const float width = layout_.region().size().x;
  for (const auto& [words, middle] : {std::pair(&left, 0.25F), {&right, 0.75F}}) {
    const float taken = std::min(0.45F * width, canvas_.text_width(1.2F * em_, *words) + 1);
    layout_.write(*words, {(middle * width - taken / 2) / (width - taken), 0.06},
                  {1.2F * em_, kInk, {taken, 3.2F * em_}});
  }
}

void Overlays::draw(const Lens& lens, const Look& look, double time, const std::optional<Legend>& legend) {
  draw_captions(true, time);
  draw_heading(look, time);
  if (look.scale_bar) draw_scale_bar(lens);
  if (look.axes) draw_axes(lens);
  if (legend) draw_legend(*legend);
  draw_plots(look);
  draw_captions(false, time);
}

}  // namespace virial::app
