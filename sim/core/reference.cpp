#include "sim/core/reference.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "sim/core/ewald.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/point.hpp"
#include "sim/core/profile.hpp"

namespace virial {
namespace {

template <class Real>
Vector3<Real> pull_on(const Vector3<Real>& target, std::span<const Point<Real>> sources, const auto& softening2) {
  Vector3<Real> sum;
  for (const Point<Real>& source : sources) {
    const Vector3<Real> offset = source.position() - target;
    const Real distance2 = dot(offset, offset) + softening2(&source - sources.data());
    if (distance2 > 0) sum += source.mass / (distance2 * std::sqrt(distance2)) * offset;
  }
  return sum;
}

template <class Real>
double scalar_rate(const Bodies& bodies, double softening) {
  const ReferenceFrame frame = fit_frame(bodies);
  std::vector<Point<Real>> points;
  for (const Point<double>& point : points_of(bodies)) points.push_back(to_local<Real>(point, frame));
  const Real softening2 = Softening<Real>::of(softening / frame.length).squared;
  const Stopwatch stopwatch;
  std::size_t targets = 0;
  for (; stopwatch.seconds() < 1; ++targets) {
    const Vector3<Real> pull =
        pull_on<Real>(points[targets % points.size()].position(), points, [=](std::size_t) { return softening2; });
    [[maybe_unused]] const volatile Real keep_the_loop = dot(pull, pull);
  }
  return static_cast<double>(targets * points.size()) / stopwatch.seconds();
}

}  // namespace

ForceErrors measure_errors(const Bodies& bodies, const Gravity& gravity, std::span<const Vec3> accelerations,
                           std::size_t samples) {
  const std::vector<Point<double>> points = points_of(bodies);
  std::vector<double> errors(std::min(samples, bodies.size()));
  const std::optional<EwaldSum> ewald = gravity.is_periodic() ? std::optional(EwaldSum(bodies, gravity)) : std::nullopt;
  parallel_for(errors.size(), 1, [&](std::size_t sample) {
    const std::size_t i = sample * bodies.size() / errors.size();
    const Vec3 exact =
        ewald ? ewald->pull_on(i) : gravity.constant * pull_on<double>(bodies.position[i], points, [&](std::size_t j) {
                                      return softening2_between(bodies, gravity, i, j);
                                    });
    const double miss = norm(accelerations[i] - exact);
    errors[sample] = miss > 0 ? miss / norm(exact) : miss;
  });
  std::ranges::sort(errors);
  return {errors[errors.size() / 2], errors[errors.size() * 99 / 100]};
}

double measure_scalar_rate(const Bodies& bodies, const Gravity& gravity) {
  return gravity.method.precision == Precision::float32 ? scalar_rate<float>(bodies, gravity.softening)
                                                        : scalar_rate<double>(bodies, gravity.softening);
}

}  // namespace virial
