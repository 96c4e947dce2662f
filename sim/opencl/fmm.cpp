// The multipole solver: the CPU back end's tree, walked plane by plane on the device.

#include <oneapi/tbb/task_arena.h>

#include <numeric>

#include "sim/cpu/cpu_backend.hpp"
#include "sim/cpu/fmm_tree.hpp"
#include "sim/fmm/walk.hpp"
#include "sim/opencl/solver.hpp"

namespace virial::opencl {
namespace {

class FmmSolver final : public FieldSolver {
 public:
  FmmSolver(Queue& queue, unsigned count, Accuracy accuracy, int threads)
      : queue_(queue),
        count_(count),
        accuracy_(accuracy),
        arena_(cpu::arena_size(threads)),
        builder_(count),
        program_(
            queue.build({"terms.inl", "pair.inl", "expansion.inl", "walk_rules.inl", "fmm.cl"}, Precision::float32)),
        staging_(queue.allocate(count * sizeof(Point<double>), true)),
        points_(queue.allocate(count * sizeof(Point<float>))),
        order_(queue.allocate(count * sizeof(cl_uint))),
        used_(queue.allocate(sizeof(cl_uint))) {}

  void evaluate(const Buffer& bodies, const FieldRequest& request, const Buffer& field) override {
    build_tree(bodies, request);
    const auto settings = fmm::WalkSettings::of(accuracy_, request.softening, builder_.frame());
    settings_ = {settings.softening.squared, settings.softening.floor_squared, settings.tolerance,
                 settings.widest_angle2};
    while (!walk_planes(request)) throw_if_stopped(request.stop);
    queue_.end_phase(request, "far field");
    const Buffer work = request.profile != nullptr ? queue_.allocate(count_ * sizeof(cl_uint)) : Buffer();
    in_slices(queue_, count_, 16'384 * queue_.compute_units(), request.stop, [&](unsigned first, unsigned count) {
      queue_.for_each(finish_bodies_, count, first, cells_, moments_, first_body_, first_child_, settings_,
                      builder_.planes().first[1], locals_, lists_, pool_, points_, order_, wants_pull(request),
                      request.unit_in(builder_.frame()), field, work);
    });
    queue_.end_phase(request, "near field");
    if (request.profile == nullptr) return;
    std::vector<cl_uint> done(count_);
    queue_.read(work, done.data(), work.bytes);
    request.profile->count("pairs and lone expansions", std::accumulate(done.begin(), done.end(), 0.0));
    request.profile->count("list entries", used_words_);
  }

  [[nodiscard]] std::size_t bytes_in_use() const override {
    return bytes_of(points_, order_, pool_, cells_, moments_, first_body_, first_child_, locals_, lists_);
  }

 private:
  void build_tree(const Buffer& bodies, const FieldRequest& request) {
    const std::shared_ptr<const void> mapped = queue_.fetch(bodies, staging_, staging_.bytes);
    request.end_phase("transfers");
    arena_.execute([&] { builder_.build({static_cast<const Point<double>*>(mapped.get()), count_}, request); });

    const fmm::Tree tree = builder_.tree();
    const std::size_t cells = builder_.planes().cells();
    const auto upload = [&]<class T>(Buffer& buffer, const T* values, std::size_t count) {
      queue_.fit(buffer, count * sizeof(T));
      queue_.write(buffer, values, count * sizeof(T));
    };
    upload(points_, tree.points, count_);
    upload(order_, tree.order, count_);
    upload(cells_, tree.cells, cells);
    upload(moments_, tree.moments, cells);
    upload(first_body_, tree.first_body, cells);
    upload(first_child_, tree.first_child, cells);
    queue_.fit(pool_, (1024 + 4 * std::size_t{count_}) * sizeof(cl_uint));
    queue_.fit(locals_, cells * sizeof(fmm::Local));
    queue_.fit(lists_, cells * 3 * sizeof(cl_uint));
    queue_.end_phase(request, "transfers");
  }

  /// Returns false, having enlarged the pool, if the lists did not fit.
  bool walk_planes(const FieldRequest& request) {
    constexpr std::size_t kMostWords = 1U << 31U;
    const fmm::Planes& planes = builder_.planes();
    const auto capacity = static_cast<cl_uint>(std::min(pool_.bytes / sizeof(cl_uint), kMostWords));
    queue_.for_each(start_walk_, 1, planes.root(), cells_, locals_, lists_, pool_, used_);
    for (unsigned plane = planes.count; plane-- > 0;) {
      const bool top = plane + 1 == planes.count;
      const unsigned first_parent = top ? planes.root() + 1 : planes.first[plane + 1];
      const unsigned end_parent = first_parent + (top ? 1 : planes.size(plane + 1));
      // A small plane takes as long as its slowest item, so it leaves finer sources to the planes below.
      const unsigned first_openable = planes.first[planes.size(plane) < 4096 ? plane + 1 : 1];
      const cl_int kind = plane > 0 ? physics::kBranchSink : physics::kLeafSink;
      in_slices(queue_, planes.size(plane), 2048 * queue_.compute_units(), request.stop,
                [&](unsigned first, unsigned count) {
                  queue_.for_each(walk_cells_, count, planes.first[plane] + first, kind, first_parent, end_parent,
                                  cells_, moments_, first_body_, first_child_, settings_, first_openable, locals_,
                                  lists_, pool_, capacity, used_);
                });
    }
    queue_.read(used_, &used_words_, sizeof(used_words_));
    if (used_words_ <= capacity) return true;
    if (capacity == kMostWords) throw Error("the solver's lists are too long; try fewer bodies or a lower accuracy");
    queue_.fit(pool_, used_words_ * sizeof(cl_uint));
    return false;
  }

  Queue& queue_;
  unsigned count_;
  Accuracy accuracy_;
  tbb::task_arena arena_;
  cpu::TreeBuilder builder_;
  std::array<float, 4> settings_{};
  cl_uint used_words_ = 0;
  Program program_;
  Kernel start_walk_ = make_kernel(program_, "start_walk");
  Kernel walk_cells_ = make_kernel(program_, "walk_cells");
  Kernel finish_bodies_ = make_kernel(program_, "finish_bodies");
  Buffer staging_;
  Buffer points_;
  Buffer order_;
  Buffer pool_;
  Buffer used_;
  Buffer cells_;
  Buffer moments_;
  Buffer first_body_;
  Buffer first_child_;
  Buffer locals_;
  Buffer lists_;
};

}  // namespace

std::unique_ptr<FieldSolver> make_fmm_solver(Queue& queue, unsigned count, Accuracy accuracy, int threads) {
  return std::make_unique<FmmSolver>(queue, count, accuracy, threads);
}

}  // namespace virial::opencl
