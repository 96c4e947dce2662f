#include "sim/opencl/opencl_backend.hpp"

#include <cstring>

#include "sim/core/errors.hpp"
#include "sim/core/step_buffers.hpp"
#include "sim/opencl/solver.hpp"
#include "sim/physics/point.hpp"

namespace virial::opencl {
namespace {

struct State {
  State(const Queue& queue, std::size_t count)
      : bodies(queue.allocate(count * sizeof(Point<double>))), velocities(queue.allocate(count * sizeof(Vec3))) {}

  Buffer bodies;
  Buffer velocities;
};

class OpenClBackend final : public Backend {
 public:
  OpenClBackend(const Device& device, const Bodies& bodies, int threads)
      : queue_(device),
        count_(static_cast<unsigned>(bodies.size())),
        threads_(threads),
        program_(queue_.build({"state.cl"}, Precision::float32)),
        states_(State(queue_, count_), State(queue_, count_)),
        accelerations_(queue_.allocate(count_ * sizeof(Vec3))),
        potentials_(queue_.allocate(count_ * sizeof(double))),
        failed_(queue_.allocate(sizeof(cl_int))) {
    clear_failure();
    set_state(bodies);
    states_.commit();
  }

  void set_state(const Bodies& bodies) override {
    const std::vector<Point<double>> points = points_of(bodies);
    const State& state = states_.open();
    queue_.write(state.bodies, points.data(), state.bodies.bytes);
    queue_.write(state.velocities, bodies.velocity.data(), state.velocities.bytes);
  }

  void use(const ForceMethod& method) override {
    solver_ = method.solver == Solver::fmm ? make_fmm_solver(queue_, count_, method.accuracy, threads_)
                                           : make_direct_solver(queue_, count_, method.precision);
  }

  void evaluate(const FieldRequest& request) override {
    queue_.end_phase(request, "kick and drift");
    throw_if_stopped(request.stop);
    solver_->evaluate(states_.current().bodies, request, wants_pull(request) != 0 ? accelerations_ : potentials_);
  }

  void kick_drift(double kick, double drift) override {
    const State& from = states_.current();
    const State& to = states_.open();
    queue_.for_each(kick_drift_, count_, from.bodies, from.velocities, accelerations_, kick, drift, to.bodies,
                    to.velocities, failed_);
  }

  void kick(double dt) override {
    queue_.for_each(kick_, 3 * std::size_t{count_}, states_.current().velocities, accelerations_, dt, failed_);
  }

  bool commit() override {
    const bool finite = download<cl_int>(failed_, 1)[0] == 0;
    if (finite) states_.commit();
    return finite;
  }

  void roll_back() override {
    states_.roll_back();
    clear_failure();
  }

  Diagnostics diagnostics() override {
    const std::size_t items = std::min(count_, 8192U);
    queue_.fit(results_, items * sizeof(Diagnostics));
    queue_.for_each(sum_diagnostics_, items, count_, states_.current().bodies, states_.current().velocities,
                    potentials_, results_);
    // Pairwise, so that thousands of partial sums add no rounding of their own.
    std::vector<Diagnostics> sums = download<Diagnostics>(results_, items);
    for (std::size_t gap = 1; gap < items; gap *= 2) {
      for (std::size_t i = 0; i + gap < items; i += 2 * gap) sums[i] = sums[i] + sums[i + gap];
    }
    return sums[0];
  }

  Field read_field() override {
    return {download<Vec3>(accelerations_, count_), download<double>(potentials_, count_)};
  }

  void read_state(std::vector<Vec3>& position, std::vector<Vec3>& velocity) override {
    position.resize(count_);
    std::ranges::transform(download<Point<double>>(states_.current().bodies, count_), position.begin(),
                           &Point<double>::position);
    velocity = download<Vec3>(states_.current().velocities, count_);
  }

  std::vector<Motion> read_motion(std::span<const std::uint32_t> bodies, bool accelerations) override {
    queue_.fit(chosen_, bodies.size_bytes());
    queue_.fit(results_, bodies.size() * sizeof(Motion));
    queue_.write(chosen_, bodies.data(), bodies.size_bytes());
    queue_.for_each(gather_motion_, bodies.size(), chosen_, states_.current().bodies, states_.current().velocities,
                    accelerations_, cl_int{accelerations ? 1 : 0}, results_);
    return download<Motion>(results_, bodies.size());
  }

  void write_vectors(float* vectors, const VectorRequest& request) override {
    if (!vectors_.memory) vectors_ = queue_.allocate(count_ * sizeof(Vec3f), true);
    const State& state = states_.current();
    queue_.for_each(write_vectors_, 3 * std::size_t{count_}, request.velocities ? state.velocities : state.bodies,
                    request.velocities ? 3U : 4U, request.origin.x, request.origin.y, request.origin.z,
                    1 / request.unit, vectors_);
    std::memcpy(vectors, queue_.fetch(vectors_, vectors_, vectors_.bytes).get(), vectors_.bytes);
  }

  [[nodiscard]] std::size_t bytes_in_use() const override {
    return 2 * std::size_t{count_} * (sizeof(Point<double>) + sizeof(Vec3)) + bytes_of(accelerations_, potentials_) +
           solver_->bytes_in_use();
  }

 private:
  template <class T>
  std::vector<T> download(const Buffer& buffer, std::size_t count) const {
    std::vector<T> values(count);
    queue_.read(buffer, values.data(), count * sizeof(T));
    return values;
  }

  void clear_failure() const {
    constexpr cl_int kNone = 0;
    queue_.write(failed_, &kNone, sizeof(kNone));
  }

  Queue queue_;
  unsigned count_;
  int threads_;
  Program program_;
  Kernel kick_drift_ = make_kernel(program_, "kick_drift");
  Kernel kick_ = make_kernel(program_, "kick");
  Kernel sum_diagnostics_ = make_kernel(program_, "sum_diagnostics");
  Kernel gather_motion_ = make_kernel(program_, "gather_motion");
  Kernel write_vectors_ = make_kernel(program_, "write_vectors");
  StepBuffers<State> states_;
  Buffer accelerations_;
  Buffer potentials_;
  Buffer failed_;
  Buffer chosen_;
  Buffer results_;
  Buffer vectors_;  // pinned
  std::unique_ptr<FieldSolver> solver_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Device& device, const Bodies& bodies, int threads) {
  return std::make_unique<OpenClBackend>(device, bodies, threads);
}

}  // namespace virial::opencl
