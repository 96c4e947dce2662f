// Plots as data, and the one way that they are drawn and saved.
#pragma once

#include <filesystem>

#include "app/view/layout.hpp"
#include "sim/scene/view.hpp"

namespace virial::app {

struct Curve {
  std::string name;
  std::vector<glm::dvec2> points;
};

struct Axis {
  std::string label;
  bool logarithmic = false;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
};

struct Plot {
  PlotKind kind;
  std::string title;
  std::string help;
  Axis x;
  Axis y;
  std::vector<Curve> curves;

  /// Widens the axes to round values that hold the curves, and never to less than they were in `earlier`.
  void fit(const Plot* earlier);
};

using Plots = std::vector<Plot>;

/// A canvas or a panel.
class Pen {
 public:
  Pen() = default;
  Pen(const Pen&) = delete;
  Pen& operator=(const Pen&) = delete;
  virtual ~Pen() = default;

  virtual void line(glm::vec2 from, glm::vec2 to, float width, glm::vec4 colour) = 0;
  /// From the middle of its left edge.
  virtual void text(glm::vec2 left, float height, glm::vec4 colour, const std::string& words) = 0;
  virtual float width(float height, const std::string& words) = 0;
};

/// `em` is the height of its lettering.
void paint(const Plot& plot, Pen& pen, const Box& box, float em);

/// A row for each x, and a column for each curve.
void write_plot_csv(const std::filesystem::path& path, const Plot& plot);

}  // namespace virial::app
