#include <gmock/gmock.h>

#include <numbers>
#include <sstream>

#include "common/errors.hpp"
#include "sim/io/text_fields.hpp"
#include "sim/io/text_table.hpp"
#include "tests/support/program.hpp"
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

using HighOrder = OnEveryDevice;

Physics unsoftened(Integrator integrator, double dt) {
  Physics physics = direct(Precision::float64, 0, dt);
  physics.integrator = integrator;
  return physics;
}

void run_until(Simulation& simulation, double end) {
  while (simulation.time() != end) simulation.step_toward(end);
}

/// After one period of a Kepler orbit with a = 1 and GM = 1.
double kepler_miss(Integrator integrator, double eccentricity, int steps, const Device& device) {
  Bodies bodies;
  bodies.add(1, {}, {});
  bodies.add(0, {1 + eccentricity, 0, 0}, {0, std::sqrt((1 - eccentricity) / (1 + eccentricity)), 0});
  Simulation simulation(bodies, unsoftened(integrator, 2 * std::numbers::pi / steps), device);
  run_until(simulation, 2 * std::numbers::pi);
  return largest_difference(simulation.bodies().position, bodies.position);
}

TEST_P(HighOrder, YoshidaConvergesAtFourthOrder) {
  const double coarse = kepler_miss(Integrator::yoshida4, 0.5, 400, device());
  EXPECT_LT(coarse, 1e-4);
  EXPECT_NEAR(std::log2(coarse / kepler_miss(Integrator::yoshida4, 0.5, 800, device())), 4, 0.02);
}

TEST_P(HighOrder, AdaptiveStepsFollowAComet) {
  EXPECT_LT(kepler_miss(Integrator::adaptive, 0.9999, 3, device()), 1e-8);
}

TEST_P(HighOrder, ThePythagoreanProblemEjectsItsLightestBody) {
  Bodies bodies;
  bodies.add(3, {1, 3, 0}, {});
  bodies.add(4, {-2, -1, 0}, {});
  bodies.add(5, {1, -1, 0}, {});
  Simulation simulation(bodies, unsoftened(Integrator::adaptive, 0.01), device());
  run_until(simulation, 10);
  const std::vector<Vec3> published{
      {0.77848041, 0.14139230, 0}, {-2.02509248, 0.09721938, 0}, {1.15298574, -0.16261089, 0}};
  EXPECT_LT(largest_difference(simulation.bodies().position, published), 2e-8);
  run_until(simulation, 70);
  EXPECT_NEAR(simulation.diagnostics().energy(), -769.0 / 60, 1e-8);
  bodies = simulation.bodies();
  EXPECT_GT(norm(bodies.position[0]), 15);
  EXPECT_LT(norm(bodies.position[1] - bodies.position[2]), 1.2);
}

TEST_P(HighOrder, AHeadOnCollisionIsAnErrorThatKeepsTheState) {
  Bodies bodies;
  bodies.add(1, {-1, 0, 0}, {});
  bodies.add(1, {1, 0, 0}, {});
  Simulation simulation(bodies, unsoftened(Integrator::adaptive, 5), device());
  EXPECT_THAT([&] { simulation.step(); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("collide near time 2.22144")));
  EXPECT_TRUE(simulation.bodies() == bodies);
  EXPECT_THROW(Simulation(random_cloud(257), simulation.physics(), device()), Error);
}

TEST_P(HighOrder, TheSolarSystemReachesJplsPositionsOf2000) {
  const auto start = real_input("text/solar_system_1969.csv");
  if (!start) GTEST_SKIP() << "VIRIAL_TEST_DATA is not set";
  constexpr double kStartDate = 2440400.5;
  Simulation simulation(read_text_table(start.value_or("")).bodies, unsoftened(Integrator::adaptive, 8), device());
  std::istringstream targets(read_file(real_input("text/solar_system_2000_targets.csv").value_or("")));
  std::size_t body = 0;
  Fields fields;
  for (std::string line; std::getline(targets, line);) {
    split_fields(line, ',', fields);
    if (fields.size() != 5 || !parse_number(fields[1])) continue;
    const auto number = [&](int column) { return std::stod(std::string(fields[column])); };
    const double end = number(1) - kStartDate;
    simulation.set_physics(unsoftened(Integrator::adaptive, std::copysign(8, end - simulation.time())));
    run_until(simulation, end);
    EXPECT_LT(norm(simulation.bodies().position.at(body++) - Vec3{number(2), number(3), number(4)}), 3.3e-5)
        << fields[0];
  }
  EXPECT_EQ(body, 9);
}

VIRIAL_ON_EVERY_DEVICE(HighOrder);

}  // namespace
}  // namespace virial::test
