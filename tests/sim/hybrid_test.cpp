// Close encounters among many bodies, against float64 sums, Kepler's orbits and the adaptive integrator.

#include <gmock/gmock.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/core/close_pairs.hpp"
#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "sim/integrate/host_diagnostics.hpp"
#include "sim/integrate/hybrid/close_groups.hpp"
#include "sim/scene/orbits.hpp"
#include "sim/scene/stars.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using std::numbers::pi;

Physics hybrid(double dt, Solver solver = Solver::direct) {
  return {{1, 0, {solver, Precision::float32, Accuracy::high}}, dt, Integrator::hybrid};
}

Bodies cluster(std::size_t count, const Stars& stars = {}) {
  return make_stars(stars, 1, {count, 5},
                    [](double mass, const Sampling& sampling) { return make_plummer(mass, 3 * pi / 16, sampling); });
}

double energy_of(const Bodies& bodies, const Physics& physics) { return sum_on_host(bodies, physics.gravity).energy(); }

Bodies after(int steps, const Bodies& bodies, const Physics& physics, const Device& device, int threads = 0) {
  Simulation simulation(bodies, physics, device, threads);
  for (int step = 0; step < steps; ++step) simulation.step();
  return simulation.bodies();
}

TEST(APairFinder, FindsWhatAllPairsWould) {
  for (const std::uint32_t count : {1U, 9U, 17U, 700U}) {
    Random random(count);
    std::vector<std::uint32_t> active;
    std::vector<Sweep> sweeps(count);
    for (std::uint32_t i = 0; i < count; ++i) {
      if (i % 3 != 1) active.push_back(i);
    }
    PairFinder finder(active);
    for (int search = 0; search < 2; ++search) {
      for (Sweep& sweep : sweeps)
        sweep = {random.uniform() * random.direction(), Vec3{5, 0, 0} + 0.2 * random.uniform() * random.direction(),
                 0.1 * std::pow(random.uniform(), 4)};
      std::vector<BodyPair> all;
      for (std::uint32_t i = 0; i < count; ++i) {
        for (std::uint32_t j = i + 1; j < count; ++j) {
          if ((i % 3 != 1 || j % 3 != 1) &&
              least_distance2(sweeps[i], sweeps[j]) < std::pow(sweeps[i].radius + sweeps[j].radius, 2))
            all.emplace_back(i, j);
        }
      }
      std::vector<BodyPair> found = finder.find(sweeps, all.size());
      std::ranges::sort(found);
      EXPECT_EQ(found, all);
      if (count > 100) {
        EXPECT_THROW(finder.find(sweeps, all.size() - 1), Error);
      }
    }
  }
}

using Hybrid = OnEveryDevice;

TEST_P(Hybrid, KeepsAndMeasuresTheEnergyOfAClusterWithBinariesUnderBothSolvers) {
  const Bodies start = cluster(device().is_gpu ? 4000 : 400, {.binary_fraction = 0.2});
  for (const auto& [solver, tolerance] : {std::pair(Solver::direct, 1e-6), {Solver::fmm, 1e-4}}) {
    const Physics physics = hybrid(0.05, solver);
    Simulation simulation(start, physics, device());
    for (int step = 0; step < 4; ++step) simulation.step();
    const double energy = energy_of(simulation.bodies(), physics);
    EXPECT_NEAR(energy / energy_of(start, physics), 1, tolerance) << name_of(solver);
    EXPECT_NEAR(simulation.diagnostics().energy() / energy, 1, tolerance) << name_of(solver);
  }
}

TEST_P(Hybrid, FollowsEachBodyAsTheAdaptiveIntegratorDoesWithOwnSofteningsToo) {
  for (const bool is_softened : {false, true}) {
    Bodies start = cluster(60, {.mass_function = MassFunction::kroupa, .heaviest = 5});
    for (std::size_t i = 0; is_softened && i < start.size(); ++i) start.softening.push_back(i % 4 == 0 ? 0 : 0.03);
    Physics physics = hybrid(0.1);
    physics.gravity.method.own_softening = is_softened;
    const Bodies found = after(5, start, physics, device());
    physics.integrator = Integrator::adaptive;
    EXPECT_LT(largest_difference(found.position, after(5, start, physics, device()).position), 1e-4) << is_softened;
  }
}

VIRIAL_ON_EVERY_DEVICE(Hybrid);

using Encounters = OnEveryDevice;

