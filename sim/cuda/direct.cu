#include <algorithm>
#include <cstdint>

#include "sim/cuda/tile_pairs.cuh"

namespace virial::cuda {
namespace {

/// Adds the wells of sources [begin, end) to each target's depth.
template <class Real>
__global__ void __launch_bounds__(kItemBlock)
    sum_depths(const Point<Real>* __restrict__ points, unsigned count, unsigned begin, unsigned end,
               Softening<Real> softening, FieldValue<double>* field) {
  __shared__ Point<Real> sources[kItemBlock];
  const unsigned i = thread_index();
  const Point<Real> target = points[min(i, count - 1)];
  double depth = 0;
  for (unsigned first = begin; first < end; first += kItemBlock) {
    sources[threadIdx.x] = first + threadIdx.x < end ? points[first + threadIdx.x] : Point<Real>{};
    __syncthreads();
    Real partial = 0;
#pragma unroll 16
    for (unsigned j = 0; j < kItemBlock; ++j) {
      const Point<Real> source = sources[j];
      const Real well = physics::well_depth(source.x - target.x, source.y - target.y, source.z - target.z, source.mass,
                                            softening.squared, softening.floor_squared);
      if (j != i - first) partial += well;
    }
    depth += partial;
    __syncthreads();
  }
  if (i < count) field[i].depth = (begin > 0 ? field[i].depth : 0) + depth;
}

template <class Real>
struct LocalisePoint {
  const Point<double>* bodies;
  unsigned count;
  Frame frame;
  Point<Real>* points;

  /// The last tile is filled up with massless copies of the last body.
  __device__ void operator()(unsigned i) const {
    Point<Real> point = to_local<Real>(bodies[min(i, count - 1)], frame);
    if (i >= count) point.mass = 0;
    points[i] = point;
  }
};

template <class Shape>
class DirectSolver final : public FieldSolver {
  using Real = typename Shape::Real;

 public:
  DirectSolver(Queue& queue, unsigned count)
      : queue_(queue),
        count_(count),
        tiles_(divide_up(count, Shape::kBodies)),
        tasks_(std::uint64_t{tiles_} * (tiles_ + 1) / 2),
        tasks_per_launch_(static_cast<unsigned>(std::min<std::uint64_t>(tasks_, kWavesPerLaunch * resident_blocks()))),
        points_(tiles_ * Shape::kBodies),
        field_(points_.size()),
        slots_(std::size_t{tasks_per_launch_} * Shape::kSlot) {}

  FieldView evaluate(const Point<double>* bodies, const FieldRequest& request) override {
    const auto softening = Softening<Real>::of(request.softening / request.frame.length);
    queue_.for_each(tiles_ * Shape::kBodies, LocalisePoint<Real>{bodies, count_, request.frame, points_.data()});
    if (request.quantity == Quantity::potential) {
      find_depths(softening, request.stop);
    } else {
      find_accelerations(softening, request.stop);
    }
    queue_.end_phase(request, "pairs");
    return {.wide = field_.data(),
            .acceleration_unit = request.frame.acceleration_unit(request.gravity),
            .potential_unit = request.frame.potential_unit(request.gravity)};
  }

  [[nodiscard]] std::size_t bytes_in_use() const override { return bytes_of(points_, field_, slots_); }

 private:
  // Launches last a few milliseconds. Many GPUs run float64 at a small fraction of their float32 rate.
  static constexpr unsigned kWavesPerLaunch = sizeof(Real) == 4 ? 6 : 4;
  static constexpr std::uint64_t kDepthPairsPerSm = sizeof(Real) == 4 ? 60'000'000 : 10'000'000;

  /// Tasks take equal time, so a launch of a multiple of this many leaves no multiprocessor idle at its end.
  unsigned resident_blocks() const {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, sum_tile_pairs<Shape>, Shape::kThreads, 0),
          "load its kernels");
    return static_cast<unsigned>(blocks) * queue_.multiprocessors();
  }

  void find_accelerations(Softening<Real> softening, const std::stop_token& stop) {
    for (std::uint64_t first = 0; first < tasks_; first += tasks_per_launch_) {
      if (first > 0) queue_.end_slice(stop);
      const TaskRange range{tiles_, static_cast<unsigned>(first / tiles_), static_cast<unsigned>(first % tiles_),
                            static_cast<unsigned>(std::min<std::uint64_t>(tasks_per_launch_, tasks_ - first))};
      queue_.launch(sum_tile_pairs<Shape>, range.count, Shape::kThreads, points_.data(), range, softening.squared,
                    slots_.data());
      queue_.launch(add_slots<Shape>, divide_up(3 * tiles_ * Shape::kBodies, kItemBlock), kItemBlock, slots_.data(),
                    range, field_.data());
    }
  }

  void find_depths(Softening<Real> softening, const std::stop_token& stop) {
    const std::uint64_t sources =
        std::min<std::uint64_t>(kDepthPairsPerSm * queue_.multiprocessors() / count_, 1 << 16);
    const auto slice = static_cast<unsigned>(sources / kItemBlock + 1) * kItemBlock;
    in_slices(queue_, count_, slice, stop, [&](unsigned begin, unsigned count) {
      queue_.launch(sum_depths<Real>, divide_up(count_, kItemBlock), kItemBlock, points_.data(), count_, begin,
                    begin + count, softening, field_.data());
    });
  }

  Queue& queue_;
  unsigned count_;
  unsigned tiles_;
  std::uint64_t tasks_;
  unsigned tasks_per_launch_;
  DeviceArray<Point<Real>> points_;
  DeviceArray<FieldValue<double>> field_;
  DeviceArray<Real> slots_;
};

/// Larger tiles write fewer partial sums, but need more bodies to keep every multiprocessor busy.
template <class Small, class Medium, class Large>
std::unique_ptr<FieldSolver> make_for_count(Queue& queue, unsigned count) {
  const auto tasks_per_sm = [&](unsigned tile) { return 0.5 * count / tile * count / tile / queue.multiprocessors(); };
  if (tasks_per_sm(Large::kBodies) >= 24) return std::make_unique<DirectSolver<Large>>(queue, count);
  if (tasks_per_sm(Medium::kBodies) >= 10) return std::make_unique<DirectSolver<Medium>>(queue, count);
  return std::make_unique<DirectSolver<Small>>(queue, count);
}

}  // namespace

std::unique_ptr<FieldSolver> make_direct_solver(Queue& queue, unsigned count, Precision precision) {
  if (precision == Precision::float64) {
    return make_for_count<TileShape<double, 1, 2>, TileShape<double, 1, 4>, TileShape<double, 4, 4>>(queue, count);
  }
  return make_for_count<TileShape<float, 1, 4>, TileShape<float, 1, 8>, TileShape<float, 4, 12, 2>>(queue, count);
}

}  // namespace virial::cuda
