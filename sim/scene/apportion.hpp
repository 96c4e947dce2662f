#pragma once

#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace virial {

/// Splits exactly `count` by weight. While there are enough, each positive weight gets at least one.
inline std::vector<std::size_t> apportion(std::size_t count, std::span<const double> weights) {
  std::vector<std::size_t> parts(weights.size());
  for (std::size_t i = 0; i < weights.size() && count > 0; ++i) {
    parts[i] = weights[i] > 0 ? 1 : 0;
    count -= parts[i];
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (total == 0) return parts;
  double weight_so_far = 0;
  std::size_t given = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weight_so_far += weights[i];
    const auto due = static_cast<std::size_t>(std::round(weight_so_far / total * static_cast<double>(count)));
    parts[i] += due - given;
    given = due;
  }
  return parts;
}

}  // namespace virial
