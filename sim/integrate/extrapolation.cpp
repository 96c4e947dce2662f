#include "sim/integrate/extrapolation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/reference.hpp"
#include "sim/forces/fields/field_values.hpp"
#include "sim/physics/physics.inl"

namespace virial {
namespace {

constexpr int kMostColumns = 8;
constexpr double kTolerance = 2e-13;  // of the impulse that a body gets in a substep

using PerBody = std::vector<Vec3>;

/// What gravity adds to free flight. Keeping it apart from the state keeps its digits.
struct Deflection {
  PerBody position;
  PerBody velocity;
};

class Extrapolator {
 public:
  /// The bodies with mass come first.
  Extrapolator(Bodies& bodies, std::size_t massive, const Gravity& gravity)
      : bodies_(bodies),
        massive_(massive),
        gravity_(gravity),
        count_(bodies.size()),
        remainder_(count_),
        pull_(count_),
        pull_sizes_(count_) {}

  /// Takes the substep if it converges, and returns the columns that needed; else returns 0.
  int try_substep(double h) {
    accelerate(PerBody(count_), 0);
    const PerBody first_pull = pull_;
    std::vector<Deflection> row;  // Neville's table, most extrapolated first
    for (int n = 1; n <= kMostColumns; ++n) {
      row.push_back(leapfrog(h, n, first_pull));
      for (int k = n - 1; k-- > 0;) {
        const double weight = 1 / (std::pow(static_cast<double>(n) / (k + 1), 2) - 1);
        for (std::size_t i = 0; i < count_; ++i) {
          row[k].position[i] = row[k + 1].position[i] + weight * (row[k + 1].position[i] - row[k].position[i]);
          row[k].velocity[i] = row[k + 1].velocity[i] + weight * (row[k + 1].velocity[i] - row[k].velocity[i]);
        }
      }
      if (n < 3 || !agree(row[0], row[1], h)) continue;
      apply(row[0], h);
      return n;
    }
    return 0;
  }

  std::uint64_t passes = 0;

 private:
  void accelerate(const PerBody& moved, double elapsed) {
    ++passes;
    std::ranges::fill(pull_, Vec3());
    std::ranges::fill(pull_sizes_, 0);
    for (std::size_t i = 0; i < count_; ++i) {
      if (!gravity_.fields.empty()) {
        pull_[i] = fixed_fields_at(gravity_, bodies_.position[i] + moved[i], bodies_.time + elapsed).acceleration;
        pull_sizes_[i] = norm(pull_[i]);
      }
      for (std::size_t j = 0; j < std::min(i, massive_); ++j) {
        const Vec3 offset =
            (bodies_.position[j] - bodies_.position[i]) + ((remainder_[j] - remainder_[i]) + (moved[j] - moved[i]));
        const double distance2 =
            kernels::softened_distance2(offset.x, offset.y, offset.z, softening2_between(bodies_, gravity_, i, j));
        if (distance2 == 0) continue;
        const double strength = gravity_.constant * kernels::inverse_cube(distance2);
        const double size = strength * std::sqrt(distance2);
        pull_[i] += bodies_.mass[j] * strength * offset;
        pull_[j] -= bodies_.mass[i] * strength * offset;
        pull_sizes_[i] += bodies_.mass[j] * size;
        pull_sizes_[j] += bodies_.mass[i] * size;
      }
    }
  }

  Deflection leapfrog(double h, int steps, const PerBody& first_pull) {
    const double dt = h / steps;
    Deflection sum{PerBody(count_), PerBody(count_)};
    PerBody moved(count_);
    pull_ = first_pull;
    for (int step = 1; step <= steps; ++step) {
      for (std::size_t i = 0; i < count_; ++i) {
        sum.velocity[i] += dt / 2 * pull_[i];
        sum.position[i] += dt * sum.velocity[i];
        moved[i] = step * dt * bodies_.velocity[i] + sum.position[i];
      }
      accelerate(moved, step * dt);
      for (std::size_t i = 0; i < count_; ++i) sum.velocity[i] += dt / 2 * pull_[i];
    }
    return sum;
  }

