// Direct summation: SIMD lanes hold targets, and each source is broadcast to them.

#include <algorithm>
#include <array>
#include <type_traits>
#include <vector>

#include "common/errors.hpp"
#include "sim/compute/cpu/cpu_context.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/point.hpp"
#include "sim/modules/gravity/direct/pair_sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/modules/gravity/direct/cpu_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace virial::cpu::HWY_NAMESPACE {

#include "sim/physics/lanes.inl"

/// One vector of targets and their float64 sums.
template <class Real>
class Targets {
 public:
  using Tag = hn::ScalableTag<Real>;
  using V = hn::Vec<Tag>;
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag());

  Targets(std::span<const Point<Real>> points, const Real* softs, std::size_t first)
      : points_(points), softs_(softs), first_(first) {
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        position_[axis][lane] = points[std::min(first + lane, points.size() - 1)].position()[axis];
      }
    }
    for (std::size_t lane = 0; lane < kLanes && softs != nullptr; ++lane)
      own_softs_[lane] = softs[std::min(first + lane, points.size() - 1)];
  }

  template <bool Own>
  void add_accelerations(std::size_t begin, std::size_t end, Softening<Real> softening) {
    const V softening2 = hn::Set(Tag(), softening.squared);
    V acceleration[3] = {hn::Zero(Tag()), hn::Zero(Tag()), hn::Zero(Tag())};
#pragma GCC unroll 4
    for (std::size_t j = begin; j < end; ++j) {
      add_acceleration(acceleration, offset(j, 0), offset(j, 1), offset(j, 2), hn::Set(Tag(), points_[j].mass),
                       Own ? soft2(j) : softening2);
    }
    for (int axis = 0; axis < 3; ++axis) add_to_sums(axis, acceleration[axis]);
  }

  template <bool Own>
  void add_far_accelerations(std::size_t begin, std::size_t end, Softening<Real> softening, Real changeover) {
    const V softening2 = hn::Set(Tag(), softening.squared);
    V acceleration[3] = {hn::Zero(Tag()), hn::Zero(Tag()), hn::Zero(Tag())};
#pragma GCC unroll 4
    for (std::size_t j = begin; j < end; ++j) {
      const V gap[3] = {offset(j, 0), offset(j, 1), offset(j, 2)};
      const V distance2 = softened_distance2(gap[0], gap[1], gap[2], Own ? soft2(j) : softening2);
      V cube = inverse_cube(distance2);
      if (HWY_UNLIKELY(!hn::AllFalse(Tag(), hn::Lt(distance2, hn::Set(Tag(), changeover * changeover)))))
        cube = far_inverse_cube(cube, distance2, hn::Set(Tag(), 1 / changeover), hn::Set(Tag(), 1));
      add_scaled(acceleration, hn::Set(Tag(), points_[j].mass) * cube, gap[0], gap[1], gap[2]);
    }
    for (int axis = 0; axis < 3; ++axis) add_to_sums(axis, acceleration[axis]);
  }

  void add_potentials(std::size_t begin, std::size_t end, Softening<Real> softening, Real changeover) {
    const V softening2 = hn::Set(Tag(), softening.squared);
    const V floor2 = hn::Set(Tag(), softening.floor_squared);
    V depth = hn::Zero(Tag());
    for (std::size_t j = begin; j < end; ++j) {
      V mass = hn::Set(Tag(), points_[j].mass);
      if (j - first_ < kLanes) {
        mass = hn::IfThenZeroElse(hn::Eq(hn::Iota(Tag(), 0), hn::Set(Tag(), static_cast<Real>(j - first_))), mass);
      }
      const V gap[3] = {offset(j, 0), offset(j, 1), offset(j, 2)};
      const V soft = softs_ != nullptr ? soft2(j) : softening2;
      depth = depth + (changeover > 0 ? mass * far_inverse(softened_distance2(gap[0], gap[1], gap[2], soft),
                                                           hn::Set(Tag(), 1 / changeover), hn::Set(Tag(), 1))
                                      : potential_depth(gap[0], gap[1], gap[2], mass, soft, floor2));
    }
    add_to_sums(0, depth);
  }

  void store(Point<double>* sums) const {
    for (std::size_t lane = 0; lane < std::min(kLanes, points_.size() - first_); ++lane) {
      sums[first_ + lane] = make_point(sums_[lane], sums_[lane].x);
    }
  }

 private:
  [[nodiscard]] V offset(std::size_t source, int axis) const {
    return hn::Set(Tag(), points_[source].position()[axis]) - hn::LoadU(Tag(), position_[axis].data());
  }

  [[nodiscard]] V soft2(std::size_t source) const {
    return hn::Set(Tag(), softs_[source]) + hn::LoadU(Tag(), own_softs_.data());
  }

  void add_to_sums(int axis, V partial) {
    std::array<Real, kLanes> lanes{};
    hn::StoreU(partial, Tag(), lanes.data());
    for (std::size_t lane = 0; lane < kLanes; ++lane) sums_[lane][axis] += lanes[lane];
  }

  std::span<const Point<Real>> points_;
  const Real* softs_;
  std::size_t first_;
  std::array<Real, kLanes> own_softs_{};
  std::array<std::array<Real, kLanes>, 3> position_{};
  std::array<Vec3, kLanes> sums_{};
};

