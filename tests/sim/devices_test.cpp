#include "sim/devices.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "common/errors.hpp"
#include "sim/compute/context_kernels.inl"
#include "sim/compute/opencl/one_kernel.hpp"
#include "sim/core/random.hpp"
#include "sim/pci.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class FakeSysfs {
 public:
  void add(const std::string& slot, const char* kind, const char* vendor, bool boot = false,
           const char* monitor = "disconnected") {
    std::filesystem::create_directories(folder_ / (slot + "/drm/card0/card0-DP-1"));
    for (const auto& [file, text] : {std::pair("class", kind),
                                     {"vendor", vendor},
                                     {"boot_vga", boot ? "1" : "0"},
                                     {"drm/card0/card0-DP-1/status", monitor}}) {
      static_cast<void>(folder_.write(slot + "/" + file, std::string(text) + "\n"));
    }
  }

  [[nodiscard]] std::vector<Device> explain(std::vector<Device> devices) const {
    explain_devices(devices, os::list_gpus(folder_.path()));
    return devices;
  }

 private:
  TemporaryFolder folder_;
};

TEST(Devices, AnOpenClProgramIsCutDownToOneKernel) {
  const auto kernels_left = [](const char* name) {
    std::istringstream lines(opencl::with_one_kernel(kernels::write_zeros.code->program->text, name));
    std::vector<std::string> left;
    int depth = 0;
    for (std::string line; std::getline(lines, line);) {
      depth += static_cast<int>(std::ranges::count(line, '{') - std::ranges::count(line, '}'));
      if (line.starts_with("__kernel") || line.starts_with("WALK_KERNEL") || line.starts_with("NEAR_KERNEL"))
        left.push_back(line);
    }
    EXPECT_EQ(depth, 0);
    return left;
  };
  EXPECT_THAT(kernels_left("write_zeros"), testing::ElementsAre(testing::StartsWith("__kernel void write_zeros(")));
  EXPECT_THAT(kernels_left("walk_leaves"), testing::ElementsAre(testing::StartsWith("WALK_KERNEL(walk_leaves,")));
}

TEST(Devices, GpusWithoutDriversAreFoundAndExplained) {
  const Device no_driver{.kind = DeviceKind::cuda, .id = "cuda", .reason = kNoNvidiaDriver};
  FakeSysfs sysfs;
  sysfs.add("0000:00:1f.3", "0x040300", "0x10de");  // sound
  sysfs.add("0000:00:03.0", "0x030000", "0x1a03");  // a server's console
  EXPECT_THAT(sysfs.explain({no_driver}), ElementsAre(testing::Field(&Device::reason, HasSubstr("no NVIDIA GPU"))));

  sysfs.add("0000:01:00.0", "0x030200", "0x10de");
  sysfs.add("0000:05:00.0", "0x030000", "0x1002", true);
  const std::vector<Device> devices = sysfs.explain({no_driver});
  ASSERT_EQ(devices.size(), 2);
  EXPECT_THAT(devices[0].reason, HasSubstr("NVIDIA GPU found, but no driver"));
  EXPECT_THAT(describe_fitness(devices[1]),
              testing::AllOf(HasSubstr("AMD GPU found: install an OpenCL driver"), HasSubstr("RUSTICL_ENABLE=radeonsi"),
                             HasSubstr("drives the display")));
  EXPECT_THAT([&] { choose_device(devices, "opencl:0"); }, testing::ThrowsMessage<Error>(HasSubstr("AMD GPU found")));

  const std::vector<Device> served =
      sysfs.explain({{.kind = DeviceKind::opencl, .id = "opencl:0", .is_gpu = true, .vendor = 0x1002}});
  EXPECT_THAT(served, ElementsAre(testing::Field(&Device::drives_display, true)));
}

TEST(Devices, AutoPrefersTheDisplaysCudaThenCudaThenOpenClGpusThenTheCpu) {
  FakeSysfs sysfs;
  sysfs.add("0000:01:00.0", "0x030000", "0x10de", true);
  sysfs.add("0000:0a:00.0", "0x030000", "0x10de", false, "connected");
  const std::vector<Device> devices =
      sysfs.explain({{.kind = DeviceKind::cuda, .id = "cuda:0", .is_gpu = true, .pci_slot = pci_slot_name(0, 1, 0)},
                     {.kind = DeviceKind::cuda, .id = "cuda:1", .is_gpu = true, .pci_slot = pci_slot_name(0, 10, 0)},
                     {.kind = DeviceKind::cuda, .id = "cuda:2", .reason = "too old", .is_gpu = true},
                     {.kind = DeviceKind::opencl, .id = "opencl:0"},
                     {.kind = DeviceKind::opencl, .id = "opencl:1", .is_gpu = true},
                     {.id = "cpu"}});
  std::vector<std::string> ids;
  for (const Device& device : by_preference(devices)) ids.push_back(device.id);
  EXPECT_THAT(ids, ElementsAre("cuda:1", "cuda:0", "opencl:1", "cpu", "opencl:0"));
  EXPECT_EQ(choose_device(devices, "auto").id, "cuda:1");
  EXPECT_EQ(choose_device(devices, "opencl").id, "opencl:1");
}

