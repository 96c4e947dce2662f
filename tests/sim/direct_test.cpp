// Direct summation and the engine's contract, on every device.

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <thread>

#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

constexpr std::array kPrecisions{Precision::float32, Precision::float64};

void expect_exact_forces(const Bodies& bodies, const Physics& physics, const Device& device, std::size_t stride = 1) {
  SCOPED_TRACE(testing::Message() << bodies.size() << " bodies, " << name_of(physics.gravity.method.precision));
  const Field found = Simulation(bodies, physics, device).field();
  const Field exact = exact_field(bodies, physics.gravity, stride);
  ASSERT_EQ(found.acceleration.size(), bodies.size());
  const bool single = physics.gravity.method.precision == Precision::float32;
  const std::vector<double> errors = acceleration_errors(found, exact, stride);
  EXPECT_LE(percentile(errors, 99), single ? 1e-5 : 1e-12);
  EXPECT_LE(errors.back(), single ? 3e-4 : 1e-12);
  EXPECT_LE(potential_errors(found, exact, stride).back(), single ? 1e-5 : 1e-12);
}

using Direct = OnEveryDevice;

TEST_P(Direct, MatchesFloat64SumsForExactlyNBodies) {
  for (const Precision precision : kPrecisions) {
    for (const std::size_t count : {1, 2, 255, 257, 1025, 10'000}) {
      expect_exact_forces(random_cloud(count), direct(precision, 0.01), device());
    }
  }
}

TEST_P(Direct, MatchesForRunsOfEqualMasses) {
  Bodies bodies = random_cloud(5000);
  for (std::size_t i = 0; i < bodies.size(); ++i) bodies.mass[i] = i < 2100 ? 1e-4 : i < 4000 ? 7e-4 : 0;
  for (const Precision precision : kPrecisions) expect_exact_forces(bodies, direct(precision, 0.01), device());
}

TEST_P(Direct, MatchesWhenAPassTakesManyLaunches) {
  if (!device().is_gpu) GTEST_SKIP() << "only GPUs cut a pass into launches";
  for (const std::size_t count : {30'001, 200'003}) {
    Bodies bodies = random_cloud(count);
    std::fill_n(bodies.mass.begin(), count / 2, bodies.mass[0]);
    for (const Precision precision : kPrecisions) expect_exact_forces(bodies, direct(precision, 0.01), device(), 101);
  }
}

TEST_P(Direct, MatchesForAnyCountSofteningAndUnits) {
  check_property(30, [&] {
    Bodies bodies = random_cloud(any_between<std::size_t>(1, 700), any_between(0, 1000));
    const double length = std::pow(10.0, any_between(-20, 20));
    const double mass = std::pow(10.0, any_between(-30, 40));
    for (Vec3& position : bodies.position) position = length * (position + Vec3{1e3, -2e3, 0});
    for (double& value : bodies.mass) value *= any_between(0, 4) == 0 ? 0 : mass;
    Physics physics = direct(kPrecisions.at(any_between(0, 1)), 0.01 * length * any_between(0, 2));
    physics.gravity.constant = 6.6743e-11;
    const Field found = Simulation(bodies, physics, device()).field();
    const Field exact = exact_field(bodies, physics.gravity);
    RC_ASSERT(percentile(acceleration_errors(found, exact), 90) < 1e-5);
    RC_ASSERT(percentile(potential_errors(found, exact), 90) < 1e-5);
  });
}

TEST_P(Direct, CoincidentBodiesExertNoForceOnEachOther) {
  Bodies bodies;
  for (int i = 0; i < 3; ++i) bodies.add(1, {1, 2, 3}, {});
  bodies.add(8, {1, 2, 5}, {});
  for (const Precision precision : kPrecisions) {
    for (const double softening : {0.0, 0.1}) expect_exact_forces(bodies, direct(precision, softening), device());
    EXPECT_NEAR(Simulation(bodies, direct(precision, 0), device()).field().acceleration[0].z, 2, 1e-6);
  }
}

TEST_P(Direct, KeepsItsPrecisionWhileTheSystemTravelsFar) {
  Bodies bodies = random_cloud(300);
  for (Vec3& velocity : bodies.velocity) velocity.x += 1e7;
  Simulation simulation(bodies, direct(Precision::float32, 0.01), device());
  for (int step = 0; step < 10; ++step) simulation.step();
  const Field exact = exact_field(simulation.bodies(), simulation.physics().gravity);
  EXPECT_LT(percentile(acceleration_errors(simulation.field(), exact), 99), 1e-5);
}

TEST_P(Direct, SumsEnergyAndMomentaInFloat64) {
  const Bodies bodies = random_cloud(5001);
  const Physics physics = direct(Precision::float64, 0.02);
  const Field exact = exact_field(bodies, physics.gravity);
  Diagnostics truth;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3& x = bodies.position[i];
    const Vec3 p = bodies.mass[i] * bodies.velocity[i];
    truth.kinetic_energy += dot(p, p) / (2 * bodies.mass[i]);
    truth.potential_energy += bodies.mass[i] * exact.potential[i] / 2;
    truth.momentum += p;
    truth.angular_momentum += {x.y * p.z - x.z * p.y, x.z * p.x - x.x * p.z, x.x * p.y - x.y * p.x};
  }
  const Diagnostics found = Simulation(bodies, physics, device()).diagnostics();
  EXPECT_NEAR(found.kinetic_energy, truth.kinetic_energy, 1e-13);
  EXPECT_NEAR(found.potential_energy, truth.potential_energy, 1e-13);
  EXPECT_LT(norm(found.momentum - truth.momentum), 1e-15);
  EXPECT_LT(norm(found.angular_momentum - truth.angular_momentum), 1e-15);
}

