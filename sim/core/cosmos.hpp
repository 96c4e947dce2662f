// A universe of matter and a cosmological constant, without radiation. `a` is its scale factor.
#pragma once

#include <cmath>

namespace virial {

struct Cosmos {
  double hubble = 0;  ///< today's rate of expansion, in the source's units; zero if it does not expand
  double matter = 1;
  double lambda = 0;

  /// The square of the rate, over today's.
  [[nodiscard]] double relative_rate2(double a) const {
    return (matter / a + (1 - matter - lambda)) / (a * a) + lambda;
  }
  [[nodiscard]] double rate(double a) const { return hubble * std::sqrt(relative_rate2(a)); }
  /// Whether it expands all the way from nothing to `a`, which may be infinite.
  [[nodiscard]] bool reaches(double a) const;
  /// In units of one over today's rate.
  [[nodiscard]] double age(double a) const;
  /// Of small perturbations, relative to today.
  [[nodiscard]] double growth(double a) const;
  /// d ln(growth) / d ln(a).
  [[nodiscard]] double growth_rate(double a) const;

  bool operator==(const Cosmos&) const = default;
};

/// Where a step in ln(a) has got to. Between steps velocities are Gadget's, the peculiar ones over sqrt(a). Within one
/// they are momenta a^2 dx/dt, over the same power of the step's first a. All factors are 1 without expansion.
struct Expansion {
  Cosmos cosmos;
  double start = 1;
  double now = 1;

  [[nodiscard]] bool expands() const { return cosmos.hubble > 0; }
  /// dt / a for a unit of the step.
  [[nodiscard]] double conformal() const { return expands() ? 1 / (now * cosmos.rate(now)) : 1; }
  [[nodiscard]] double kick() const { return conformal() / (start * std::sqrt(start)); }
  /// From velocities to peculiar ones.
  [[nodiscard]] double flow() const { return start * std::sqrt(start) / now; }
  [[nodiscard]] double drift() const { return conformal() * flow(); }
  /// Its mean until `later`, by Simpson's rule.
  [[nodiscard]] double drift_until(const Expansion& later) const {
    return (drift() + 4 * Expansion{cosmos, start, std::sqrt(now * later.now)}.drift() + later.drift()) / 6;
  }
};

}  // namespace virial