TEST_P(Encounters, AHardBinaryKeepsItsOrbitAndCostsNoMoreThanASoftOne) {
  std::vector<std::uint64_t> costs;
  for (const double axis : {1e-3, 1e-7}) {
    Bodies bodies = cluster(200);
    const double gm = bodies.mass[0] + bodies.mass[1];
    const auto [offset, velocity] = state_from({axis, 0.9, 30, 0, 0, 100}, gm);
    bodies.position[1] = bodies.position[0] + offset / 2;
    bodies.position[0] -= offset / 2;
    bodies.velocity[1] = bodies.velocity[0] + velocity / 2;
    bodies.velocity[0] -= velocity / 2;
    Simulation simulation(bodies, hybrid(0.05), device());
    for (int step = 0; step < 5; ++step) simulation.step();
    const Bodies end = simulation.bodies();
    const Elements orbit = elements_from(end.position[1] - end.position[0], end.velocity[1] - end.velocity[0], gm);
    EXPECT_NEAR(orbit.semi_major_axis / axis, 1, 1e-4);
    EXPECT_NEAR(orbit.eccentricity, 0.9, 1e-3);
    costs.push_back(simulation.force_evaluations());
  }
  EXPECT_LT(costs[1], costs[0] + costs[0] / 20);
}

// Two of them pass within 4e-4 at t = 15.8 (Szebehely and Peters 1967).
TEST_P(Encounters, FollowsThePythagoreanProblemThroughItsClosestPassage) {
  Bodies bodies;
  bodies.add(3, {1, 3, 0}, {});
  bodies.add(4, {-2, -1, 0}, {});
  bodies.add(5, {1, -1, 0}, {});
  Physics physics = hybrid(0.5);
  physics.gravity.method.precision = device().has_float64 ? Precision::float64 : Precision::float32;
  const Bodies end = after(40, bodies, physics, device());
  EXPECT_NEAR(energy_of(end, physics) / energy_of(bodies, physics), 1, 1e-6);
  physics.integrator = Integrator::adaptive;
  EXPECT_LT(largest_difference(end.position, after(40, bodies, physics, device()).position), 1e-3);
}

TEST_P(Encounters, ResumesAndRewindsExactlyOnAnyThreads) {
  const Bodies start = cluster(600, {MassFunction::kroupa, 0.1, 5, 0.2});
  Simulation whole(start, hybrid(0.02), device());
  whole.step();
  const Checkpoint checkpoint = whole.checkpoint();
  Simulation resumed(whole.bodies(), hybrid(0.02), device(), 1, whole.saved());
  whole.diagnostics();
  whole.field();
  for (Simulation* simulation : {&whole, &resumed}) simulation->step();
  EXPECT_TRUE(resumed.bodies() == whole.bodies());
  whole.restore(checkpoint);
  whole.step();
  EXPECT_TRUE(resumed.bodies() == whole.bodies());
}

Bodies disc(std::size_t count, double mass, double radius) {
  Bodies bodies;
  bodies.add(1, {}, {});
  append(bodies, make_belt({0.97, 1.03, 0.01, 0.2}, true, mass, 1, {count, 3}), 1);
  for (std::size_t i = 0; i < bodies.size() && radius > 0; ++i) bodies.globes[i] = {radius};
  return bodies;
}

// So many are in another order on the host, and their core is one group, which the threads share.
TEST(ACrowd, KeepsTheEnergyAndEachBodyAndGivesTheSameBitsOnAnyThreads) {
  const Bodies start = cluster(6000, {.binary_fraction = 0.1});
  const Physics physics = hybrid(0.004);
  const Bodies end = after(2, start, physics, find_device("cpu"));
  EXPECT_NEAR(energy_of(end, physics) / energy_of(start, physics), 1, 1e-6);
  EXPECT_LT(largest_difference(end.position, start.position), 0.05);
  EXPECT_TRUE(after(2, start, physics, find_device("cpu"), 1) == end);
}

TEST(ACrowd, CrossesItsShellAsOneThreadWould) {
  const Bodies start = cluster(3000, {.binary_fraction = 0.2});
  const Physics physics = hybrid(0.002);
  constexpr double kChangeover = 0.08;
  const auto velocities_at = [&](int depth) {
    Swarm swarm(start, physics, {});
    std::vector<Sweep> sweeps;
    for (const Particle& body : swarm.particles) sweeps.push_back({body.position, {}, 0.6 * kChangeover});
    const CloseGroups::Group all{PairFinder(swarm.active()).find(sweeps, 1'000'000), swarm.active()};
    swarm.bind(all.pairs, kChangeover);
    CloseGroups(swarm, all, kChangeover, physics.dt, depth).advance(swarm, physics.dt);
    std::vector<Vec3> velocities;
    for (const Particle& body : swarm.particles) velocities.push_back(swarm.centre_of(body, &Particle::velocity));
    return velocities;
  };
  const double impulse = physics.dt * start.mass[0] / (kChangeover * kChangeover);
  const double difference = largest_difference(velocities_at(0), velocities_at(CloseGroups::kDeepestCrowd));
  EXPECT_GT(difference, 0);  // as they sum in another order
  EXPECT_LT(difference, 0.01 * impulse);
}

