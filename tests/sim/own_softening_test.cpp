#include <gmock/gmock.h>

#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

enum class Mixture : std::uint8_t { halves, one_in_a_hundred, continuous };

/// Softenings that differ 300-fold, all over one Plummer sphere.
Bodies mixed(std::size_t count, Mixture mixture) {
  Bodies bodies = make_plummer(1, 1, {count, 1});
  Random random(2);
  for (std::size_t i = 0; i < count; ++i) {
    const double draw = random.uniform();
    const double power = mixture == Mixture::continuous                     ? draw
                         : draw < (mixture == Mixture::halves ? 0.5 : 0.01) ? 1
                                                                            : 0;
    bodies.softening.push_back(1e-3 * std::pow(300, power));
  }
  return bodies;
}

Physics with_own(ForceMethod method, Integrator integrator = Integrator::leapfrog, double dt = 0.01) {
  method.own_softening = true;
  return {{1, 7, method}, dt, integrator};
}

using OwnSoftenings = OnEveryDevice;

TEST_P(OwnSoftenings, OfZeroTakeTheStepsOfTheFinestOthers) {
  Bodies bodies = make_plummer(1, 1, {300, 1});
  bodies.softening.assign(300, 0.05);
  const auto forces = [&] {
    Simulation simulation(bodies, with_own({}, Integrator::block, 0.05), device());
    simulation.step();
    EXPECT_THAT(simulation.warnings(), testing::IsEmpty());
    return simulation.force_evaluations();
  };
  const std::uint64_t usual = forces();
  bodies.softening[7] = 0;
  EXPECT_LT(forces(), 2 * usual);
}

TEST_P(OwnSoftenings, SetThePressureFloor) {
  Scene scene = load_scene({.source = "gas-spiral", .bodies = 1000, .physics = {setting::kSoftening(5)}});
  Physics& physics = scene.info.physics;
  const std::vector<Vec3> expected = Simulation(scene.bodies, physics, device()).field().acceleration;
  scene.bodies.softening.assign(scene.bodies.size(), 5);
  physics.gravity.softening = 0.01;
  physics.gravity.method.own_softening = true;
  EXPECT_LT(acceleration_errors(Simulation(scene.bodies, physics, device()).field(), {expected}).back(), 1e-3);
}

TEST_P(OwnSoftenings, KeepDirectSumsExact) {
  Bodies bodies = mixed(700, Mixture::continuous);
  bodies.softening[3] = bodies.mass[5] = 0;
  for (const auto& [precision, tolerance] : {std::pair(Precision::float32, 1e-5), {Precision::float64, 1e-12}}) {
    const Physics physics = with_own({Solver::direct, precision});
    const Field found = Simulation(bodies, physics, device()).field();
    const Field exact = exact_field(bodies, physics.gravity);
    EXPECT_LT(percentile(acceleration_errors(found, exact), 99), tolerance);
    EXPECT_LT(potential_errors(found, exact).back(), tolerance);
  }
}

TEST_P(OwnSoftenings, KeepTheMultipoleSolversAccuracyClasses) {
  constexpr std::size_t kStride = 13;
  for (const Mixture mixture : {Mixture::halves, Mixture::one_in_a_hundred, Mixture::continuous}) {
    const Bodies bodies = mixed(device().kind == DeviceKind::opencl && !device().is_gpu ? 4000 : 30'000, mixture);
    const Field exact = exact_field(bodies, with_own({}).gravity, kStride);
    for (const auto& [accuracy, median, worst] :
         {std::tuple(Accuracy::fast, 2e-3, 1.4e-2), {Accuracy::standard, 7e-4, 3.5e-3}, {Accuracy::high, 1e-4, 5e-4}}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(mixture) << " " << name_of(accuracy));
      const Field found = Simulation(bodies, with_own({.solver = Solver::fmm, .accuracy = accuracy}), device()).field();
      const std::vector<double> errors = acceleration_errors(found, exact, kStride);
      EXPECT_LT(percentile(errors, 50), median);
      EXPECT_LT(percentile(errors, 99), worst);
      EXPECT_LT(percentile(potential_errors(found, exact, kStride), 99), worst);
    }
  }
}

TEST_P(OwnSoftenings, GiveOneMotionUnderEveryIntegratorThatTakesThem) {
  const Bodies bodies = mixed(100, Mixture::halves);
  const auto end_under = [&](Integrator integrator, int steps) {
    Simulation simulation(bodies, with_own({}, integrator, 0.5 / steps), device());
    const Diagnostics start = simulation.diagnostics();
    for (int step = 0; step < steps; ++step) simulation.step();
    EXPECT_LT(std::abs(energy_error(start, simulation.diagnostics())), 1e-4) << name_of(integrator);
    return simulation.bodies().position;
  };
  const std::vector<Vec3> exact = end_under(Integrator::adaptive, 1);
  EXPECT_LT(largest_difference(end_under(Integrator::leapfrog, 200), exact), 1e-3);
  EXPECT_LT(largest_difference(end_under(Integrator::block, 10), exact), 1e-3);
}