  [[nodiscard]] bool agree(const Deflection& a, const Deflection& b, double h) const {
    for (std::size_t i = 0; i < count_; ++i) {
      const double miss = norm(a.velocity[i] - b.velocity[i]) + norm(a.position[i] - b.position[i]) / std::abs(h);
      if (!(miss <= kTolerance * std::abs(h) * pull_sizes_[i])) return false;
    }
    return true;
  }

  void apply(const Deflection& deflection, double h) {
    bodies_.time += h;
    for (std::size_t i = 0; i < count_; ++i) {
      const Vec3 move = h * bodies_.velocity[i] + deflection.position[i] + remainder_[i];
      const Vec3 next = bodies_.position[i] + move;
      remainder_[i] = move - (next - bodies_.position[i]);
      bodies_.position[i] = next;
      bodies_.velocity[i] += deflection.velocity[i];
    }
  }

  Bodies& bodies_;
  std::size_t massive_;
  const Gravity& gravity_;
  std::size_t count_;
  PerBody remainder_;  // what rounding took from the positions, which matters in a close encounter
  PerBody pull_;
  std::vector<double> pull_sizes_;
};

std::uint64_t advance_together(Bodies& bodies, std::size_t massive, const Gravity& gravity, double dt,
                               const std::stop_token& stop) {
  Extrapolator extrapolator(bodies, massive, gravity);
  // Shares of dt are sums of powers of two, so they add up to 1 exactly.
  for (double done = 0, share = 1; done < 1;) {
    throw_if_stopped(stop);
    while (done + share > 1) share /= 2;
    if (share < 0x1p-50) {
      throw Error(
          fmt::format("bodies collide near time {:g}, where the force is not finite; add some softening", bodies.time));
    }
    const int columns = extrapolator.try_substep(share * dt);
    if (columns > 0) done += share;
    share *= columns == 0 ? 0.5 : columns < kMostColumns - 1 ? 2 : 1;
  }
  return extrapolator.passes * bodies.size();
}

}  // namespace

// Each batch of tracers moves with a copy of the massive bodies, so that a close pass shortens the substeps of few.
std::uint64_t advance_adaptively(Bodies& bodies, const Gravity& gravity, double dt, const std::stop_token& stop) {
  constexpr std::size_t kBatch = 64;
  std::vector<std::size_t> tracers;
  std::vector<std::size_t> massive;
  for (std::size_t i = 0; i < bodies.size(); ++i) (bodies.mass[i] > 0 ? massive : tracers).push_back(i);
  std::atomic<std::uint64_t> evaluations = 0;
  const auto advance = [&](std::span<const std::size_t> batch) {
    Bodies group{.time = bodies.time};
    std::vector<double> softening;
    for (const std::span<const std::size_t> part : {std::span<const std::size_t>(massive), batch}) {
      for (const std::size_t i : part) {
        group.add(bodies.mass[i], bodies.position[i], bodies.velocity[i]);
        if (!bodies.softening.empty()) softening.push_back(bodies.softening[i]);
      }
    }
    group.softening = std::move(softening);
    evaluations += advance_together(group, massive.size(), gravity, dt, stop);
    const std::span<const std::size_t> kept = batch.empty() ? massive : batch;
    for (std::size_t k = 0, first = group.size() - kept.size(); k < kept.size(); ++k) {
      bodies.position[kept[k]] = group.position[first + k];
      bodies.velocity[kept[k]] = group.velocity[first + k];
    }
  };
  parallel_for((tracers.size() + kBatch - 1) / kBatch, 1, [&](std::size_t batch) {
    advance(std::span(tracers).subspan(batch * kBatch, std::min(kBatch, tracers.size() - batch * kBatch)));
  });
  advance({});
  return evaluations;
}

}  // namespace virial
