#include "sim/cpu/cpu_backend.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <functional>

#include "sim/core/host_memory.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/step_buffers.hpp"
#include "sim/cpu/solver.hpp"

namespace virial::cpu {
namespace {

struct State {
  explicit State(std::size_t count) : points(count), velocity(count) {}

  std::vector<Point<double>> points;
  std::vector<Vec3> velocity;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Bodies& bodies, int threads)
      : count_(bodies.size()),
        arena_(arena_size(threads)),
        states_(State(count_), State(count_)),
        field_{std::vector<Vec3>(count_), std::vector<double>(count_)} {
    set_state(bodies);
    states_.commit();
  }

  void set_state(const Bodies& bodies) override {
    State& state = states_.open();
    state.velocity = bodies.velocity;
    for_each_body([&](std::size_t i) { state.points[i] = make_point(bodies.position[i], bodies.mass[i]); });
  }

  void use(const ForceMethod& method) override {
    solver_ = method.solver == Solver::fmm ? make_fmm_solver(count_, method.accuracy)
                                           : make_direct_solver(count_, method.precision);
  }

  void evaluate(const FieldRequest& request) override {
    request.end_phase("kick and drift");
    arena_.execute([&] { solver_->evaluate(states_.current().points, request, field_); });
  }

  void kick_drift(double kick, double drift) override {
    const State& from = states_.current();
    State& to = states_.open();
    for_each_body([&](std::size_t i) {
      to.velocity[i] = from.velocity[i] + kick * field_.acceleration[i];
      to.points[i] = make_point(from.points[i].position() + drift * to.velocity[i], from.points[i].mass);
      if (!is_finite(to.points[i].position())) finite_ = false;
    });
  }

  void kick(double dt) override {
    State& state = states_.current();
    for_each_body([&](std::size_t i) {
      state.velocity[i] += dt * field_.acceleration[i];
      if (!is_finite(state.velocity[i])) finite_ = false;
    });
  }

  bool commit() override {
    if (finite_) states_.commit();
    return finite_;
  }

  void roll_back() override {
    states_.roll_back();
    finite_ = true;
  }

  Diagnostics diagnostics() override {
    const State& state = states_.current();
    const auto add_range = [&](const tbb::blocked_range<std::size_t>& range, Diagnostics sum) {
      for (std::size_t i = range.begin(); i < range.end(); ++i) {
        const Point<double>& point = state.points[i];
        sum = sum + Diagnostics::of_body(point.mass, point.position(), state.velocity[i], field_.potential[i]);
      }
      return sum;
    };
    return arena_.execute([&] {
      return tbb::parallel_deterministic_reduce(tbb::blocked_range<std::size_t>(0, count_, kLightWork), Diagnostics(),
                                                add_range, std::plus<>());
    });
  }

  Field read_field() override { return field_; }

  void read_state(std::vector<Vec3>& position, std::vector<Vec3>& velocity) override {
    const State& state = states_.current();
    velocity = state.velocity;
    position.resize(count_);
    for_each_body([&](std::size_t i) { position[i] = state.points[i].position(); });
  }

  std::vector<Motion> read_motion(std::span<const std::uint32_t> bodies, bool accelerations) override {
    const State& state = states_.current();
    std::vector<Motion> motion;
    for (const std::uint32_t i : bodies) {
      motion.push_back(
          {state.points[i].position(), state.velocity[i], accelerations ? field_.acceleration[i] : Vec3()});
    }
    return motion;
  }

  void write_vectors(float* vectors, const VectorRequest& request) override {
    const State& state = states_.current();
    for_each_body([&](std::size_t i) {
      const Vec3 vector = request.velocities ? state.velocity[i] : state.points[i].position();
      for (int axis = 0; axis < 3; ++axis) vectors[3 * i + axis] = request.convert(vector, axis);
    });
  }

  [[nodiscard]] std::size_t bytes_in_use() const override {
    return 2 * count_ * (sizeof(Point<double>) + sizeof(Vec3)) + bytes_of(field_.acceleration, field_.potential) +
           solver_->bytes_in_use();
  }

 private:
  template <class Work>
  void for_each_body(const Work& work) {
    arena_.execute([&] { parallel_for(count_, kLightWork, work); });
  }

  std::size_t count_;
  tbb::task_arena arena_;
  StepBuffers<State> states_;
  Field field_;
  std::unique_ptr<FieldSolver> solver_;
  std::atomic<bool> finite_ = true;
};

}  // namespace

int arena_size(int threads) {
  return threads > 0 ? std::min(threads, tbb::info::default_concurrency()) : tbb::task_arena::automatic;
}

Device describe_device() {
  const char* instruction_set = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  return {.kind = DeviceKind::cpu,
          .id = "cpu",
          .name = fmt::format("{} threads, {}", tbb::info::default_concurrency(), instruction_set),
          .memory = host_memory()};
}

std::unique_ptr<Backend> make_backend(const Bodies& bodies, int threads) {
  return std::make_unique<CpuBackend>(bodies, threads);
}

}  // namespace virial::cpu
