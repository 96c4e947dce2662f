#include <fmt/format.h>
#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/engine/engine.hpp"
#include "sim/modules/gravity/gravity.hpp"
#include "sim/modules/modules.hpp"
#include "sim/scene/components.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

Physics in_blocks(double softening, double dt, ForceMethod method = {}) {
  return {{1, softening, method}, dt, Integrator::block};
}

Bodies cusp_round_a_hole(std::size_t count) {
  Bodies bodies = make_model({.model = Model::hernquist, .cutoff = 20}, {count, 1, 1, 0.002});
  bodies.add(0.02, {}, {});
  return bodies;
}

using BlockSteps = OnEveryDevice;

TEST_P(BlockSteps, GiveTheActiveBodiesTheirForcesAndLeaveTheRest) {
  const Bodies bodies = random_cloud(3000);
  std::vector<double> places(bodies.size());
  std::ranges::transform(bodies.position, places.begin(), &Vec3::x);
  std::ranges::sort(places);
  for (const ForceMethod& method : {ForceMethod{Solver::fmm}, {Solver::direct}, {Solver::direct, Precision::float64}}) {
    FieldRequest request{.gravity = {1, 0.01, method}, .frame = fit_frame(bodies)};
    Engine engine(make_context(device()), bodies, method, terms_of({gravity_module()}));
    engine.evaluate(request);
    const std::vector<Vec3> before = engine.read_field().acceleration;
    const Array<unsigned> active(engine.context(), bodies.size());
    request.gravity.softening = 0.3;
    const std::vector<Vec3> exact = exact_field(bodies, request.gravity).acceleration;
    for (const unsigned count : {5, 100, 1500}) {  // a few, a corner of the tree, and half
      std::vector<unsigned> flags(bodies.size());
      for (std::size_t i = 0; i < flags.size(); ++i) flags[i] = bodies.position[i].x <= places[count - 1] ? 1 : 0;
      engine.context().upload(active.data(), flags.data(), flags.size());
      request.active = active.data();
      request.active_count = count;
      engine.evaluate(request);
      const std::vector<Vec3> found = engine.read_field().acceleration;
      const double tolerance = method.solver == Solver::fmm ? 1e-2 : method.is_float64() ? 1e-12 : 1e-5;
      for (std::size_t i = 0; i < flags.size(); ++i)
        ASSERT_LE(norm(found[i] - (flags[i] != 0 ? exact : before)[i]), flags[i] * tolerance * norm(exact[i])) << count;
    }
  }
}

TEST_P(BlockSteps, GiveAFewBodiesAccurateForcesFromCellsThatFollowedTheirs) {
  Bodies bodies = cusp_round_a_hole(8000);
  for (std::size_t i = 0; i < bodies.size(); ++i) bodies.softening.push_back(i % 3 == 0 ? 0.3 : i % 3 == 1 ? 1e-3 : 0);
  std::vector<unsigned> flags(bodies.size());
  for (std::size_t i = 0; i < flags.size(); i += 80) flags[i] = 1;
  for (const bool own : {false, true}) {
    const ForceMethod method{.solver = Solver::fmm, .own_softening = own};
    FieldRequest request{.gravity = {1, 0, method}, .frame = fit_frame(bodies)};
    Engine engine(make_context(device()), bodies, method, terms_of({gravity_module()}));
    engine.evaluate(request);
    engine.kick_drift(0, 0.3);
    const Array<unsigned> active(engine.context(), bodies.size());
    engine.context().upload(active.data(), flags.data(), flags.size());
    request.active = active.data();
    request.active_count = 101;
    engine.context().observer = [](std::string_view name) { EXPECT_NE(name, "link_cells"); };
    engine.evaluate(request);

    Bodies moved = bodies;
    moved.position = engine.transfer().read(Vectors::positions);
    const std::vector<double> errors =
        acceleration_errors(engine.read_field(), exact_field(moved, request.gravity, 80), 80);
    EXPECT_LT(percentile(errors, 50), 7e-4) << own;
    EXPECT_LT(percentile(errors, 98), 3.5e-3) << own;
  }
}

