// The multipole solver's downward pass: plane by plane, and then the near field.

#include <algorithm>
#include <climits>

#include "sim/cuda/fmm_tree.cuh"
#include "sim/cuda/near_field.cuh"

namespace virial::cuda {
namespace {

class FmmSolver final : public FieldSolver {
 public:
  FmmSolver(Queue& queue, unsigned count, Accuracy accuracy)
      : queue_(queue), accuracy_(accuracy), builder_(queue, count), field_(count), counters_(1) {}

  FieldView evaluate(const Point<double>* bodies, const FieldRequest& request) override {
    builder_.build(bodies, request);
    const Walk walk = walk_planes(request);
    queue_.end_phase(request, "far field");
    if (request.quantity == Quantity::acceleration) {
      finish_leaves<Quantity::acceleration>(walk, request);
    } else {
      finish_leaves<Quantity::potential>(walk, request);
    }
    if (request.profile != nullptr) {
      queue_.copy(counted_.get(), counters_.data(), 1);
      counted_->work.report(*request.profile);
    }
    return {.narrow = field_.data(),
            .acceleration_unit = builder_.frame().acceleration_unit(request.gravity),
            .potential_unit = builder_.frame().potential_unit(request.gravity)};
  }

  [[nodiscard]] std::size_t bytes_in_use() const override {
    return builder_.bytes_in_use() + bytes_of(field_, locals_, lists_, crowded_, pool_);
  }

 private:
  /// A few milliseconds' worth.
  [[nodiscard]] unsigned warps_in_slice() const { return 4096 * queue_.multiprocessors(); }

  void walk_plane(const Walk& walk, unsigned plane, const FieldRequest& request) {
    const fmm::Planes& planes = builder_.planes();
    const unsigned cells = planes.size(plane);
    const auto launch_inherit = [&](auto kernel, unsigned lanes) {
      queue_.launch(kernel, divide_up(cells * lanes, kItemBlock), kItemBlock, walk, planes.first[plane], cells);
    };
    if (cells < 20'000) {
      launch_inherit(inherit<kWarp>, kWarp);
    } else if (cells < 200'000) {
      launch_inherit(inherit<4>, 4);
    } else {
      launch_inherit(inherit<2>, 2);
    }
    // A small plane takes as long as its slowest warp, so it leaves finer sources to the planes below.
    const unsigned first_openable = planes.first[cells < 512 ? plane + 1 : 1];
    const auto kernel = plane > 0 ? walk_cells<fmm::SinkKind::branch> : walk_cells<fmm::SinkKind::leaf>;
    in_slices(queue_, cells, warps_in_slice(), request.stop, [&](unsigned first, unsigned count) {
      queue_.launch(kernel, count, kWarp, walk, planes.first[plane] + first, first_openable);
    });
  }

  /// Repeats the walk with a larger pool until its lists fit.
  Walk walk_planes(const FieldRequest& request) {
    const fmm::Planes& planes = builder_.planes();
    locals_.fit(planes.cells());
    lists_.fit(planes.cells());
    crowded_.fit(planes.size(0));
    pool_.fit(1024 + field_.size());  // it is empty after a failure to enlarge it
    while (true) {
      const auto capacity = static_cast<unsigned>(std::min<std::size_t>(pool_.size(), UINT_MAX));
      const Walk walk{builder_.tree(),
                      builder_.parents(),
                      planes.root(),
                      fmm::WalkSettings::of(accuracy_, request.softening, builder_.frame()),
                      locals_.data(),
                      lists_.data(),
                      {pool_.data(), capacity, &counters_.data()->list_words},
                      crowded_.data(),
                      counters_.data(),
                      request.profile != nullptr};
      queue_.launch(start_walk, 1, 1, walk);
      for (unsigned plane = planes.count; plane-- > 0;) walk_plane(walk, plane, request);
      queue_.copy(counted_.get(), counters_.data(), 1);
      const std::size_t needed = ListPool::kReserved + counted_->list_words;
      if (needed <= capacity) return walk;
      if (capacity == UINT_MAX) throw Error("the solver's lists are too long; try fewer bodies or a lower accuracy");
      pool_.fit(needed);
      throw_if_stopped(request.stop);
    }
  }

  template <Quantity What>
  void finish_leaves(const Walk& walk, const FieldRequest& request) {
    in_slices(queue_, walk.tree.leaves, warps_in_slice(), request.stop, [&](unsigned first, unsigned count) {
      // Starting a block leaves its place idle for a while, so each takes several leaves where there are plenty.
      const unsigned blocks = count > 600 * queue_.multiprocessors() ? count / 4 : count;
      queue_.launch(sum_near_field<What>, blocks, kWarp, walk, first, count, field_.data());
    });
    queue_.end_phase(request, "near field");
    in_slices(queue_, static_cast<unsigned>(counted_->crowded_leaves), warps_in_slice() / fmm::kLeafBodies,
              request.stop, [&](unsigned first, unsigned count) {
                queue_.launch(walk_alone<What>, count * fmm::kLeafBodies, kWarp, walk, first, field_.data());
              });
    queue_.end_phase(request, "lone walks");
  }

  Queue& queue_;
  Accuracy accuracy_;
  TreeBuilder builder_;
  DeviceArray<FieldValue<float>> field_;
  DeviceArray<fmm::Local> locals_;
  DeviceArray<unsigned> lists_;
  DeviceArray<CrowdedLeaf> crowded_;
  DeviceArray<unsigned> pool_;
  DeviceArray<WalkCounters> counters_;
  HostValue<WalkCounters> counted_;
};

}  // namespace

std::unique_ptr<FieldSolver> make_fmm_solver(Queue& queue, unsigned count, Accuracy accuracy) {
  return std::make_unique<FmmSolver>(queue, count, accuracy);
}

}  // namespace virial::cuda