TEST(Devices, AutoTakesTheBestThatCanDoTheRun) {
  constexpr std::size_t kGigabyte = 1'000'000'000;
  const std::vector<Device> devices{
      {.kind = DeviceKind::opencl,
       .id = "opencl:0",
       .memory = 8 * kGigabyte,
       .is_gpu = true,
       .is_integrated = true,
       .has_float64 = false},
      {.kind = DeviceKind::opencl, .id = "opencl:1", .memory = kGigabyte / 10, .is_gpu = true, .has_float64 = false},
      {.id = "cpu", .memory = 8 * kGigabyte}};
  EXPECT_EQ(choose_device(devices, "auto", {.bodies = 400'000}).id, "opencl:1");
  EXPECT_EQ(choose_device(devices, "auto", {.bodies = 400'000, .drawing = {56}}).id, "opencl:0");
  EXPECT_EQ(choose_device(devices, "auto", {.bodies = 3, .float64 = true}).id, "cpu");
  EXPECT_THAT([&] { choose_device(devices, "opencl", {.float64 = true}); },
              testing::ThrowsMessage<Error>(HasSubstr("has no double precision")));
  EXPECT_TRUE(load_scene({.source = "figure-eight"}).info.needs_float64());
  EXPECT_FALSE(load_scene({.source = "plummer", .bodies = 100}).info.needs_float64());
}

class WithoutFloat64 : public OnEveryDevice {
 protected:
  [[nodiscard]] Device lesser() const {
    Device lesser = device();
    lesser.has_float64 = false;
    return lesser;
  }
};

TEST_P(WithoutFloat64, IntegerArithmeticRoundsAsTheHostsDoes) {
  Random random(3);
  Bodies bodies;
  for (int i = 0; i < 6000; ++i) {
    // All gaps between exponents, exact ties, and sums that cancel.
    const auto any = [&] {
      return std::ldexp(std::round(std::ldexp(random.uniform(-1, 1), 1 + i % 53)),
                        static_cast<int>(random.bits() % 70) - 60);
    };
    const Vec3 velocity{any(), any(), any()};
    bodies.add(0, {any(), -0.3 * velocity.y, i % 2 == 0 ? 0 : std::nextafter(-0.3 * velocity.z, 1)}, velocity);
  }
  Simulation simulation(bodies, direct(Precision::float32, 1, 0.3), lesser());
  simulation.step();
  const Bodies moved = simulation.bodies();
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      const volatile double move = 0.3 * bodies.velocity[i][axis];  // never fused with the sum
      const double sum = bodies.position[i][axis] + move;
      ASSERT_EQ(moved.position[i][axis], std::isnormal(sum) ? sum : 0) << i;
    }
  }
}

TEST_P(WithoutFloat64, RunsAsWithItAndSaysWhatItLacks) {
  Bodies bodies = random_cloud(700);
  for (double& mass : bodies.mass) mass *= 1e40;  // beyond float32
  for (const Solver solver : {Solver::direct, Solver::fmm}) {
    const Physics physics{{1e-40, 0.02, {solver}}, 0.01, Integrator::yoshida4};
    Simulation with(bodies, physics, device());
    Simulation without(bodies, physics, lesser());
    with.step();
    without.step();
    EXPECT_LT(largest_difference(with.bodies().velocity, without.bodies().velocity), 1e-7);
    EXPECT_NEAR(without.diagnostics().energy() / with.diagnostics().energy(), 1, 1e-7);
    without.set_physics({physics.gravity, 1e200});
    EXPECT_THROW(without.step(), Error);
  }
  EXPECT_THAT([&] { Simulation(bodies, direct(Precision::float64, 0), lesser()); },
              testing::ThrowsMessage<Error>(HasSubstr("has no double precision")));
  EXPECT_THAT(describe_fitness(lesser()), HasSubstr("no double precision"));
}

INSTANTIATE_TEST_SUITE_P(On, WithoutFloat64, testing::Values("opencl"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace virial::test