// Its accelerations cancel, so its error counts against that of a star at the cusp's scale radius, which is a quarter.
TEST_P(BlockSteps, GiveACentralBlackHoleAsTrueAForceInASubstepAsInAFullPass) {
  constexpr int kSeeds = 6;
  std::array<double, 2> errors2{};
  for (std::uint64_t seed = 1; seed <= kSeeds; ++seed) {
    Bodies bodies;
    bodies.add(0.002, {}, {});
    append(bodies, make_model({.model = Model::hernquist, .cutoff = 20}, {is_slow() ? 4000U : 30'000U, seed, 1, 0.01}),
           1);
    const ForceMethod method{Solver::fmm};
    FieldRequest request{.gravity = {1, 0.01, method}, .frame = fit_frame(bodies)};
    const Vec3 exact = exact_field(bodies, request.gravity, bodies.size()).acceleration[0];
    Engine engine(make_context(device()), bodies, method, terms_of({gravity_module()}));
    std::vector<unsigned> flags(bodies.size());
    flags[0] = 1;
    const Array<unsigned> active = engine.context().uploaded<unsigned>(flags);
    for (double& error2 : errors2) {
      engine.evaluate(request);
      error2 += std::pow(norm(engine.read_field().acceleration[0] - exact), 2) / kSeeds;
      request.active = active.data();
      request.active_count = 1;
    }
  }
  RecordProperty("errors", fmt::format("{:.2g} {:.2g}", std::sqrt(errors2[0]), std::sqrt(errors2[1])));
  EXPECT_LT(errors2[1], 4 * errors2[0]);
  EXPECT_LT(std::sqrt(errors2[1]), 5e-4 * 0.25);  // the default accuracy's tolerance
}

// The binary turns twice in the one step, and the cloud's tide on it is under 1e-5 of its own pull.
TEST_P(BlockSteps, FollowAHardBinaryWithoutTouchingTheOtherBodies) {
  constexpr double kMass = 0.01;
  constexpr double kApart = 0.001;
  constexpr double kSoftening = 1e-4;
  const double turning = std::sqrt(2 * kMass / std::pow(std::hypot(kApart, kSoftening), 3));
  const double dt = 4 * std::numbers::pi / turning;
  for (const Solver solver : {Solver::fmm, Solver::direct}) {
    Bodies bodies = random_cloud(1000);
    Bodies merged = bodies;
    const Vec3 place{0.5, 0, 0};
    const Vec3 velocity{0, 0.3, 0};
    merged.add(2 * kMass, place, velocity);
    for (const double side : {-0.5, 0.5})
      bodies.add(kMass, place + Vec3{side * kApart, 0, 0}, velocity + Vec3{0, side * kApart * turning, 0});
    Simulation simulation(bodies, in_blocks(kSoftening, dt, {solver}), device());
    const Diagnostics start = simulation.diagnostics();
    int drifts = 0;
    simulation.context().observer = [&](std::string_view name) { drifts += name == "drift_and_wake" ? 1 : 0; };
    simulation.step();
    EXPECT_LE(drifts, 32);  // the binary takes 256 steps
    const Bodies end = simulation.bodies();
    // Leapfrog's phase lags by a third of the square of a step's angle, in each radian.
    const double lag = 4 * std::numbers::pi * std::pow(turning * dt / 256, 2) / 3;
    EXPECT_LT(norm(end.position[1001] - end.position[1000] - Vec3{kApart, 0, 0}), 1.5 * lag * kApart);

    Simulation whole(merged, direct(Precision::float64, kSoftening, dt / 16), find_device("cpu"));
    for (int step = 0; step < 16; ++step) whole.step();
    const Vec3 gain = whole.bodies().velocity[1000] - velocity;
    EXPECT_LT(norm(0.5 * (end.velocity[1000] + end.velocity[1001]) - velocity - gain), 5e-3 * norm(gain));
    EXPECT_LT(std::abs(energy_error(start, simulation.diagnostics())), 1e-4);
  }
}

TEST_P(BlockSteps, ShowTheBodiesOnTheWay) {
  Bodies pair;
  pair.add(1, {}, {});
  pair.add(0, {1, 0, 0}, {0, 1, 0});
  Simulation simulation(pair, in_blocks(0.01, 5), device());
  double expected = 0;
  simulation.step({}, nullptr, [&](double done, double next) {
    EXPECT_EQ(done, std::exchange(expected, next));
    EXPECT_LT(norm(simulation.bodies().position[1] - Vec3{std::cos(5 * done), std::sin(5 * done), 0}), 2e-3);
  });
  EXPECT_EQ(expected, 1);
}

TEST_P(BlockSteps, HoldAHeavyBodyToThePaceOfItsNeighbours) {
  Bodies bodies = cusp_round_a_hole(2000);
  bodies.softening.assign(bodies.size(), 0.05);
  const auto substeps_with = [&](double softening) {
    bodies.softening.back() = softening;
    int substeps = 0;
    Simulation(bodies, in_blocks(0.05, 0.1, {.own_softening = true}), device()).step({}, nullptr, [&](double, double) {
      ++substeps;
    });
    return substeps;
  };
  EXPECT_LE(substeps_with(0), 2 * substeps_with(0.05));
}

TEST_P(BlockSteps, AreLeapfrogsWhereTheLongestStepWillDo) {
  const Bodies bodies = random_cloud(200);
  Simulation blocks(bodies, in_blocks(0.5, 0.01), device());
  Simulation shared(bodies, direct(Precision::float32, 0.5), device());
  for (int step = 0; step < 5; ++step) {
    blocks.step();
    shared.step();
  }
  EXPECT_LT(largest_difference(blocks.bodies().position, shared.bodies().position), 1e-12);
  EXPECT_EQ(blocks.force_evaluations(), 6 * 200);
}

TEST_P(BlockSteps, FollowAnEccentricOrbitInOneStep) {
  Bodies pair;
  pair.add(1, {}, {});
  pair.add(0, {1.9, 0, 0}, {0, std::sqrt(0.1 / 1.9), 0});
  Simulation simulation(pair, in_blocks(2e-4, 2 * std::numbers::pi), device());
  simulation.step();
  EXPECT_LT(norm(simulation.bodies().position[1] - pair.position[1]), 2e-3);
  EXPECT_THAT(simulation.warnings(), testing::IsEmpty());
}

TEST_P(BlockSteps, KeepTheEnergyOfAStarThatFallsThroughAHeavyBody) {
  Bodies bodies;
  bodies.add(1, {}, {});
  bodies.add(0, {1, 0, 0}, {});
  for (int i = 0; i < 100; ++i) bodies.add(0, {1e3 + i, 0, 0}, {});  // which make the first one heavy
  Simulation simulation(bodies, in_blocks(0.2, 1), device());
  for (int step = 0; step < 50; ++step) simulation.step();
  const Bodies end = simulation.bodies();
  const double energy = std::pow(norm(end.velocity[1]), 2) / 2 - 1 / std::hypot(norm(end.position[1]), 0.2);
  EXPECT_NEAR(energy, -1 / std::hypot(1, 0.2), 0.02);
}

TEST_P(BlockSteps, ResumeExactlyAndSurviveAFailure) {
  const Physics physics = in_blocks(0.004, 0.05, {Solver::fmm});
  Simulation whole(cusp_round_a_hole(1000), physics, device());
  whole.step();
  Simulation resumed(whole.bodies(), physics, device(), 0, whole.saved());
  int drifts = 0;
  resumed.context().observer = [&](std::string_view name) {
    if (name == "drift_and_wake" && ++drifts == 3) throw Error("a fault");
  };
  EXPECT_THROW(resumed.step(), Error);
  EXPECT_TRUE(resumed.bodies() == whole.bodies());
  whole.step();
  resumed.step();
  EXPECT_TRUE(resumed.bodies() == whole.bodies());
}

VIRIAL_ON_EVERY_DEVICE(BlockSteps);

TEST(BlockStepsOnTheCpu, KeepACuspsEnergyWithFewForces) {
  constexpr double kDt = 0.125;
  Simulation simulation(cusp_round_a_hole(8000), in_blocks(0.002, kDt), find_device("cpu"));
  const Diagnostics start = simulation.diagnostics();
  double most_substeps = 0;
  for (int step = 0; step < 8; ++step) {
    Profile profile;
    simulation.step({}, &profile);
    double substeps = 0;
    for (const auto& [name, count] : profile.counts()) substeps += name.ends_with("substeps") ? count : 0;
    most_substeps = std::max(most_substeps, substeps);
  }
  EXPECT_LT(std::abs(energy_error(start, simulation.diagnostics())), 3e-4);
  EXPECT_LT(static_cast<double>(simulation.force_evaluations()), 0.04 * 8 * most_substeps * 8001);
}

TEST(BlockStepsOnTheCpu, WarnBelowTheDeepestLevelAndNeedASoftening) {
  Bodies pair;
  pair.add(1, {}, {});
  pair.add(0, {1, 0, 0}, {0, 1, 0});
  Simulation simulation(pair, in_blocks(1e-10, 1), find_device("cpu"));
  simulation.step();
  EXPECT_THAT(simulation.warnings(), testing::ElementsAre(testing::HasSubstr("2^16")));
  EXPECT_THAT([&] { simulation.set_physics(in_blocks(0, 1)); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("softening")));
}

}  // namespace
}  // namespace virial::test
