// The multipole solver, on every device.

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <thread>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/devices.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/distributions.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

struct Promise {
  Accuracy accuracy;
  double median;
  double p99;
};

constexpr Promise kDefault{Accuracy::standard, 7e-4, 3.5e-3};
constexpr std::array kPromises{Promise{Accuracy::fast, 2e-3, 1.4e-2}, kDefault, Promise{Accuracy::high, 1e-4, 5e-4}};

class Fmm : public OnEveryDevice {
 protected:
  [[nodiscard]] bool is_slow() const { return device().kind == DeviceKind::opencl && !device().is_gpu; }

  void expect_promises(const Bodies& bodies, double softening, std::span<const Promise> promises = {&kDefault, 1}) {
    const std::size_t stride = (bodies.size() / 4000) | 1U;
    const Field exact = exact_field(bodies, {.softening = softening}, stride);
    for (const Promise& promise : promises) {
      SCOPED_TRACE(testing::Message() << bodies.size() << " bodies, softening " << softening << ", "
                                      << name_of(promise.accuracy));
      const Field found = Simulation(bodies, multipole(softening, promise.accuracy), device()).field();
      const std::vector<double> errors = acceleration_errors(found, exact, stride);
      EXPECT_LE(percentile(errors, 50), promise.median);
      EXPECT_LE(percentile(errors, 99), promise.p99);
      EXPECT_LE(percentile(potential_errors(found, exact, stride), 99), promise.median);
      EXPECT_TRUE(std::ranges::all_of(found.acceleration, [](const Vec3& a) { return is_finite(a); }));
      EXPECT_TRUE(std::ranges::all_of(found.potential, [](double potential) { return is_finite(potential); }));
    }
  }

  /// Counted, not timed: a tree that has collapsed does N^2 work.
  void expect_linear_work(const Bodies& bodies, double softening) {
    Profile profile;
    Simulation(bodies, multipole(softening, Accuracy::standard, 1e-300), device()).step({}, &profile);
    ASSERT_FALSE(profile.counts().empty());
    for (const auto& [name, amount] : profile.counts())
      EXPECT_LT(amount / static_cast<double>(bodies.size()), 3000) << name;
  }
};

