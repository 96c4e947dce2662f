#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace virial {

/// Linear interpolation in a table whose `xs` never fall. Beyond its ends the end values hold.
inline double interpolate(std::span<const double> xs, std::span<const double> ys, double x) {
  if (x <= xs.front()) return ys.front();
  if (x >= xs.back()) return ys.back();
  const auto above = static_cast<std::size_t>(std::ranges::upper_bound(xs, x) - xs.begin());
  return std::lerp(ys[above - 1], ys[above], (x - xs[above - 1]) / (xs[above] - xs[above - 1]));
}

inline std::vector<double> log_spaced(double first, double last, std::size_t count) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = first * std::pow(last / first, static_cast<double>(i) / static_cast<double>(count - 1));
  }
  return values;
}

}  // namespace virial
