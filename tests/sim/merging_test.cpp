#include <gmock/gmock.h>

#include "sim/core/random.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/orbits.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

Physics merging(Integrator integrator, double dt, double gravity = 1) {
  return {{gravity, 0, {Solver::direct}}, dt, integrator, true};
}

using Merging = OnEveryDevice;

TEST_P(Merging, KeepsMassMomentumAndVolume) {
  Bodies bodies;
  bodies.add(1, {-1, 0.03, 0}, {30, 0, 0});
  bodies.add(5, {0, 9, 0}, {});
  bodies.add(3, {1, 0, 0}, {-10, 0, 0});
  bodies.names = {{0, "Theia"}, {1, "Other"}, {2, "Earth"}};
  bodies.globes = {{0, {0.02}}, {2, {0.03, BodyKind::planet}}};
  Simulation simulation(bodies, merging(Integrator::leapfrog, 0.1, 0), device());
  simulation.step();  // which takes them through each other
  const Bodies end = simulation.bodies();
  EXPECT_THAT(end.id, ElementsAre(1, 2));
  EXPECT_THAT(end.mass, ElementsAre(5, 4));
  EXPECT_THAT(end.names, ElementsAre(Pair(0, "Other"), Pair(1, "Earth")));
  EXPECT_LT(norm(end.position[1] - Vec3{0.5, 0.0075, 0}), 1e-15);
  EXPECT_LT(norm(end.velocity[1]), 1e-14);
  EXPECT_DOUBLE_EQ(end.globes.at(1).radius, 0.01 * std::cbrt(35));
  EXPECT_TRUE(end.globes.at(1).is_lit());
}

TEST_P(Merging, TakesJustTheTracersWhosePericentresAreInside) {
  constexpr double kRadius = 0.01;
  Bodies bodies;
  bodies.add(1, {}, {});
  bodies.globes[0] = {kRadius};
  std::vector<std::uint64_t> safe{0};
  Random random(3);
  for (std::uint64_t id = 1; id <= 1500; ++id) {
    const double pericentre = kRadius * (id % 3 == 0 ? random.uniform(1.01, 3) : random.uniform(0.05, 0.99));
    const auto [position, velocity] =
        state_from({1, 1 - pericentre, random.uniform(0, 180), 0, 0, random.uniform(300, 330)}, 1);
    bodies.add(0, position, velocity);
    if (pericentre > kRadius) safe.push_back(id);
  }
  Simulation simulation(bodies, merging(Integrator::wisdom_holman, 0.2), device());
  simulation.step();
  EXPECT_EQ(simulation.size(), bodies.size());
  for (int step = 0; step < 20; ++step) simulation.step();  // past the apocentres too
  EXPECT_EQ(simulation.bodies().id, safe);
}

TEST_P(Merging, JoinsChains) {
  Bodies bodies;
  for (int i = 0; i < 10; ++i) {
    bodies.add(1 + i % 3, {1.5 * i, 0, 0}, {0, 1.0 * i, 0});
    bodies.globes[i] = {1};
  }
  Simulation simulation(bodies, merging(Integrator::yoshida4, 1e-9), device());
  simulation.step();
  EXPECT_THAT(simulation.bodies().mass, ElementsAre(global_mass(bodies)));
  EXPECT_LT(norm(simulation.bodies().velocity[0] - global_centre_of_mass_velocity(bodies)), 1e-13);
}

constexpr const char* kFallingPlanet = R"(
physics = {dt = 0.1, integrator = "adaptive", merging = true}
component = [{model = "body", size = 0.1},
             {model = "body", type = "planet", mass = 0.01, size = 0.01, position = [1, 0, 0]},
             {model = "body", type = "planet", mass = 0.01, position = [0, 3, 0], velocity = [0.6, 0, 0]}]
)";

TEST_P(Merging, ComesFromScenesAndResumesExactly) {
  const TemporaryFolder folder;
  const std::string scene = folder.write("scene.toml", kFallingPlanet);
  const auto run = [&](const std::string& source, const char* steps, const char* output) {
    const Outcome outcome =
        run_virial({"run", source, "--steps", steps, "--device", device().id, "-o", folder / output});
    EXPECT_EQ(outcome.err, "");  // the energy that a merger takes is no error
    return load_scene({.source = folder / output}).bodies;
  };
  const Bodies whole = run(scene, "15", "whole.hdf5");
  EXPECT_THAT(whole.mass, ElementsAre(1.01, 0.01));
  EXPECT_TRUE(whole.globes.at(1).is_lit());
  run(scene, "5", "part.hdf5");
  EXPECT_TRUE(run(folder / "part.hdf5", "10", "rest.hdf5") == whole);
  EXPECT_EQ(report_of({"run", scene, "--steps", "12", "--no-merging", "--softening", "0.01"})["bodies"], 3);
  EXPECT_EQ(report_of({"record", scene, "--frames", "9", "--size", "64x64", "-o", folder / "film/"})["bodies"], 2);
}

VIRIAL_ON_EVERY_DEVICE(Merging);

TEST(MergingFlag, SaysWhenNothingCanMerge) {
  EXPECT_THAT(run_virial({"info", "figure-eight", "--merging"}).err, testing::HasSubstr("none can merge"));
}

}  // namespace
}  // namespace virial::test