TEST_P(Direct, RerunsAreIdenticalWhateverTheThreadsAndMeasurements) {
  const Bodies bodies = random_cloud(!device().is_gpu ? 5000 : 150'000);
  Simulation first(bodies, direct(Precision::float32, 0.01), device(), 1);
  Simulation second(bodies, first.physics(), device());
  for (int step = 0; step < 4; ++step) {
    first.step();
    second.step();
    second.diagnostics();
  }
  EXPECT_TRUE(first.bodies() == second.bodies());
  EXPECT_EQ(first.diagnostics().energy(), second.diagnostics().energy());
}

TEST_P(Direct, MovingBetweenDevicesChangesNoBit) {
  Simulation simulation(random_cloud(1000), direct(Precision::float32, 0.01), device());
  simulation.step();
  const Bodies before = simulation.bodies();
  simulation.move_to(find_device("cpu"));
  simulation.move_to(device());
  EXPECT_TRUE(simulation.bodies() == before);
}

TEST_P(Direct, AFailedMoveLeavesTheRunWhereItWas) {
  Simulation simulation(random_cloud(100), direct(Precision::float32, 0.01), device());
  const Device missing{.kind = DeviceKind::cuda, .index = 99, .id = "cuda:99", .memory = 1'000'000'000};
  EXPECT_THROW(simulation.move_to(missing), Error);
  simulation.step();
  EXPECT_EQ(simulation.device().id, device().id);
  EXPECT_EQ(simulation.steps(), 1);
}

TEST_P(Direct, ACancelledStepLeavesTheLastWholeState) {
  const Bodies bodies = random_cloud(!device().is_gpu ? 8000 : 200'000);
  Simulation simulation(bodies, direct(Precision::float32, 0.01), device());
  simulation.step();
  std::jthread worker(
      [&](const std::stop_token& stop) { EXPECT_THROW(while (true) simulation.step(stop), Cancelled); });
  std::this_thread::sleep_for(std::chrono::milliseconds(40));
  worker = {};
  simulation.step();

  Simulation undisturbed(bodies, simulation.physics(), device());
  while (undisturbed.steps() < simulation.steps()) undisturbed.step();
  EXPECT_TRUE(simulation.bodies() == undisturbed.bodies());
}

TEST_P(Direct, AStepThatIsNotFiniteIsUndone) {
  Simulation simulation(random_cloud(300), direct(Precision::float32, 0.01), device());
  simulation.step();
  const Bodies good = simulation.bodies();
  simulation.set_physics(direct(Precision::float32, 0.01, 1e200));
  EXPECT_THAT([&] { simulation.step(); }, testing::ThrowsMessage<Error>(testing::HasSubstr("not finite")));
  EXPECT_TRUE(simulation.bodies() == good);
  simulation.set_physics(direct(Precision::float32, 0.01));
  simulation.step();
  EXPECT_LT(largest_difference(simulation.bodies().position, good.position), 0.1);
}

TEST_P(Direct, RefusesMoreBodiesThanTheDeviceHolds) {
  Device small = device();
  small.memory = 10'000;
  EXPECT_THAT([&] { Simulation(random_cloud(1000), {}, small); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("use at most")));
}

VIRIAL_ON_EVERY_DEVICE(Direct);

TEST(CpuDirect, EveryInstructionSetMeetsTheBounds) {
  const Device cpu = find_device("cpu");
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const Precision precision : kPrecisions) expect_exact_forces(random_cloud(1025), direct(precision, 0.01), cpu);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace virial::test