TEST_P(Fmm, PresetsKeepTheirPromises) {
  for (const Distribution& distribution : kDistributions) {
    SCOPED_TRACE(distribution.name);
    for (const std::size_t count : {5'000, is_slow() ? 15'000 : 100'000})
      expect_promises(distribution.make(count), 1e-4, kPromises);
  }
}

TEST_P(Fmm, PresetsHoldWhereACubesLeavesAreFullest) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  for (const std::size_t count : {220'000, 300'000}) expect_promises(uniform_cube(count), 1e-4, kPromises);
}

TEST_P(Fmm, AgreesWithDirectSumsAtAnySoftening) {
  for (const double softening : {0.0, 0.01, 0.1, 1.0, 1e3}) expect_promises(plummer_sphere(30'000), softening);
}

TEST_P(Fmm, TakesAnyCountAndUnits) {
  for (const std::size_t count : {1, 2, 32, 33, 255, 256, 257, 2049}) expect_promises(random_cloud(count), 0.01);
  check_property(20, [&] {
    Bodies bodies = random_cloud(any_between<std::size_t>(1, 3000), any_between(0, 1000));
    const double length = std::pow(10.0, any_between(-20, 20));
    const double mass = std::pow(10.0, any_between(-30, 40));
    for (Vec3& position : bodies.position) position = length * position;
    for (double& value : bodies.mass) value *= mass;
    const Physics physics = multipole(0.01 * length * any_between(0, 3));
    const Field found = Simulation(bodies, physics, device()).field();
    RC_ASSERT(percentile(acceleration_errors(found, exact_field(bodies, physics.gravity)), 99) < kDefault.p99);
  });
}

TEST_P(Fmm, CoincidentBodies) {
  const Bodies places = random_cloud(28);
  Bodies bodies = random_cloud(40'000, 2);
  for (std::size_t i = 0; i < 39'000; ++i) bodies.position[i] = places.position[i < 300 ? i % 28 : i % 5];
  Bodies one_place = bodies;
  std::ranges::fill(one_place.position, Vec3{1, 2, 3});
  for (const double softening : {0.0, 0.01}) {
    for (const Bodies* system : {&bodies, &one_place}) {
      expect_promises(*system, softening);
      expect_linear_work(*system, softening);
    }
  }
}

/// The worst body's error, as a share of the sum of the sizes of the pulls on it, which no chance can cancel.
double worst_error(const Bodies& bodies, double softening, const Device& device) {
  const Field found = Simulation(bodies, multipole(softening), device).field();
  const Field exact = exact_field(bodies, {.softening = softening});
  std::vector<double> errors(bodies.size());
  parallel_for(bodies.size(), 16, [&](std::size_t i) {
    double pulls = 0;
    for (std::size_t j = 0; j < bodies.size(); ++j) {
      const Vec3 offset = bodies.position[j] - bodies.position[i];
      if (offset != Vec3()) pulls += bodies.mass[j] / (dot(offset, offset) + softening * softening);
    }
    const double miss = norm(found.acceleration[i] - exact.acceleration[i]);
    errors[i] = miss == 0 ? 0 : is_finite(miss) ? miss / pulls : HUGE_VAL;
  });
  return std::ranges::max(errors);
}

constexpr double kWorstError = 0.01;

TEST_P(Fmm, TakingClumpsWholeSparesPairsAndHarmsNoBody) {
  if (device().kind == DeviceKind::cpu) GTEST_SKIP() << "the CPU sums all near pairs";
  const Bodies bodies = plummer_sphere(20'000);
  const auto pairs_on = [&](const Device& chosen) {
    Profile profile;
    Simulation(bodies, multipole(0), chosen).step({}, &profile);
    return profile.counts().front().second;
  };
  EXPECT_LT(pairs_on(device()), 0.7 * pairs_on(find_device("cpu")));
  EXPECT_LT(worst_error(bodies, 0, device()), kWorstError);
}

TEST_P(Fmm, DoubledBodiesBesideAFarOne) {
  Bodies bodies = uniform_cube(2500);
  append(bodies, Bodies(bodies), 1);
  bodies.add(bodies.mass[0], {-1.5e6, 7e5, 3e5}, {});
  expect_promises(bodies, 0);
  EXPECT_LT(worst_error(bodies, 0, device()), kWorstError);
}

TEST_P(Fmm, NoBodyOfADegenerateSystemIsFarWrong) {
  check_property(is_slow() ? 15 : 60, [&] {
    Random random(any_between(0, 1000));
    const int dimensions = any_between(1, 3);
    const int most_copies = std::array{1, 2, 5, 40}.at(any_between(0, 3));
    const double lattice = any_between(0, 1) * any_between(2, 30);
    const double mass_range = std::pow(1e3, any_between(0, 2));
    Bodies bodies;
    for (const auto count = any_between<std::size_t>(2, 3000); bodies.size() < count;) {
      Vec3 place;
      for (int axis = 0; axis < dimensions; ++axis)
        place[axis] = lattice > 0 ? std::floor(lattice * random.uniform()) / lattice : random.uniform();
      for (auto copies = 1 + random.bits() % most_copies; copies > 0; --copies)
        bodies.add(random.uniform() < 0.1 ? 0 : std::pow(mass_range, random.uniform()), place, {});
    }
    for (int far = any_between(0, 2); far > 0; --far)
      bodies.add(1, std::pow(10.0, any_between(1, 6)) * random.direction(), {});
    const double softening = std::array{0.0, 1e-3, 0.1}.at(any_between(0, 2));
    RC_ASSERT(worst_error(bodies, softening, device()) < kWorstError);
  });
}

TEST_P(Fmm, BodiesOnAPlaneOrALine) {
  constexpr std::size_t kStride = 11;
  Bodies bodies = random_cloud(40'000);
  for (const int axis : {2, 1}) {
    for (Vec3& position : bodies.position) position[axis] = 0;
    expect_linear_work(bodies, 0);
    for (const double softening : {0.0, 1e-3}) {
      SCOPED_TRACE(testing::Message() << axis << " dimensions, softening " << softening);
      const Field exact = exact_field(bodies, {.softening = softening}, kStride);
      const Field found = Simulation(bodies, multipole(softening), device()).field();
      EXPECT_LT(percentile(acceleration_errors(found, exact, kStride), 50), kDefault.median);

      // With fewer dimensions many accelerations are near zero by chance. Those count as the typical one.
      std::vector<double> sizes;
      for (const Vec3& acceleration : exact.acceleration) sizes.push_back(norm(acceleration));
      std::ranges::sort(sizes);
      std::vector<double> errors;
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        errors.push_back(norm(found.acceleration[kStride * i] - exact.acceleration[i]) /
                         std::max(norm(exact.acceleration[i]), percentile(sizes, 50)));
      }
      std::ranges::sort(errors);
      EXPECT_LT(percentile(errors, 99), kDefault.p99);
    }
  }
}

TEST_P(Fmm, AnEscaperAtAMillionRadiiAndBeyond) {
  for (const double distance : {1e6, 1e9}) {
    Bodies bodies = plummer_sphere(50'000);
    bodies.position[0] = distance * Vec3{-0.6, 0.64, -0.48};
    expect_promises(bodies, 1e-4);
    expect_linear_work(bodies, 1e-4);
    const Vec3 pull = Simulation(bodies, multipole(1e-4), device()).field().acceleration[0];
    EXPECT_LT(norm(distance * distance * pull - Vec3{0.6, -0.64, 0.48}), 1e-3);
  }
}

TEST_P(Fmm, AHeavyBodyFeelsTheLightOnesAccurately) {
  Bodies one_sun = plummer_sphere(30'000);
  one_sun.mass[0] *= 1e6;
  const Field found = Simulation(one_sun, multipole(1e-4), device()).field();
  EXPECT_LT(acceleration_errors(found, exact_field(one_sun, multipole(1e-4).gravity, one_sun.size()))[0], kDefault.p99);
}

TEST_P(Fmm, FarFromTheOrigin) {
  Bodies bodies = plummer_sphere(30'000);
  for (Vec3& position : bodies.position) position += {1e9, -3e8, 5e7};
  expect_promises(bodies, 1e-4, kPromises);
}

TEST_P(Fmm, ZeroMasses) {
  Bodies bodies = plummer_sphere(30'000);
  for (const double limit : {0.0, -3.0, -1e9}) {
    for (std::size_t i = 0; i < bodies.size(); ++i) bodies.mass[i] *= bodies.position[i].x < limit ? 1 : 0;
    expect_promises(bodies, 1e-4);
  }
}

TEST_P(Fmm, BodiesKeepTheirIdentity) {
  const Bodies start = random_cloud(5000);
  Simulation tree(start, multipole(0.05, Accuracy::high), device());
  Simulation pairs(start, direct(Precision::float64, 0.05, tree.physics().dt), device());
  for (int step = 0; step < 20; ++step) {
    tree.step();
    pairs.step();
  }
  EXPECT_LT(largest_difference(tree.bodies().position, pairs.bodies().position), 1e-4);
  EXPECT_NEAR(tree.diagnostics().energy(), pairs.diagnostics().energy(), 1e-5);
}

TEST_P(Fmm, RerunsAreIdenticalWhateverTheThreadsAndInterruptions) {
  const Bodies bodies = thin_disc_in_halo(!device().is_gpu ? 40'000 : 1'000'000);
  Simulation disturbed(bodies, multipole(0.01), device());
  disturbed.step();
  disturbed.diagnostics();
  std::jthread worker([&](const std::stop_token& stop) { EXPECT_THROW(while (true) disturbed.step(stop), Cancelled); });
  std::this_thread::sleep_for(std::chrono::milliseconds(60));
  worker = {};
  disturbed.move_to(device());
  disturbed.step();

  Simulation plain(bodies, disturbed.physics(), device(), 1);
  while (plain.steps() < disturbed.steps()) plain.step();
  EXPECT_TRUE(plain.bodies() == disturbed.bodies());
}

TEST_P(Fmm, AStepThatIsNotFiniteIsUndone) {
  const Bodies bodies = random_cloud(3000);
  Simulation simulation(bodies, multipole(0.01, Accuracy::standard, 1e200), device());
  EXPECT_THAT([&] { simulation.step(); }, testing::ThrowsMessage<Error>(testing::HasSubstr("not finite")));
  EXPECT_TRUE(simulation.bodies() == bodies);
  simulation.set_physics(multipole(0.01));
  simulation.step();
  EXPECT_LT(largest_difference(simulation.bodies().position, bodies.position), 0.1);
}

TEST_P(Fmm, RunningOutOfMemoryLeavesTheRunAsItWas) {
  if (device().kind != DeviceKind::cuda) GTEST_SKIP() << "fills a CUDA device's memory";
  const Bodies bodies = plummer_sphere(1'000'000);
  Simulation simulation(bodies, multipole(0.01), device());
  {
    const std::shared_ptr<void> ballast = fill_gpu_memory(device().index);
    EXPECT_THAT([&] { simulation.step(); }, testing::ThrowsMessage<Error>(testing::HasSubstr("out of GPU memory")));
  }
  EXPECT_TRUE(simulation.bodies() == bodies);
  simulation.step();
  Simulation untroubled(bodies, multipole(0.01), device());
  untroubled.step();
  EXPECT_TRUE(simulation.bodies() == untroubled.bodies());
}

TEST_P(Fmm, AddingBodiesNeedsNoRoomForASecondCopy) {
  if (device().kind != DeviceKind::cuda) GTEST_SKIP() << "fills a CUDA device's memory";
  Simulation simulation(plummer_sphere(4'000'000), multipole(0.01), device());
  simulation.step();
  auto spare = std::make_unique<Simulation>(plummer_sphere(1'000'000), multipole(0.01), device());
  const std::shared_ptr<void> ballast = fill_gpu_memory(device().index);
  spare.reset();
  simulation.add(random_cloud(1000));
  simulation.step();
  EXPECT_EQ(simulation.bodies().size(), 4'001'000);
}

TEST_P(Fmm, ARunThatLeftItsDeviceGoesOnExactly) {
  Simulation stayed(plummer_sphere(5000), multipole(0.01), device());
  Simulation left(plummer_sphere(5000), multipole(0.01), device());
  for (int step = 0; step < 2; ++step) {
    stayed.step();
    left.step();
    left.leave_device();
    EXPECT_EQ(left.bytes_in_use(), 0);
  }
  EXPECT_TRUE(left.bodies() == stayed.bodies());
}

TEST_P(Fmm, AutoPicksBySizeAndPrecision) {
  EXPECT_EQ(Simulation(plummer_sphere(1000), {}, device()).method().solver, Solver::direct);
  Simulation large(plummer_sphere(200'000), {}, device());
  EXPECT_EQ(large.method().solver, Solver::fmm);
  large.set_physics({.gravity = {.method = {.precision = Precision::float64}}});
  EXPECT_EQ(large.method().solver, Solver::direct);
}

TEST_P(Fmm, APlummerSphereStaysInEquilibrium) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  const auto half_mass_radius = [](const Bodies& bodies) {
    const Vec3 centre = global_centre_of_mass(bodies);
    std::vector<double> radii;
    for (const Vec3& position : bodies.position) radii.push_back(norm(position - centre));
    std::ranges::sort(radii);
    return percentile(radii, 50);
  };
  const Bodies bodies = load_scene({.source = "plummer", .bodies = 100'000}).bodies;
  Simulation simulation(bodies, multipole(0.01), device());
  const double energy = simulation.diagnostics().energy();
  double worst_energy = 0;
  double worst_radius = 0;
  for (int time = 1; time <= (device().is_gpu ? 10 : 3); ++time) {
    while (simulation.time() != time) simulation.step_toward(time);
    worst_energy = std::max(worst_energy, std::abs(simulation.diagnostics().energy() / energy - 1));
    worst_radius =
        std::max(worst_radius, std::abs(half_mass_radius(simulation.bodies()) / half_mass_radius(bodies) - 1));
  }
  std::cout << "energy " << worst_energy << ", radius " << worst_radius << '\n';
  EXPECT_LT(worst_energy, 1e-5);
  EXPECT_LT(worst_radius, 0.005);
}

VIRIAL_ON_EVERY_DEVICE(Fmm);

TEST(CpuFmm, EveryInstructionSetKeepsThePromise) {
  const Bodies bodies = plummer_sphere(8000);
  const Field exact = exact_field(bodies, multipole(0.01).gravity);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Field found = Simulation(bodies, multipole(0.01), find_device("cpu")).field();
    EXPECT_LT(percentile(acceleration_errors(found, exact), 99), kDefault.p99) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace virial::test
