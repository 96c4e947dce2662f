#include "sim/core/cosmos.hpp"

#include <algorithm>

#include "sim/core/numbers.hpp"

namespace virial {
namespace {

/// Of da / (a H)^power from 0 to `a`. It is smooth in the root of a.
double integral(const Cosmos& cosmos, double a, double power) {
  return integrate(0, std::sqrt(a), 256, [&](double root) {
    const double b = root * root;
    return b > 0 ? 2 * root * std::pow(b * b * cosmos.relative_rate2(b), -power / 2) : 0;
  });
}

}  // namespace

bool Cosmos::reaches(double a) const {
  // a^3 H^2 is a cubic, with its only minimum here.
  const double curvature = 1 - matter - lambda;
  const double slowest = lambda > 0 && curvature < 0 ? std::sqrt(-curvature / (3 * lambda)) : a;
  return matter > 0 && relative_rate2(std::min({slowest, a, 1e50})) > 0;
}

double Cosmos::age(double a) const { return integral(*this, a, 1); }

// Heath (1977).
double Cosmos::growth(double a) const {
  return std::sqrt(relative_rate2(a)) * integral(*this, a, 3) / integral(*this, 1, 3);
}

double Cosmos::growth_rate(double a) const {
  const double slowing = (1.5 * matter / a + (1 - matter - lambda)) / (a * a * relative_rate2(a));
  return 1 / (a * a * std::pow(relative_rate2(a), 1.5) * integral(*this, a, 3)) - slowing;
}

}  // namespace virial
