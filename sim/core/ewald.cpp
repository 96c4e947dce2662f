#include "sim/core/ewald.hpp"

#include <array>
#include <numbers>

#include "sim/core/parallel.hpp"
#include "sim/core/reference.hpp"

namespace virial {
namespace {

using std::numbers::pi;

constexpr double kSharpness = 7.5;  // of the split, over the box
constexpr int kMost = 9;            // waves along an axis, each way
constexpr int kSide = 2 * kMost + 1;

using Phases = std::array<std::complex<double>, kSide>;

Phases phases_at(double share) {
  Phases phases;
  const std::complex<double> step = std::polar(1.0, 2 * pi * share);
  phases[kMost] = 1;
  for (int n = 1; n <= kMost; ++n)
    phases.at(kMost - n) = std::conj(phases.at(kMost + n) = phases.at(kMost + n - 1) * step);
  return phases;
}

}  // namespace

EwaldSum::EwaldSum(const Bodies& bodies, const Gravity& gravity)
    : bodies_(bodies), gravity_(gravity), waves_(std::size_t{kSide} * kSide * (kMost + 1)) {
  parallel_for(kMost + 1, 1, [&](std::size_t z) {
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Vec3 place = -1 / gravity.box * bodies.position[i];
      const Phases across = phases_at(place.x);
      std::complex<double>* wave = &waves_[z * kSide * kSide];
      const std::complex<double> plane = std::polar(bodies.mass[i], 2 * pi * place.z * static_cast<double>(z));
      for (const std::complex<double> along : phases_at(place.y)) {
        const std::complex<double> line = plane * along;
        for (const std::complex<double> x : across)
          *wave++ += std::complex(line.real() * x.real() - line.imag() * x.imag(),
                                  line.real() * x.imag() + line.imag() * x.real());
      }
    }
  });
}

Vec3 EwaldSum::acceleration_of(const Bodies& targets, std::size_t body) const {
  const double box = gravity_.box;
  const Vec3 place = targets.position[body] / box;
  Vec3 acceleration;
  for (std::size_t j = 0; j < bodies_.size(); ++j) {
    Vec3 offset = bodies_.position[j] / box - place;
    for (int axis = 0; axis < 3; ++axis) offset[axis] -= offset[axis] > 0.5 ? 1 : offset[axis] < -0.5 ? -1 : 0;
    const double r = norm(offset);
    if (r == 0 || r > 0.5) continue;
    const double softened2 = r * r + softening2_between(gravity_, targets, body, bodies_, j) / (box * box);
    const double x = kSharpness * r;
    const double far_share = std::erf(x) - 2 * std::numbers::inv_sqrtpi * x * std::exp(-x * x);
    acceleration += bodies_.mass[j] * (1 / (softened2 * std::sqrt(softened2)) - far_share / (r * r * r)) * offset;
  }
  for (int i = 0; i < std::ssize(waves_); ++i) {
    const std::array whole{i % kSide - kMost, i / kSide % kSide - kMost, i / kSide / kSide};
    const Vec3 k = 2 * pi * Vec3{1.0 * whole[0], 1.0 * whole[1], 1.0 * whole[2]};
    if (dot(k, k) == 0) continue;
    const double weight = (k.z > 0 ? 8 : 4) * pi / dot(k, k) * std::exp(-dot(k, k) / (4 * kSharpness * kSharpness));
    acceleration -= weight * (waves_[i] * std::polar(1.0, dot(k, place))).imag() * k;
  }
  return gravity_.constant / (box * box) * acceleration;
}

}  // namespace virial
