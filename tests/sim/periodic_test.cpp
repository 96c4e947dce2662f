// Periodic gravity against Ewald's sums, and comoving integration against exact solutions.

#include <gmock/gmock.h>

#include <numbers>

#include "sim/compute/context.hpp"
#include "sim/core/ewald.hpp"
#include "sim/core/periodic.hpp"
#include "sim/core/reference.hpp"
#include "sim/modules/mesh/split.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/distributions.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using std::numbers::pi;

Physics in_box(double box, double softening, double dt = 0.01) {
  return {{.softening = softening, .method = {.boundary = Boundary::periodic}, .box = box}, dt};
}

/// A unit box of unit mass, and nothing else in the universe.
Physics expanding(double softening, double dt, Integrator integrator) {
  Physics physics = in_box(1, softening, dt);
  physics.integrator = integrator;
  physics.gravity.cosmos = {std::sqrt(8 * pi / 3), 1, 0};
  return physics;
}

Bodies lattice(int side) {
  Bodies bodies;
  for (int i = 0; i < side * side * side; ++i) {
    const std::array place{i % side, i / side % side, i / side / side};
    bodies.add(std::pow(side, -3), Vec3{place[0] + 0.3, place[1] + 0.3, place[2] + 0.3} / side, {});
  }
  return bodies;
}

/// On a face, an edge and a corner, over a thin background.
Bodies clumps(std::size_t count, double box) {
  Bodies bodies = uniform_cube(count / 4);
  Random random(3);
  for (Vec3& position : bodies.position) position = box * Vec3{random.uniform(), random.uniform(), random.uniform()};
  for (const Vec3& centre : {Vec3{0, 0.4, 0.6}, {1, 0.01, 0.3}, {0.99, 1, 0}}) {
    Bodies clump = make_plummer(1, (0.01 + 0.05 * centre.z) * box, {count / 4, bodies.size()});
    place(clump, {box * centre});
    append(bodies, clump, 1);
  }
  wrap_into_box(bodies, box);
  return bodies;
}

class Periodic : public OnEveryDevice {};

// Close by, the images and the mean density's absence leave 1 / r^2 - 4 pi r / 3. Half a box away all pulls cancel.
TEST(EwaldSums, HaveTheKnownLimits) {
  const Gravity gravity = in_box(1, 0).gravity;
  const auto pull_at = [&](double x) {
    Bodies pair;
    pair.add(1, {0.9, 0.2, 0.3}, {});
    pair.add(1, {x - 0.1, 0.2, 0.3}, {});
    wrap_into_box(pair, 1);
    return EwaldSum(pair, gravity).acceleration_of(pair, 0).x;
  };
  EXPECT_NEAR(pull_at(0.01), 1e4 - 0.04 * pi / 3, 5e-5);
  EXPECT_NEAR(pull_at(0.5), 0, 5e-5);
}

// The kernels drop a pair where its force turns negative, and a cell where a bound on that force is small.
TEST(TheForceSplit, LeavesTheTreeAForceThatEndsAtTheCutoff) {
  for (const double cutoff : {2.75, 3.0, 4.0, 5.0}) {
    const ForceSplit split = ForceSplit::with_cutoff(cutoff);
    const kernels::Cut cut = split.cut(cutoff);
    for (int i = 1; i < 3000; i += 2) {
      const double r = cutoff * i / 1000;
      const double slope = (split.long_range(std::pow(r - 1e-5, 2)) - split.long_range(std::pow(r + 1e-5, 2))) / 2e-5;
      const auto length = static_cast<float>(r);
      const float left = kernels::cut_inverse_cube(length * length, 1 / length, &cut, 1.0F) * length;
      ASSERT_NEAR(left * r * r, 1 - slope * r * r, 1e-5) << cutoff << " " << r;
      ASSERT_EQ(left > 0, r < cutoff) << cutoff << " " << r;
      ASSERT_TRUE(left == 0 || !kernels::is_cut_off(length, 1, left, cut.per_cutoff)) << cutoff << " " << r;
    }
  }
}

// Its accelerations are the small differences of large ones.
TEST_P(Periodic, AYoungUniverseMatchesEwaldsSumsInAndOutOfStepWithTheMesh) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  for (const std::size_t side : {32, 36, 48}) {
    const Scene scene = load_scene({.source = "cosmic-web", .bodies = side * side * side});
    const Field field = Simulation(scene.bodies, scene.info.physics, device()).field();
    const ForceErrors errors = measure_errors(scene.bodies, scene.info.physics.gravity, field.acceleration, 200);
    EXPECT_LT(errors.median, 1e-3) << side;
    EXPECT_LT(errors.p99, 1e-2) << side;
  }
}

