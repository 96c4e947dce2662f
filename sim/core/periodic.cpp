#include "sim/core/periodic.hpp"

#include <complex>
#include <numbers>

#include "sim/core/parallel.hpp"
#include "sim/core/shares.hpp"

namespace virial {

bool are_in_box(const Bodies& bodies, double box) {
  return std::ranges::all_of(bodies.position, [&](const Vec3& x) {
    return std::min({x.x, x.y, x.z}) >= 0 && std::max({x.x, x.y, x.z}) <= box;
  });
}

void wrap_into_box(Bodies& bodies, double box) {
  parallel_for(bodies.size(), kLightWork,
               [&](std::size_t i) { bodies.position[i] = wrapped(bodies.position[i], box); });
}

void gather_round(Bodies& bodies, const Vec3& centre, double box) {
  for (Vec3& place : bodies.position) {
    for (int axis = 0; axis < 3; ++axis) place[axis] -= box * std::round((place[axis] - centre[axis]) / box);
  }
}

Vec3 circular_mean(const Bodies& bodies, double box) {
  const double per_length = 2 * std::numbers::pi / box;
  const Bodies sample = gather_evenly(bodies, Extent::kMostSamples).bodies;
  Vec3 mean;
  for (int axis = 0; axis < 3; ++axis) {
    std::complex<double> sum;
    for (const Vec3& place : sample.position) sum += std::polar(1.0, place[axis] * per_length);
    mean[axis] = std::arg(sum) / per_length;
  }
  return wrapped(mean, box);
}

}  // namespace virial