TEST_P(OwnSoftenings, CanBeSwitchedAndReachNewcomers) {
  Bodies bodies = mixed(200, Mixture::halves);
  Physics physics = with_own({Solver::direct, Precision::float64});
  Simulation simulation(bodies, physics, device());
  simulation.add(random_cloud(10));
  EXPECT_EQ(simulation.bodies().softening.back(), 7);
  for (const bool own : {true, false, true}) {
    physics.gravity.method.own_softening = own;
    simulation.set_physics(physics);
    EXPECT_LT(acceleration_errors(simulation.field(), exact_field(simulation.bodies(), physics.gravity)).back(), 1e-12);
  }
}

constexpr const char* kScene = R"(
bodies = 600
physics = {softening = 0.1, dt = 0.05, integrator = "block", solver = "fmm"}
[[component]]
model = "galaxy"
softening = 0.2
disc = {mass = 1, radius = 1, softening = 0.05}
halo = {mass = 5, radius = 3}
[[component]]
model = "plummer"
size = 0.1
position = [5, 0, 0]
)";

TEST_P(OwnSoftenings, ComeFromScenesAndResumeExactly) {
  const TemporaryFolder folder;
  const std::string scene = folder.write("scene.toml", kScene);
  const auto run = [&](const std::string& source, const char* steps, const char* output) {
    report_of({"run", source, "--steps", steps, "--device", device().id, "-o", folder / output});
    return load_scene({.source = folder / output}).bodies;
  };
  const Bodies whole = run(scene, "2", "whole.hdf5");
  run(scene, "1", "part.hdf5");
  EXPECT_TRUE(run(folder / "part.hdf5", "1", "rest.hdf5") == whole);
  for (std::size_t i = 0; i < whole.size(); ++i)
    ASSERT_EQ(whole.softening[i], whole.type[i] == BodyType::disc ? 0.05 : whole.type[i] == BodyType::halo ? 0.2 : 0.1);
}

VIRIAL_ON_EVERY_DEVICE(OwnSoftenings);

TEST(OwnSofteningFiles, AreUsedUnlessOneIsGivenForAll) {
  const TemporaryFolder folder;
  const std::string table = folder.write("pair.csv", "mass,x,y,z,Softening\n1,0,0,0,1\n1,2,0,0,3\n");
  EXPECT_DOUBLE_EQ(report_of({"run", table, "--steps", "0"})["potential_start"], -1 / 3.0);
  EXPECT_DOUBLE_EQ(report_of({"run", table, "--steps", "0", "--softening", "0"})["potential_start"], -1 / 2.0);
  for (const char* output : {"out.csv", "out.tipsy", "out.hdf5"}) {
    const nlohmann::json report =
        report_of({"run", table, "--steps", "0", "--softening", "own", "-o", folder / output});
    EXPECT_DOUBLE_EQ(report["potential_start"], -1 / 3.0);
    EXPECT_THAT(read_body_file(folder / output).bodies.softening, ElementsAre(1, 3));
  }
  EXPECT_DOUBLE_EQ(report_of({"run", folder / "out.hdf5", "--steps", "0", "--softening", "0"})["potential_start"],
                   -0.5);
  expect_failure({"info", "figure-eight", "--softening", "own"}, 1, "no softening of their own");
}

TEST(OwnSofteningFiles, AreSuggestedForAComponentThatTheSharedOneWouldBlur) {
  const TemporaryFolder folder;
  const std::string scene =
      "bodies = 500\nphysics.softening = 0.05\ncomponent = [{model = 'galaxy'}, {model = 'king', size = 0.005";
  EXPECT_THAT(run_virial({"info", folder.write("a.toml", scene + "}]")}).err,
              HasSubstr("component 2 is smaller than the softening"));
  EXPECT_EQ(run_virial({"info", folder.write("b.toml", scene + ", softening = 1e-3}]")}).err, "");
}

TEST(OwnSofteningFiles, TakeUnitsAndGapsAndSurviveBadValues) {
  const TemporaryFolder folder;
  const std::string header = "mass [Msun];x [kpc];y [kpc];z [kpc];eps [pc]\n1;0;0;0;2,5\n";
  const Scene scene =
      load_scene({.source = folder.write("a.csv", header + "1;1;0;0;\n"), .physics = {setting::kSoftening(9)}});
  EXPECT_THAT(scene.bodies.softening, ElementsAre(testing::DoubleEq(0.0025), 9));
  for (const char* row : {"1;1;0;0;-1\n", "1;1;0;0;n/a\n"}) {
    const BodyFile file = read_body_file(folder.write("b.csv", header + row));
    EXPECT_TRUE(file.bodies.softening.empty());
    EXPECT_THAT(file.notes, testing::Contains(HasSubstr("none is used")));
  }
}

}  // namespace
}  // namespace virial::test