// Neighbours far inside a cell swing round each other in many substeps, while the mesh bends their common path. Short
// shared steps, with the whole force in each, are the reference.
TEST_P(Periodic, TheMeshKicksOnlyAsOftenAsItsOwnFieldNeeds) {
  Bodies bodies;
  bodies.add(0.5, {0.35, 0.5, 0.5}, {0, -0.5, 0});
  for (const double sign : {-1, 1}) bodies.add(0.25, {0.65 + sign * 0.004, 0.5, 0.5}, {0, 0.5, sign * 3.9});
  Physics physics = in_box(1, 0.002, 0.004);
  physics.integrator = Integrator::block;
  Simulation split(bodies, physics, device());
  int solved = 0;
  split.context().observer = [&](std::string_view name) { solved += name == "sample_mesh" ? 1 : 0; };
  Simulation whole(bodies, in_box(1, 0.002, 0.004 / 16), device());
  constexpr int kSteps = 4;
  for (int i = 0; i < kSteps; ++i) split.step();
  for (int i = 0; i < 16 * kSteps; ++i) whole.step();
  EXPECT_EQ(solved, kSteps + 1);
  EXPECT_GT(split.force_evaluations(), 2 * 16 * kSteps);
  const auto gain = [](const Bodies& end) { return (end.velocity[1].x + end.velocity[2].x) / 2; };
  EXPECT_NEAR(gain(split.bodies()) / gain(whole.bodies()), 1, 2e-3);
}

// Ewald's sums soften only the nearest image, which is near enough for softenings of a twentieth of the box.
TEST_P(Periodic, OwnSofteningsMayBeLargerThanTheMeshsCells) {
  for (const std::vector<double>& lengths : {std::vector{3.0}, {0.1, 3.0}, {0.1, 1.0, 2.0, 3.0}}) {
    Bodies bodies = clumps(400, 70);
    for (std::size_t i = 0; i < bodies.size(); ++i) bodies.softening.push_back(lengths[i % lengths.size()]);
    Physics physics = in_box(70, 0.1);
    physics.gravity.method.own_softening = true;
    const Field field = Simulation(bodies, physics, device()).field();
    const ForceErrors errors = measure_errors(bodies, physics.gravity, field.acceleration, 400);
    EXPECT_LT(errors.median, 5e-3) << lengths.size();
    EXPECT_LT(errors.p99, 5e-2) << lengths.size();
  }
}

TEST_P(Periodic, ForcesMatchEwaldsSumsAcrossFacesAndCorners) {
  for (const std::size_t count : {12, 400, device().is_gpu ? 400'000 : is_slow() ? 4000 : 40'000}) {
    for (const bool own : {false, true}) {
      if (own && (count < 1000 || is_slow())) continue;
      Bodies bodies = clumps(count, 70);
      for (std::size_t i = 0; own && i < count; ++i) bodies.softening.push_back(i % 3 == 0 ? 0.02 : 0.05);
      Physics physics = in_box(70, 0.05);
      physics.gravity.method.own_softening = own;
      const ForceErrors errors =
          measure_errors(bodies, physics.gravity, Simulation(bodies, physics, device()).field().acceleration, 400);
      EXPECT_LT(errors.median, 1e-3) << count << " " << own;
      EXPECT_LT(errors.p99, 1e-2) << count << " " << own;
    }
  }
}

// Madelung's constant of a cubic lattice in a uniform background is 2.837297.
TEST_P(Periodic, APerfectLatticeStaysStillInItsKnownWell) {
  for (const int side : {1, 12, 16}) {
    const Field field = Simulation(lattice(side), in_box(1, 0), device()).field();
    const double of_neighbour = 1.0 / side;
    for (std::size_t i = 0; i < field.potential.size(); i += 7) {
      // One that is out of step with the mesh is pulled as if it were displaced by a thousandth of its spacing.
      ASSERT_LT(norm(field.acceleration[i]), (side == 12 ? 0.02 : 0.003) * of_neighbour) << side;
      ASSERT_NEAR(field.potential[i] * side * side, 2.837297, 0.03) << side;
    }
  }
}

// Zel'dovich's plane wave is exact until it breaks, here at a = 1.
Bodies pancake(int side, double a) {
  Bodies bodies = lattice(side);
  bodies.time = a;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double shift = -a * std::sin(2 * pi * bodies.position[i].x) / (2 * pi);
    bodies.position[i].x += shift;
    bodies.velocity[i].x = std::sqrt(8 * pi / 3) * shift / a;
  }
  wrap_into_box(bodies, 1);
  return bodies;
}

