#include <algorithm>
#include <cstdint>

#include "sim/compute/cuda/runtime.cuh"
#include "sim/modules/gravity/direct/pair_sums.hpp"
#include "sim/modules/gravity/direct/tile_pairs.cuh"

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
        tasks_per_launch_(static_cast<unsigned>(std::min<std::uint64_t>(tasks_, kWavesPerLaunch * resident_blocks()))),
        potentials_(make_tiled_pair_sums(context, tiles_ * Shape::kBodies, count,
                                         sizeof(Real) == 4 ? Precision::float32 : Precision::float64)),
        sums_(context, std::size_t{4} * tiles_ * Shape::kBodies),
        slots_(context, std::size_t{tasks_per_launch_} * Shape::kSlot) {}

  [[nodiscard]] unsigned padded_count() const override { return potentials_->padded_count(); }

  PartialSums sum(const void* points, const void* softs, const FieldRequest& request) override {
    if (!request.is_acceleration() || softs != nullptr) return potentials_->sum(points, softs, request);
    const auto softening = Softening<Real>::of(request.gravity.softening / request.frame.length);
    const auto per_changeover = static_cast<Real>(Shape::kIsFar ? request.frame.length / request.changeover : 0);
    const cudaStream_t stream = stream_of(context_);
    context_.in_slices(tasks_, tasks_per_launch_, request.stop, [&](std::uint64_t first, unsigned count) {
      const TaskRange range{tiles_, static_cast<unsigned>(first / tiles_), static_cast<unsigned>(first % tiles_),
                            count};
      sum_tile_pairs<Shape><<<count, Shape::kThreads, 0, stream>>>(static_cast<const Point<Real>*>(points), range,
                                                                   softening.squared, per_changeover, slots_.data());
      add_slots<Shape><<<divide_up(3 * tiles_ * Shape::kBodies, kItemGroup), kItemGroup, 0, stream>>>(
          slots_.data(), range, sums_.data());
      check(cudaGetLastError(), "launch a kernel");
    });
    return {.in_float64 = sums_.data()};
  }

 private:
  // Launches last a few milliseconds. Many GPUs run float64 at a small fraction of their float32 rate.
  static constexpr unsigned kWavesPerLaunch = sizeof(Real) == 4 ? 6 : 4;

  /// Tasks take equal time, so a launch of a multiple of this many leaves no multiprocessor idle at its end.
  unsigned resident_blocks() const {
    stream_of(context_);
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, sum_tile_pairs<Shape>, Shape::kThreads, 0),
          "load its kernels");
    return static_cast<unsigned>(blocks) * context_.units();
  }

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
    using Far = TileShape<float, 1, 8, 4, true>;
    if (precision == Precision::float32 && fills_device(context, count, Far::kBodies, 10))
      return std::make_unique<MutualSums<Far>>(context, count);
    return make_tiled_pair_sums(context, count, count, precision);
  }
  if (precision == Precision::float64) {
    return make_for_count<TileShape<double, 1, 2>, TileShape<double, 1, 4>, TileShape<double, 4, 4>>(context, count);
  }
  return make_for_count<TileShape<float, 1, 4>, TileShape<float, 1, 8>, TileShape<float, 4, 12, 2>>(context, count);
}

}  // namespace virial::cuda
