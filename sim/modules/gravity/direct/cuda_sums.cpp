#include <algorithm>
#include <cstdint>

#include "sim/compute/cuda/cuda_context.hpp"
#include "sim/modules/gravity/direct/mutual_kernels_cuda.inl"
#include "sim/modules/gravity/direct/pair_sums.hpp"

namespace virial::cuda {
namespace {

/// Potentials and own softenings are left to the plain tiles.
template <class Shape>
class MutualSums final : public PairSums {
  using Real = typename Shape::Real;

 public:
  MutualSums(Context& context, unsigned count)
      : context_(context),
        tiles_(divide_up(count, Shape::kBodies)),
        tasks_(std::uint64_t{tiles_} * (tiles_ + 1) / 2),
        tasks_per_launch_(static_cast<unsigned>(
            std::min<std::uint64_t>(tasks_, kWavesPerLaunch * resident_groups(context, *Shape::kSum.code)))),
        potentials_(make_tiled_pair_sums(context, tiles_ * Shape::kBodies, count,
                                         sizeof(Real) == 4 ? Precision::float32 : Precision::float64)),
        sums_(context, std::size_t{4} * tiles_ * Shape::kBodies),
        slots_(context, std::size_t{tasks_per_launch_} * Shape::kSlot) {}

  [[nodiscard]] unsigned padded_count() const override { return potentials_->padded_count(); }

  PartialSums sum(const void* points, const void* softs, const FieldRequest& request) override {
    if (!request.is_acceleration() || softs != nullptr) return potentials_->sum(points, softs, request);
    const auto softening = Softening<Real>::of(request.gravity.softening / request.frame.length);
    const auto per_changeover = static_cast<Real>(Shape::kIsFar ? request.frame.length / request.changeover : 0);
    context_.in_slices(tasks_, tasks_per_launch_, request.stop, [&](std::uint64_t first, unsigned count) {
      const TaskRange range{tiles_, static_cast<unsigned>(first / tiles_), static_cast<unsigned>(first % tiles_),
                            count};
      context_.run(Shape::kSum, count, static_cast<const Point<Real>*>(points), range, softening.squared,
                   per_changeover, slots_);
      context_.run(Shape::kAdd, divide_up(3 * tiles_ * Shape::kBodies, kItemGroup), slots_, range, sums_);
    });
    return {.in_float64 = sums_.data()};
  }

 private:
  // Launches last a few milliseconds. Tasks take equal time, so whole waves leave no multiprocessor idle at the end.
  // Many GPUs run float64 at a small fraction of their float32 rate.
  static constexpr unsigned kWavesPerLaunch = sizeof(Real) == 4 ? 6 : 4;

  Context& context_;
  unsigned tiles_;
  std::uint64_t tasks_;
  unsigned tasks_per_launch_;
  std::unique_ptr<PairSums> potentials_;
  Array<double> sums_;
  Array<Real> slots_;
};

bool fills_device(const Context& context, unsigned count, unsigned tile, double tasks_per_sm) {
  return 0.5 * count / tile * count / tile / context.units() >= tasks_per_sm;
}

/// Larger tiles write fewer partial sums, but need more bodies to keep every multiprocessor busy.
template <class Small, class Medium, class Large>
std::unique_ptr<PairSums> make_for_count(Context& context, unsigned count) {
  if (fills_device(context, count, Large::kBodies, 24)) return std::make_unique<MutualSums<Large>>(context, count);
  if (fills_device(context, count, Medium::kBodies, 10)) return std::make_unique<MutualSums<Medium>>(context, count);
  return std::make_unique<MutualSums<Small>>(context, count);
}

}  // namespace

std::unique_ptr<PairSums> make_pair_sums(Context& context, unsigned count, Precision precision, bool is_far) {
  if (is_far) {
    using Far = kernels::FarTiles;
    if (precision == Precision::float32 && fills_device(context, count, Far::kBodies, 10))
      return std::make_unique<MutualSums<Far>>(context, count);
    return make_tiled_pair_sums(context, count, count, precision);
  }
  if (precision == Precision::float64) {
    return make_for_count<kernels::SmallFloat64Tiles, kernels::MediumFloat64Tiles, kernels::LargeFloat64Tiles>(context,
                                                                                                               count);
  }
  return make_for_count<kernels::SmallTiles, kernels::MediumTiles, kernels::LargeTiles>(context, count);
}

}  // namespace virial::cuda
