#include <fmt/format.h>

#include "sim/core/errors.hpp"
#include "sim/opencl/solver.hpp"
#include "sim/physics/point.hpp"

namespace virial::opencl {
namespace {

template <class Real>
class DirectSolver final : public FieldSolver {
 public:
  DirectSolver(Queue& queue, unsigned count, Precision precision)
      : queue_(queue),
        count_(count),
        group_(queue.group_size()),
        padded_((count + kTargets * group_ - 1) / (kTargets * group_) * (kTargets * group_)),
        tiles_((count + group_ - 1) / group_),
        bands_(std::clamp(kGroupsInUnit * queue.compute_units() / (padded_ / (kTargets * group_)), 1U,
                          std::min(tiles_, 64U))),
        program_(queue.build({"pair.inl", "direct.cl"}, precision,
                             fmt::format("-DTARGETS={} -DUNROLLED={}", kTargets, queue.device().is_gpu ? 16 : 1))),
        points_(queue.allocate(padded_ * sizeof(Point<Real>))),
        sums_(queue.allocate(std::size_t{bands_} * padded_ * sizeof(Point<Real>))) {}

  void evaluate(const Buffer& bodies, const FieldRequest& request, const Buffer& field) override {
    constexpr double kPairsInSlice = 8e7;  // for each compute unit: some milliseconds on a large GPU
    const Frame& frame = request.frame;
    const auto softening = Softening<Real>::of(request.softening / frame.length);
    queue_.for_each(to_frame_, padded_, count_, bodies, frame.origin.x, frame.origin.y, frame.origin.z,
                    1 / frame.length, 1 / frame.mass, points_);
    const double rounds = kPairsInSlice * queue_.compute_units() / padded_ / group_ / bands_;
    const auto slice = bands_ * static_cast<unsigned>(std::clamp<double>(rounds, 1, tiles_));
    in_slices(queue_, tiles_, slice, request.stop, [&](unsigned first, unsigned count) {
      queue_.launch(wants_pull(request) != 0 ? sum_pulls_ : sum_depths_, {padded_ / kTargets, bands_}, group_, points_,
                    padded_, first, first + count, softening.squared, softening.floor_squared, sums_);
    });
    queue_.for_each(add_bands_, count_, padded_, bands_, sums_, wants_pull(request), request.unit_in(frame), field);
    queue_.end_phase(request, "pairs");
  }

  [[nodiscard]] std::size_t bytes_in_use() const override { return bytes_of(points_, sums_); }

 private:
  static constexpr unsigned kTargets = 4;
  static constexpr unsigned kGroupsInUnit = 64;  // so that the last groups of a launch leave little idle

  Queue& queue_;
  unsigned count_;
  unsigned group_;
  unsigned padded_;
  unsigned tiles_;
  unsigned bands_;
  Program program_;
  Kernel to_frame_ = make_kernel(program_, "to_frame");
  Kernel sum_pulls_ = make_kernel(program_, "sum_pulls");
  Kernel sum_depths_ = make_kernel(program_, "sum_depths");
  Kernel add_bands_ = make_kernel(program_, "add_bands");
  Buffer points_;
  Buffer sums_;
};

}  // namespace

std::unique_ptr<FieldSolver> make_direct_solver(Queue& queue, unsigned count, Precision precision) {
  if (precision == Precision::float32) return std::make_unique<DirectSolver<float>>(queue, count, precision);
  if (!queue.device().has_float64) throw Error(lack_of_float64(queue.device()));
  return std::make_unique<DirectSolver<double>>(queue, count, precision);
}

}  // namespace virial::opencl
