#include "sim/core/reference.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "sim/core/ewald.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/point.hpp"
#include "sim/core/profile.hpp"
#include "sim/core/shares.hpp"

namespace virial {
namespace {

template <class Real>
Vector3<Real> acceleration_of(const Vector3<Real>& target, std::span<const Point<Real>> sources,
                              const auto& softening2) {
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
    const Vector3<Real> acceleration = acceleration_of<Real>(points[targets % points.size()].position(), points,
                                                             [=](std::size_t) { return softening2; });
    [[maybe_unused]] const volatile Real keep_the_loop = dot(acceleration, acceleration);
  }
  return static_cast<double>(targets * points.size()) / stopwatch.seconds();
}

}  // namespace

ForceErrors measure_errors(const Bodies& bodies, const Gravity& gravity, std::span<const Vec3> accelerations,
                           std::size_t samples) {
  const std::vector<Point<double>> points = points_of(bodies);
  const Sample targets = gather_evenly(bodies, samples);
  const std::size_t count = targets.places.size();
  const std::optional<EwaldSum> ewald = gravity.is_periodic() ? std::optional(EwaldSum(bodies, gravity)) : std::nullopt;
  struct Comparison {
    Vec3 exact;  // of this rank's bodies
    Vec3 found;  // where the target is among those
  };
  std::vector<Comparison> compared(count);
  parallel_for(count, 1, [&](std::size_t i) {
    const auto softening2 = [&](std::size_t j) { return softening2_between(gravity, targets.bodies, i, bodies, j); };
    compared[i].exact =
        ewald ? ewald->acceleration_of(targets.bodies, i)
              : gravity.constant * acceleration_of<double>(targets.bodies.position[i], points, softening2);
  });
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    const auto target = std::ranges::lower_bound(targets.places, bodies.place_of(body));
    if (target != targets.places.end() && *target == bodies.place_of(body))
      compared[target - targets.places.begin()].found = accelerations[body];
  }
  compared = bodies.ranks().all_gather_lists(compared);
  std::vector<double> errors(count);
  for (std::size_t i = 0; i < count; ++i) {
    Comparison sum;
    for (std::size_t part = i; part < compared.size(); part += count)
      sum = {sum.exact + compared[part].exact, sum.found + compared[part].found};
    const double miss = norm(sum.found - sum.exact);
    errors[i] = miss > 0 ? miss / norm(sum.exact) : miss;
  }
  std::ranges::sort(errors);
  return {errors[errors.size() / 2], errors[errors.size() * 99 / 100]};
}

double measure_scalar_rate(const Bodies& bodies, const Gravity& gravity) {
  return gravity.method.precision == Precision::float32 ? scalar_rate<float>(bodies, gravity.softening)
                                                        : scalar_rate<double>(bodies, gravity.softening);
}

}  // namespace virial