TEST_P(Encounters, FollowsADiscRoundItsSun) {
  const Bodies start = disc(40, 1e-5, 0);
  Physics physics = hybrid(0.3);
  const Bodies found = after(20, start, physics, device());
  physics.integrator = Integrator::adaptive;
  EXPECT_LT(largest_difference(found.position, after(20, start, physics, device()).position), 1e-5);
}

TEST_P(Encounters, PlanetesimalsMergeAndKeepMassAndMomentum) {
  Bodies start = disc(500, 1e-4, 1e-3);
  start.position[1] = {0, 0, 1};
  start.velocity[1] = {};  // falls into the sun
  Physics physics = hybrid(0.2);
  physics.merging = true;
  Simulation simulation(start, physics, device());
  const Diagnostics first = simulation.diagnostics();
  for (int step = 0; step < 20; ++step) simulation.step();
  const Bodies end = simulation.bodies();
  EXPECT_LT(end.size(), 450);
  EXPECT_DOUBLE_EQ(end.mass[0], 1 + start.mass[1]);
  EXPECT_NEAR(global_mass(end), global_mass(start), 1e-13);
  EXPECT_LT(norm(simulation.diagnostics().momentum - first.momentum), 1e-12);
  EXPECT_LT(std::abs(energy_error(first, simulation.diagnostics())), 1e-4);
}

/// Every other pair is aimed to graze, and the rest just miss. Each crosses its own size a thousand times in a step.
Bodies crossing_pairs(std::size_t pairs) {
  constexpr double kRadius = 1e-3;
  Bodies bodies;
  Random random(4);
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const Vec3 place{0, 10.0 * static_cast<double>(pair), 0};
    const double when = random.uniform(0.05, 0.95);
    bodies.add(1, place - Vec3{when, 0, 0}, {1, 0, 0});
    bodies.add(3, place + Vec3{when, 0, (pair % 2 == 0 ? 1.98 : 2.02) * kRadius}, {-1, 0, 0});
  }
  for (std::size_t i = 0; i < bodies.size(); ++i) bodies.globes[i] = {kRadius};
  return bodies;
}

TEST_P(Encounters, NoContactIsMissedAmongManyUnderAnyStep) {
  const std::size_t pairs = device().is_gpu ? 3000 : 200;
  for (const Integrator integrator : {Integrator::hybrid, Integrator::leapfrog}) {
    const Bodies end = after(1, crossing_pairs(pairs), {{.constant = 0}, 1, integrator, true}, device());
    ASSERT_EQ(end.size(), 3 * pairs / 2) << name_of(integrator);
    EXPECT_EQ(end.mass[0], 4);
    EXPECT_LT(norm(end.velocity[0] - Vec3{-0.5, 0, 0}), 1e-12);
  }
}

TEST_P(Encounters, BodiesBounceWithTheirRestitution) {
  Bodies bodies;
  bodies.add(1, {-1, 0, 0}, {3, 0, 0});
  bodies.add(3, {1.2, 0, 0}, {-1, 0, 0});
  bodies.globes = {{0, {0.05}}, {1, {0.15}}};
  Simulation simulation(
      bodies, {.gravity = {.constant = 0}, .dt = 1, .integrator = Integrator::hybrid, .restitution = 0.5}, device());
  const Diagnostics first = simulation.diagnostics();
  simulation.step();
  EXPECT_LT(largest_difference(simulation.bodies().velocity, {{-1.5, 0, 0}, {0.5, 0, 0}}), 1e-12);
  EXPECT_LT(largest_difference(simulation.bodies().position, {{-0.25, 0, 0}, {0.95, 0, 0}}), 1e-12);
  EXPECT_NEAR(energy_error(first, simulation.diagnostics()), 0, 1e-12);
}

TEST_P(Encounters, WhatCannotBeFollowedIsAnErrorThatLosesNothing) {
  Bodies bodies = cluster(100);
  bodies.position[1] = bodies.position[0] + Vec3{1e-14, 0, 0};
  Simulation simulation(bodies, hybrid(0.05), device());
  EXPECT_THAT([&] { simulation.step(); }, testing::ThrowsMessage<Error>(testing::HasSubstr("too tight")));
  EXPECT_EQ(simulation.bodies().position, bodies.position);
}

VIRIAL_ON_CPU_AND_GPUS(Encounters);

}  // namespace
}  // namespace virial::test
