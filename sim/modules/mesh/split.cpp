#include "sim/modules/mesh/split.hpp"

#include <cmath>

namespace virial {

// The last four factors minimise Hockney and Eastwood's (1988) mean square error of the force between random bodies,
// for six-point splines and the optimal influence function. That error is quadratic in them.
ForceSplit ForceSplit::with_cutoff(double least) {
  if (least <= 2.75) return {2.75, {1, 0.5, 0.3241, 0.3144, -0.0100, 0.1364}};
  if (least <= 3) return {3, {1, 0.5, 0.3377, 0.3182, 0.0103, 0.1619}};
  if (least <= 4) return {4, {1, 0.5, 0.3621, 0.3169, 0.1003, 0.2002}};
  return {5, {1, 0.5, 0.3695, 0.3149, 0.1556, 0.2180}};
}

kernels::Cut ForceSplit::cut(double length) const {
  kernels::Cut cut{.per_cutoff = static_cast<float>(1 / length)};
  std::array derivative = factors;
  for (int n = 0; n <= kernels::kOrder; ++n) {
    for (int k = 0; k + n <= 5; ++k) {
      cut.factors[n][k] = static_cast<float>(derivative.at(k));
      if (n == 1) cut.of_pair[k] = static_cast<float>(-derivative.at(k) / std::pow(length, 3));
      if (k > 0) derivative.at(k - 1) = derivative.at(k) * k / (n + 0.5);
    }
  }
  return cut;
}

double ForceSplit::long_range(double distance2) const {
  const double t = 1 - distance2 / (cutoff * cutoff);
  double polynomial = 0;
  for (int k = 5; k >= 0; --k) polynomial = polynomial * t + factors.at(k);
  return t > 0 ? polynomial / cutoff : 1 / std::sqrt(distance2);
}

double ForceSplit::smoothing() const {
  double slope = 0;
  for (int k = 1; k <= 5; ++k) slope += 2 * k * factors.at(k);
  return cutoff / std::cbrt(slope);
}

}  // namespace virial
