#include <numbers>

#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using Leapfrog = OnEveryDevice;

double figure_eight_miss(int steps, const Device& device) {
  Simulation simulation(figure_eight(), direct(Precision::float64, 0, kFigureEightPeriod / steps), device);
  for (int step = 0; step < steps; ++step) simulation.step();
  return largest_difference(simulation.bodies().position, figure_eight().position);
}

TEST_P(Leapfrog, TheFigureEightReturnsAtSecondOrder) {
  EXPECT_NEAR(Simulation(figure_eight(), direct(Precision::float64, 0), device()).diagnostics().energy(), -1.28714199,
              1e-8);
  const double coarse = figure_eight_miss(1000, device());
  const double fine = figure_eight_miss(2000, device());
  EXPECT_NEAR(coarse, 6.40e-5, 0.01e-5);
  EXPECT_NEAR(fine, 1.60e-5, 0.01e-5);
  EXPECT_NEAR(coarse / fine, 4, 0.02);
}

TEST_P(Leapfrog, BackwardUndoesForward) {
  const Bodies start = random_cloud(300);
  for (const auto& [precision, tolerance] : {std::pair(Precision::float32, 1e-6), {Precision::float64, 1e-12}}) {
    Simulation simulation(start, direct(precision, 0.05, 0.01), device());
    for (int step = 0; step < 100; ++step) simulation.step();
    EXPECT_GT(largest_difference(simulation.bodies().position, start.position), 0.5);
    simulation.set_physics(direct(precision, 0.05, -0.01));
    for (int step = 0; step < 100; ++step) simulation.step();
    EXPECT_LT(largest_difference(simulation.bodies().position, start.position), tolerance);
    EXPECT_LT(largest_difference(simulation.bodies().velocity, start.velocity), tolerance);
    EXPECT_NEAR(simulation.time(), 0, 1e-15);
  }
}

TEST_P(Leapfrog, AMasslessPlanetKeepsItsYearInSiUnits) {
  constexpr double kGravity = 6.6743e-11;
  constexpr double kSun = 1.989e30;
  constexpr double kAu = 1.496e11;
  const double speed = std::sqrt(kGravity * kSun / kAu);
  const double year = 2 * std::numbers::pi * kAu / speed;
  Bodies bodies;
  bodies.add(kSun, {}, {});
  bodies.add(0, {kAu, 0, 0}, {0, speed, 0});
  Physics physics = direct(Precision::float32, 0, year / 1000.3);
  physics.gravity.constant = kGravity;
  Simulation simulation(bodies, physics, device());
  while (simulation.time() != year / 4) simulation.step_toward(year / 4);
  EXPECT_EQ(simulation.steps(), 251);
  EXPECT_LT(norm(simulation.bodies().position[1] - Vec3{0, kAu, 0}), 5e-5 * kAu);
  EXPECT_EQ(norm(simulation.bodies().position[0]), 0);
}

TEST_P(Leapfrog, OneBodyMovesInAStraightLine) {
  Bodies bodies;
  bodies.add(5, {1, 2, 3}, {-1, 0, 0.5});
  Simulation simulation(bodies, direct(Precision::float32, 0, 0.1), device());
  while (simulation.time() != 1) simulation.step_toward(1);
  EXPECT_EQ(simulation.steps(), 10);
  EXPECT_LT(norm(simulation.bodies().position[0] - Vec3{0, 2, 3.5}), 1e-14);
}

TEST_P(Leapfrog, ConservesMomentaAndBoundsTheEnergyError) {
  Simulation simulation(random_cloud(500), direct(Precision::float64, 0.05, 0.005), device());
  const Diagnostics start = simulation.diagnostics();
  for (int step = 0; step < 200; ++step) simulation.step();
  const Diagnostics end = simulation.diagnostics();
  EXPECT_LT(std::abs(end.energy() - start.energy()), 1e-5);
  EXPECT_LT(norm(end.momentum - start.momentum), 1e-14);
  EXPECT_LT(norm(end.angular_momentum - start.angular_momentum), 1e-14);
}

TEST_P(Leapfrog, NewSofteningActsFromTheFirstKick) {
  Simulation changed(random_cloud(100), direct(Precision::float64, 0.01), device());
  changed.field();
  changed.set_physics(direct(Precision::float64, 0.5));
  changed.step();
  Simulation fresh(random_cloud(100), direct(Precision::float64, 0.5), device());
  fresh.step();
  EXPECT_TRUE(changed.bodies() == fresh.bodies());
}

VIRIAL_ON_EVERY_DEVICE(Leapfrog);

}  // namespace
}  // namespace virial::test
