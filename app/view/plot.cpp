#include "app/view/plot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "common/output_file.hpp"
#include "sim/core/numbers.hpp"

namespace virial::app {
namespace {

constexpr std::array<glm::vec4, 3> kCurveColours{{{0.45, 0.72, 1, 1}, {1, 0.76, 0.38, 1}, {0.55, 0.9, 0.62, 1}}};
constexpr glm::vec4 kLettering{0.74, 0.79, 0.88, 1};
constexpr glm::vec4 kGrid{0.6, 0.7, 0.9, 0.22};

bool can_show(const Axis& axis, double value) { return is_finite(value) && (!axis.logarithmic || value > 0); }

/// With room to spare, so that it seldom has to grow again.
void widen(Axis& axis, double low, double high) {
  if (!(low < axis.low || high > axis.high)) return;
  if (axis.logarithmic) {
    axis.low = std::min(axis.low, std::pow(10.0, std::floor(std::log10(low))));
    axis.high = std::max({axis.high, 10 * axis.low, std::pow(10.0, std::ceil(std::log10(high)))});
    return;
  }
  const double span = std::max(high, axis.high) - std::min(low, axis.low);
  const double notch = span > 0 ? round_down(span / 1.5) : 0;
  if (low < axis.low) axis.low = notch > 0 ? notch * std::floor(low / notch) : low;
  if (high > axis.high) axis.high = notch > 0 ? notch * std::ceil(high / notch) : high;
}

float share_of(const Axis& axis, double value) {
  return static_cast<float>(axis.logarithmic ? std::log(value / axis.low) / std::log(axis.high / axis.low)
                                             : (value - axis.low) / (axis.high - axis.low));
}

std::vector<double> ticks_of(const Axis& axis, float most) {
  const double low = axis.logarithmic ? std::log10(axis.low) : axis.low;
  const double high = axis.logarithmic ? std::log10(axis.high) : axis.high;
  const double least = (high - low) / std::clamp(most, 1.0F, 7.0F);
  const double spacing = axis.logarithmic ? std::ceil(least) : round_down(2.4 * least);
  std::vector<double> ticks;
  for (int i = 0; i < 10 && std::isnormal(spacing); ++i) {
    const double value = (std::ceil(low / spacing - 1e-9) + i) * spacing + 0.0;
    if (value <= high + 1e-9 * spacing) ticks.push_back(axis.logarithmic ? std::pow(10.0, value) : value);
  }
  return ticks;
}

/// The title, and the curves' names beside it or below. Returns where that ends.
float paint_heading(const Plot& plot, Pen& pen, const Box& box, float em) {
  const std::string title = plot.y.label.empty() ? plot.title : fmt::format("{} ({})", plot.title, plot.y.label);
  const float height = 1.1F * em * std::min(1.0F, box.size().x / (pen.width(1.1F * em, title) + em));
  glm::vec2 left = box.low + glm::vec2(0, 0.6F * em);
  pen.text(left, height, {0.93, 0.95, 1, 1}, title);
  left.x += pen.width(height, title) + em;
  float names = 0;
  for (const Curve& curve : plot.curves) names += pen.width(em, curve.name) + 0.7F * em;
  if (plot.curves.size() < 2) return left.y + 1.2F * em;
  if (left.x + names > box.high.x) left = {box.low.x, left.y + 1.3F * em};
  const float scale = std::min(1.0F, box.size().x / names);
  for (std::size_t i = 0; i < plot.curves.size(); ++i) {
    pen.text(left, scale * em, kCurveColours.at(i), plot.curves[i].name);
    left.x += scale * (pen.width(em, plot.curves[i].name) + 0.7F * em);
  }
  return left.y + 1.2F * em;
}

/// A unit's name may be any text, but never begins a cell.
std::string as_cell(const std::string& text) {
  std::string cell(1, '"');
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

void Plot::fit(const Plot* earlier) {
  for (const auto& [axis, index] : {std::pair(&Plot::x, 0), {&Plot::y, 1}}) {
    Axis& mine = this->*axis;
    double low = mine.low;
    double high = mine.high;
    for (const Curve& curve : curves) {
      for (const glm::dvec2 point : curve.points) {
        if (!can_show(mine, point[index])) continue;
        low = std::min(low, point[index]);
        high = std::max(high, point[index]);
      }
    }
    const bool goes_on = earlier != nullptr && (earlier->*axis).label == mine.label;
    if (goes_on) mine = earlier->*axis;
    widen(mine, low, high);
  }
}

void paint(const Plot& plot, Pen& pen, const Box& box, float em) {
  const Box inner{box.low + 0.6F * em, box.high - 0.6F * em};
  const float small = 0.9F * em;
  const Box field{{inner.low.x + 3.3F * em, paint_heading(plot, pen, inner, em)},
                  inner.high - glm::vec2(0.9F * em, 2.3F * em)};
  if (field.size().x < em || field.size().y < em) return;
  const auto write = [&](glm::vec2 point, float anchor, const std::string& words) {
    pen.text(point - glm::vec2(anchor * pen.width(small, words), 0), small, kLettering, words);
  };
  write({field.at({0.5, 0}).x, inner.high.y - 0.4F * em}, 0.5, plot.x.label);
  pen.line(field.at({0, 1}), field.high, em / 14, kLettering);
  pen.line(field.at({0, 1}), field.low, em / 14, kLettering);
  if (!(plot.x.high > plot.x.low && plot.y.high > plot.y.low)) return;
  for (const double value : ticks_of(plot.y, field.size().y / (1.7F * em))) {
    const float share = 1 - share_of(plot.y, value);
    pen.line(field.at({0, share}), field.at({1, share}), em / 16, kGrid);
    write(field.at({0, share}) - glm::vec2(0.3F * em, 0), 1, fmt::format("{:.4g}", value));
  }
  for (const double value : ticks_of(plot.x, field.size().x / (4 * em))) {
    const float share = share_of(plot.x, value);
    pen.line(field.at({share, 0}), field.at({share, 1}), em / 16, kGrid);
    write(field.at({share, 1}) + glm::vec2(0, 0.75F * em), 0.5, fmt::format("{:.4g}", value));
  }
  for (std::size_t i = plot.curves.size(); i-- > 0;) {
    std::optional<glm::vec2> last;
    for (const glm::dvec2 point : plot.curves[i].points) {
      if (!can_show(plot.x, point.x) || !can_show(plot.y, point.y)) continue;
      const glm::vec2 place = field.at({share_of(plot.x, point.x), 1 - share_of(plot.y, point.y)});
      pen.line(last.value_or(place), place, em / 6.5F, kCurveColours.at(i));
      last = place;
    }
  }
}

void write_plot_csv(const std::filesystem::path& path, const Plot& plot) {
  std::vector<std::string> header{as_cell(plot.x.label)};
  std::map<double, std::vector<std::string>> rows;
  for (std::size_t i = 0; i < plot.curves.size(); ++i) {
    const std::string& name = plot.curves.size() > 1 ? plot.curves[i].name : plot.title;
    header.push_back(as_cell(plot.y.label.empty() ? name : fmt::format("{} ({})", name, plot.y.label)));
    for (const glm::dvec2 point : plot.curves[i].points)
      rows.try_emplace(point.x, plot.curves.size()).first->second[i] = fmt::format("{}", point.y);
  }
  OutputFile file(path);
  file.write(fmt::format("{}\n", fmt::join(header, ",")));
  for (const auto& [x, cells] : rows) file.write(fmt::format("{},{}\n", x, fmt::join(cells, ",")));
  file.commit();
}

}  // namespace virial::app