void expect_pancake(Simulation& simulation, int side, double tolerance) {
  while (simulation.time() != 0.4) simulation.step_toward(0.4);
  const Bodies exact = pancake(side, 0.4);
  const Bodies found = simulation.bodies();
  for (std::size_t i = 0; i < exact.size(); i += 5) {
    ASSERT_LT(norm(nearest_image(found.position[i] - exact.position[i], 1)), tolerance * 0.4 / (2 * pi)) << i;
    ASSERT_LT(norm(found.velocity[i] - exact.velocity[i]), 2 * tolerance * std::sqrt(8 * pi / 3) / (2 * pi)) << i;
  }
}

TEST_P(Periodic, APancakeFollowsZeldovichUnderEachIntegrator) {
  const int side = device().is_gpu ? 64 : is_slow() ? 16 : 24;
  for (const Integrator integrator : {Integrator::leapfrog, Integrator::block, Integrator::yoshida4}) {
    if (is_slow() && integrator != Integrator::block) continue;
    Simulation simulation(pancake(side, 0.1),
                          expanding(0.3 / side, integrator == Integrator::leapfrog ? 0.05 : 0.15, integrator),
                          device());
    const Diagnostics start = simulation.diagnostics();
    expect_pancake(simulation, side, 0.04);
    EXPECT_LT(std::abs(energy_error(start, simulation.diagnostics())), 0.02) << name_of(integrator);
  }
}

// Adiabatic gas has an energy that goes as its physical density to the power 2/3.
TEST_P(Periodic, ColdGasFollowsThePancakeAndCoolsAsItExpands) {
  const int side = device().is_gpu ? 48 : 16;
  Bodies bodies = pancake(side, 0.1);
  bodies.type.assign(bodies.size(), BodyType::gas);
  bodies.gas.assign(bodies.size(), {1e-6});
  Physics physics = expanding(0.3 / side, 0.05, Integrator::block);
  physics.gravity.method.gas = GasModel::adiabatic;
  Simulation simulation(bodies, physics, device());
  expect_pancake(simulation, side, 0.04);
  const std::vector<GasState> gas = simulation.bodies().gas;
  for (int i = 0; i < side; ++i) {
    const double squeeze = std::cos(2 * pi * (i + 0.3) / side);
    EXPECT_NEAR(gas[i].density * (1 - 0.4 * squeeze), 1, 0.07) << i;
    EXPECT_NEAR(gas[i].energy / 1e-6 * 16 / std::pow((1 - 0.1 * squeeze) / (1 - 0.4 * squeeze), 2.0 / 3), 1, 0.06) << i;
  }
}

TEST_P(Periodic, PressurePushesAGrowingWaveBackAsJeansFound) {
  // Isothermal gas with c^2 k^2 = 4 pi G density / a has no net force at that a.
  const int side = device().is_gpu ? 48 : 20;
  Bodies bodies = pancake(side, 0.02);
  bodies.time = 0.25;
  bodies.type.assign(bodies.size(), BodyType::gas);
  std::ranges::fill(bodies.velocity, Vec3());
  bodies.gas.assign(bodies.size(), {1.5 / (pi * 0.25)});
  Physics physics = expanding(0.01, 0.01, Integrator::block);
  const double alone = Simulation(bodies, physics, device()).field().acceleration[side / 4].x;
  physics.gravity.method.gas = GasModel::isothermal;
  EXPECT_NEAR(alone, -0.04, 0.002);
  EXPECT_NEAR(Simulation(bodies, physics, device()).field().acceleration[side / 4].x, 0, 0.01);
}

TEST_P(Periodic, ResumesAndRewindsExactlyAndKeepsTheEnergyEquation) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  const Scene scene =
      load_scene({.source = "cosmic-web",
                  .bodies = device().is_gpu ? 64 * 64 * 64 : 16 * 16 * 16,
                  .physics = {setting::kDt(0.04), setting::kIntegrator(Integrator::block), setting::kBox(30)}});
  Simulation whole(scene.bodies, scene.info.physics, device());
  const Diagnostics start = whole.diagnostics();
  while (whole.time() < 0.9) whole.step();
  EXPECT_LT(std::abs(energy_error(start, whole.diagnostics())), 0.01);
  const Checkpoint checkpoint = whole.checkpoint();
  Simulation resumed(whole.bodies(), scene.info.physics, device(), 0, whole.saved());
  resumed.step();
  whole.step();
  EXPECT_TRUE(resumed.bodies() == whole.bodies());
  whole.restore(checkpoint);
  whole.step();
  EXPECT_TRUE(resumed.bodies() == whole.bodies());
  EXPECT_LT(std::abs(energy_error(start, whole.diagnostics())), 0.01);
}

VIRIAL_ON_EVERY_DEVICE(Periodic);

}  // namespace
}  // namespace virial::test
