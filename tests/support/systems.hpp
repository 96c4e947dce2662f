// Bodies to test on, and the truth about them.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "sim/integrate/simulation.hpp"
#include "sim/scene/scene.hpp"

namespace virial::test {

/// Gaussian positions and velocities, unequal masses that sum to about 1.
Bodies random_cloud(std::size_t count, std::uint64_t seed = 1);

/// From the text of a scene file.
Scene scene_in(const std::string& text);

/// Chenciner and Montgomery (2000).
Bodies figure_eight();
inline constexpr double kFigureEightPeriod = 6.32591398;

/// Direct sums for every `stride`th body that share no code with the solvers.
Field exact_field(const Bodies& bodies, const Gravity& gravity, std::size_t stride = 1);

/// Sorted relative errors of the bodies that `exact` covers.
std::vector<double> acceleration_errors(const Field& found, const Field& exact, std::size_t stride = 1);
std::vector<double> potential_errors(const Field& found, const Field& exact, std::size_t stride = 1);
double percentile(const std::vector<double>& sorted, int percent);

double largest_difference(const std::vector<Vec3>& a, const std::vector<Vec3>& b);

Physics direct(Precision precision, double softening, double dt = 0.01);
Physics multipole(double softening, Accuracy accuracy = Accuracy::standard, double dt = 1.0 / 128);

/// Takes all free memory of a CUDA device until the result is dropped.
std::shared_ptr<void> fill_gpu_memory(int device);

/// By all programs and interfaces together, on a CUDA device.
std::size_t used_gpu_memory(int device);

/// A suite that runs on every kind of device, and reports itself skipped where one is missing.
class OnEveryDevice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;
  [[nodiscard]] const Device& device() const { return device_; }
  /// OpenCL on a CPU.
  [[nodiscard]] bool is_slow() const { return device().kind == DeviceKind::opencl && !device().is_gpu; }

 private:
  Device device_;
};

#define VIRIAL_ON_EVERY_DEVICE(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "cuda", "opencl"), \
                           [](const auto& test) { return test.param; })

/// For suites that test what lies above the engine, where a software OpenCL would only add time.
#define VIRIAL_ON_CPU_AND_GPUS(Suite)                                               \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "cuda", "opencl_gpu"), \
                           [](const auto& test) { return test.param; })

}  // namespace virial::test