template <class Real>
void sum_directly(std::span<const Point<Real>> points, const Real* softs, std::size_t sources,
                  const FieldRequest& request, Point<double>* sums) {
  constexpr std::size_t kLanes = Targets<Real>::kLanes;
  constexpr std::size_t kRun = 512;  // sources summed in Real, before rounding errors would build up
  constexpr std::size_t kPairsPerTask = 100'000;
  const auto softening = Softening<Real>::of(request.gravity.softening / request.frame.length);
  const auto changeover = static_cast<Real>(request.changeover / request.frame.length);
  const std::size_t count = points.size();
  parallel_for((count + kLanes - 1) / kLanes, 1 + kPairsPerTask / (sources * kLanes), [&](std::size_t vector) HWY_ATTR {
    Targets<Real> targets(points, softs, vector * kLanes);
    for (std::size_t begin = 0; begin < sources; begin += kRun) {
      throw_if_stopped(request.stop);
      const std::size_t end = std::min(begin + kRun, sources);
      if (request.quantity == Quantity::potential) {
        targets.add_potentials(begin, end, softening, changeover);
      } else if (changeover > 0) {
        softs != nullptr ? targets.template add_far_accelerations<true>(begin, end, softening, changeover)
                         : targets.template add_far_accelerations<false>(begin, end, softening, changeover);
      } else if (softs != nullptr) {
        targets.template add_accelerations<true>(begin, end, softening);
      } else {
        targets.template add_accelerations<false>(begin, end, softening);
      }
    }
    targets.store(sums);
  });
}

void sum_float32(std::span<const Point<float>> points, const float* softs, std::size_t sources,
                 const FieldRequest& request, Point<double>* sums) {
  sum_directly(points, softs, sources, request, sums);
}

void sum_float64(std::span<const Point<double>> points, const double* softs, std::size_t sources,
                 const FieldRequest& request, Point<double>* sums) {
  sum_directly(points, softs, sources, request, sums);
}

}  // namespace virial::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace virial::cpu {
namespace {

HWY_EXPORT(sum_float32);
HWY_EXPORT(sum_float64);

class LaneSums final : public PairSums {
 public:
  LaneSums(Context& context, unsigned count, unsigned sources, Precision precision)
      : context_(context), sources_(sources), precision_(precision), sums_(context, count) {}

  [[nodiscard]] unsigned padded_count() const override { return sums_.size(); }

  PartialSums sum(const void* points, const void* softs, const FieldRequest& request) override {
    run_on_threads_of(context_, [&] {
      if (precision_ == Precision::float32) {
        HWY_DYNAMIC_DISPATCH(sum_float32)
        ({static_cast<const Point<float>*>(points), sums_.size()}, static_cast<const float*>(softs), sources_, request,
         sums_.data());
      } else {
        HWY_DYNAMIC_DISPATCH(sum_float64)
        ({static_cast<const Point<double>*>(points), sums_.size()}, static_cast<const double*>(softs), sources_,
         request, sums_.data());
      }
    });
    return {.in_float64 = &sums_.data()->x};
  }

 private:
  Context& context_;
  unsigned sources_;
  Precision precision_;
  Array<Point<double>> sums_;
};

}  // namespace

std::unique_ptr<PairSums> make_pair_sums(Context& context, unsigned count, unsigned sources, Precision precision) {
  return std::make_unique<LaneSums>(context, count, sources, precision);
}

}  // namespace virial::cpu
#endif
