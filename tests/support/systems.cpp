#include "tests/support/systems.hpp"

#ifdef VIRIAL_WITH_CUDA
#include "common/cuda_driver.hpp"
#endif

#include <algorithm>
#include <cmath>
#include <random>

#include "common/errors.hpp"
#include "common/os/process.hpp"
#include "sim/core/parallel.hpp"
#include "sim/devices.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::test {
namespace {

double relative(double miss, double size) { return miss == 0 ? 0 : std::isnan(miss) ? HUGE_VAL : miss / size; }

}  // namespace

Bodies random_cloud(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::normal_distribution<double> normal(0, 0.5);
  std::uniform_real_distribution<double> mass(0.1, 1.9);
  Bodies bodies;
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3 position{normal(engine), normal(engine), normal(engine)};
    const Vec3 velocity{normal(engine), normal(engine), normal(engine)};
    bodies.add(mass(engine) / static_cast<double>(count), position, velocity);
  }
  return bodies;
}

Scene scene_in(const std::string& text) { return make_scene(parse_scene(text, "scene"), "scene"); }

Bodies figure_eight() {
  const Vec3 position{0.97000436, -0.24308753, 0};
  const Vec3 velocity{-0.93240737, -0.86473146, 0};
  Bodies bodies;
  bodies.add(1, position, -0.5 * velocity);
  bodies.add(1, -position, -0.5 * velocity);
  bodies.add(1, {}, velocity);
  return bodies;
}

Field exact_field(const Bodies& bodies, const Gravity& gravity, std::size_t stride) {
  const std::size_t count = (bodies.size() + stride - 1) / stride;
  Field field{std::vector<Vec3>(count), std::vector<double>(count)};
  parallel_for(count, 1, [&](std::size_t sample) {
    const std::size_t i = sample * stride;
    Vec3 acceleration;
    double potential = 0;
    for (std::size_t j = 0; j < bodies.size(); ++j) {
      const Vec3 offset = bodies.position[j] - bodies.position[i];
      const double softening = gravity.method.own_softening
                                   ? std::hypot(bodies.softening[i], bodies.softening[j]) / std::sqrt(2.0)
                                   : gravity.softening;
      const double distance = std::sqrt(dot(offset, offset) + softening * softening);
      if (j == i || distance == 0) continue;
      const double well = gravity.constant * bodies.mass[j] / distance;
      acceleration += well / (distance * distance) * offset;
      potential -= well;
    }
    field.acceleration[sample] = acceleration;
    field.potential[sample] = potential;
  });
  return field;
}

std::vector<double> acceleration_errors(const Field& found, const Field& exact, std::size_t stride) {
  std::vector<double> errors(exact.acceleration.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = relative(norm(found.acceleration[i * stride] - exact.acceleration[i]), norm(exact.acceleration[i]));
  }
  std::ranges::sort(errors);
  return errors;
}

std::vector<double> potential_errors(const Field& found, const Field& exact, std::size_t stride) {
  std::vector<double> errors(exact.potential.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = relative(std::abs(found.potential[i * stride] - exact.potential[i]), std::abs(exact.potential[i]));
  }
  std::ranges::sort(errors);
  return errors;
}

double percentile(const std::vector<double>& sorted, int percent) { return sorted[sorted.size() * percent / 100]; }

double largest_difference(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) largest = std::max(largest, relative(std::abs(a[i][axis] - b[i][axis]), 1));
  }
  return largest;
}

Physics multipole(double softening, Accuracy accuracy, double dt) {
  return {.gravity = {.softening = softening, .method = {.solver = Solver::fmm, .accuracy = accuracy}}, .dt = dt};
}

Physics direct(Precision precision, double softening, double dt) {
  return {.gravity = {.softening = softening, .method = {.solver = Solver::direct, .precision = precision}}, .dt = dt};
}

std::shared_ptr<void> fill_gpu_memory([[maybe_unused]] int device) {
  auto blocks = std::make_shared<std::vector<std::shared_ptr<void>>>();
#ifdef VIRIAL_WITH_CUDA
  cuda::make_current(cuda::primary_context(device));
  for (std::size_t bytes = 1ULL << 36U; bytes >= 1 << 16; bytes /= 2) {
    for (CUdeviceptr block = 0; CUDA_DRIVER(cuMemAlloc)(&block, bytes) == CUDA_SUCCESS;)
      blocks->emplace_back(nullptr, [block](void*) { CUDA_DRIVER(cuMemFree)(block); });
  }
#endif
  return blocks;
}

std::size_t used_gpu_memory([[maybe_unused]] int device) {
  std::size_t free = 0;
  std::size_t total = 0;
#ifdef VIRIAL_WITH_CUDA
  cuda::make_current(cuda::primary_context(device));
  CUDA_DRIVER(cuMemGetInfo)(&free, &total);
#endif
  return total - free;
}

void OnEveryDevice::SetUp() {
  os::set_default_variable("CUDA_MODULE_LOADING", "EAGER");  // as the program does
  try {
    const bool needs_gpu = std::string_view(GetParam()) == "opencl_gpu";
    device_ = find_device(needs_gpu ? "opencl" : GetParam());
    if (needs_gpu && !device_.is_gpu) GTEST_SKIP() << "there is no OpenCL GPU";
  } catch (const Error& unavailable) {
    GTEST_SKIP() << unavailable.what();
  }
}

}  // namespace virial::test
