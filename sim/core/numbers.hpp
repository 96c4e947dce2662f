#pragma once

#include <cmath>

namespace virial {

/// A positive value down to 1, 2 or 5 times a power of ten, which reads and types well.
inline double round_down(double value) {
  const double exponent = std::floor(std::log10(value));
  const double leading = value / std::pow(10.0, exponent);
  const double digit = leading >= 5 ? 5 : leading >= 2 ? 2 : 1;
  return exponent < 0 ? digit / std::pow(10.0, -exponent) : digit * std::pow(10.0, exponent);
}

/// A positive value to two significant digits.
inline double round_to_two_digits(double value) {
  const double exponent = std::floor(std::log10(value)) - 1;
  const double scale = std::pow(10.0, std::abs(exponent));
  return exponent < 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale;
}

/// By Simpson's rule, over an even number of intervals.
template <class Function>
double integrate(double from, double to, int intervals, const Function& function) {
  const double width = (to - from) / intervals;
  double sum = function(from) + function(to);
  for (int i = 1; i < intervals; ++i) sum += (i % 2 == 1 ? 4 : 2) * function(from + i * width);
  return sum * width / 3;
}

}  // namespace virial
