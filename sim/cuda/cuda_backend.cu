#include "sim/cuda/cuda_backend.hpp"

#include <cub/block/block_reduce.cuh>
#include <numeric>

#include "sim/core/large_vector.hpp"
#include "sim/core/step_buffers.hpp"
#include "sim/cuda/solver.cuh"

namespace virial::cuda {
namespace {

struct StateView {
  Point<double>* points;
  Vec3* velocity;
};

struct State {
  explicit State(unsigned count) : points(count), velocity(count) {}
  [[nodiscard]] StateView view() const { return {points.data(), velocity.data()}; }

  DeviceArray<Point<double>> points;
  DeviceArray<Vec3> velocity;
};

struct AddDiagnostics {
  __device__ Diagnostics operator()(const Diagnostics& a, const Diagnostics& b) const { return a + b; }
};

__global__ void __launch_bounds__(kItemBlock)
    sum_diagnostics(StateView state, FieldView field, unsigned count, Diagnostics* block_sums) {
  using Reduce = cub::BlockReduce<Diagnostics, kItemBlock>;
  __shared__ Reduce::TempStorage storage;
  Diagnostics sum;
  for (unsigned i = thread_index(); i < count; i += gridDim.x * blockDim.x) {
    const Point<double> point = state.points[i];
    sum = sum + Diagnostics::of_body(point.mass, point.position(), state.velocity[i], field.potential(i));
  }
  sum = Reduce(storage).Reduce(sum, AddDiagnostics());
  if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(int device, const Bodies& bodies)
      : queue_(device),
        count_(static_cast<unsigned>(bodies.size())),
        states_(State(count_), State(count_)),
        block_sums_(std::min(divide_up(count_, kItemBlock), 1024U)) {
    set_state(bodies);
    states_.commit();
  }

  void set_state(const Bodies& bodies) override {
    const std::vector<Point<double>> points = points_of(bodies);
    queue().copy(states_.open().points.data(), points.data(), count_);
    queue_.copy(states_.current().velocity.data(), bodies.velocity.data(), count_);
  }

  void use(const ForceMethod& method) override {
    solver_ = method.solver == Solver::fmm ? make_fmm_solver(queue(), count_, method.accuracy)
                                           : make_direct_solver(queue(), count_, method.precision);
  }

  void evaluate(const FieldRequest& request) override {
    queue().end_phase(request, "kick and drift");
    throw_if_stopped(request.stop);
    field_ = solver_->evaluate(states_.current().points.data(), request);
  }

  void kick_drift(double kick, double drift) override {
    const StateView from = states_.current().view();
    const StateView to = states_.open().view();
    queue().for_each(count_, [=, field = field_, failed = failed_.get()] __device__(unsigned i) {
      const Point<double> point = from.points[i];
      const Vec3 velocity = from.velocity[i] + kick * field.acceleration(i);
      const Vec3 position = point.position() + drift * velocity;
      to.velocity[i] = velocity;
      to.points[i] = make_point(position, point.mass);
      if (!is_finite(position)) *failed = true;
    });
  }

  void kick(double dt) override {
    const StateView state = states_.current().view();
    queue().for_each(count_, [=, field = field_, failed = failed_.get()] __device__(unsigned i) {
      const Vec3 velocity = state.velocity[i] + dt * field.acceleration(i);
      state.velocity[i] = velocity;
      if (!is_finite(velocity)) *failed = true;
    });
  }

  bool commit() override {
    queue().wait();
    if (!*failed_) states_.commit();
    return !*failed_;
  }

  void roll_back() override {
    states_.roll_back();
    queue().wait();
    *failed_ = false;
  }

  Diagnostics diagnostics() override {
    const auto blocks = static_cast<unsigned>(block_sums_.size());
    queue().launch(sum_diagnostics, blocks, kItemBlock, states_.current().view(), field_, count_, block_sums_.data());
    const std::vector<Diagnostics> sums = queue_.download(block_sums_.data(), blocks);
    return std::accumulate(sums.begin(), sums.end(), Diagnostics());
  }

  Field read_field() override {
    return {gather<Vec3>([field = field_] __device__(unsigned i) { return field.acceleration(i); }),
            gather<double>([field = field_] __device__(unsigned i) { return field.potential(i); })};
  }

  void read_state(std::vector<Vec3>& position, std::vector<Vec3>& velocity) override {
    const StateView state = states_.current().view();
    position = gather<Vec3>([state] __device__(unsigned i) { return state.points[i].position(); });
    resize_large(velocity, count_);
    queue_.copy(velocity.data(), state.velocity, count_);
  }

  std::vector<Motion> read_motion(std::span<const std::uint32_t> bodies, bool accelerations) override {
    const auto count = static_cast<unsigned>(bodies.size());
    Queue& queue = this->queue();
    chosen_.fit(count);
    motion_.fit(count);
    queue.copy(chosen_.data(), bodies.data(), count);
    queue.for_each(count, [=, state = states_.current().view(), field = field_, chosen = chosen_.data(),
                           motion = motion_.data()] __device__(unsigned k) {
      const unsigned i = chosen[k];
      motion[k] = {state.points[i].position(), state.velocity[i], accelerations ? field.acceleration(i) : Vec3()};
    });
    return queue.download(motion_.data(), count);
  }

  void write_vectors(float* vectors, const VectorRequest& request) override {
    // A thread for each float keeps the stores contiguous, which matters most when they cross the bus.
    queue().for_each(3 * count_, [=, state = states_.current().view()] __device__(unsigned i) {
      vectors[i] = request.convert(request.velocities ? state.velocity[i / 3] : state.points[i / 3].position(),
                                   static_cast<int>(i % 3));
    });
    queue_.wait();
  }

  [[nodiscard]] std::size_t bytes_in_use() const override {
    return 2 * std::size_t{count_} * (sizeof(Point<double>) + sizeof(Vec3)) + block_sums_.bytes() +
           solver_->bytes_in_use();
  }

  /// Brings `value(i)` of each body to the host, a piece at a time so that a full GPU can still be read.
  /// Public because nvcc allows device lambdas only there.
  template <class T, class Value>
  std::vector<T> gather(Value value) {
    Queue& queue = this->queue();
    std::vector<T> values;
    resize_large(values, count_);
    const DeviceArray<T> piece(std::min(count_, 1U << 18U));
    for (unsigned first = 0; first < count_; first += piece.size()) {
      const unsigned count = std::min<unsigned>(piece.size(), count_ - first);
      queue.for_each(count, [=, out = piece.data()] __device__(unsigned i) { out[i] = value(first + i); });
      queue.copy(values.data() + first, piece.data(), count);
    }
    return values;
  }

 private:
  Queue& queue() {
    queue_.make_current();
    return queue_;
  }

  Queue queue_;
  unsigned count_;
  StepBuffers<State> states_;
  DeviceArray<Diagnostics> block_sums_;
  DeviceArray<std::uint32_t> chosen_;
  DeviceArray<Motion> motion_;
  HostValue<bool> failed_;
  std::unique_ptr<FieldSolver> solver_;
  FieldView field_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(int device, const Bodies& bodies) {
  return std::make_unique<CudaBackend>(device, bodies);
}

}  // namespace virial::cuda
