// Making, reading and measuring clusters of single stars.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/analysis/cluster.hpp"
#include "sim/devices.hpp"
#include "sim/scene/run.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

class Clusters : public testing::Test {
 protected:
  Scene sphere(std::size_t count, const std::string& keys) {
    return load_scene(
        {.source = folder.write("sphere.toml", fmt::format("units = {{length = 'pc', time = 'Myr', mass = 'Msun'}}\n"
                                                           "[[component]]\nmodel = 'plummer'\nsize = 1\n{}",
                                                           keys)),
         .bodies = count});
  }

  TemporaryFolder folder;
};

// The means are the laws' integrals from 0.1 to 2 solar masses, and the bound is four standard errors.
TEST_F(Clusters, HaveTheMassesOfTheirMassFunction) {
  for (const auto& [law, mean] : {std::pair("kroupa", 0.3939), {"salpeter", 0.2550}}) {
    const Scene scene = sphere(20'000, fmt::format("mass_function = '{}'\nlightest = 0.1\nheaviest = 2", law));
    EXPECT_NEAR(global_mass(scene.bodies) / 20'000, mean, 0.01) << law;
    EXPECT_GE(std::ranges::min(scene.bodies.mass), 0.1);
    EXPECT_LE(std::ranges::max(scene.bodies.mass), 2);
    EXPECT_EQ(scene.info.physics.integrator, Integrator::hybrid);
    EXPECT_EQ(scene.info.physics.gravity.softening, 0);
  }
  EXPECT_NEAR(global_mass(sphere(100, "mass_function = 'kroupa'\nmass = 7").bodies), 7, 1e-12);
}

// For Plummer's sphere, the mean of r^2 over the cube of the density is 0.3.
TEST_F(Clusters, ShowTheirCoreBinariesAndEscapers) {
  Scene scene = sphere(8000, "binary_fraction = 0.1");
  const double gravity = scene.info.physics.gravity.constant;
  for (std::size_t i = 7990; i < 8000; ++i) {
    scene.bodies.position[i] = {0, 0, 20.0 + static_cast<double>(i % 10)};
    scene.bodies.velocity[i] = {0, 0,
                                (i < 7997 ? 1.1 : 0.9) * std::sqrt(2 * gravity * 8000 / scene.bodies.position[i].z)};
  }
  const ClusterState state = measure_cluster(scene.bodies, gravity);
  EXPECT_NEAR(state.core_radius / std::sqrt(0.3), 1, 0.15);
  EXPECT_EQ(state.hard_binaries, 400);
  EXPECT_EQ(state.escapers, 7);
}

TEST_F(Clusters, OpenFromMcLustersAndPeTarsTablesAsRealStars) {
  const Bodies stars = sphere(300, "mass_function = 'kroupa'").bodies;
  std::string mcluster = "#Mass_[Msun]\tx_[pc]\t\t\ty_[pc]\t\t\tz_[pc]\t\t\tvx_[km/s]\t\tvy_[km/s]\t\tvz_[km/s]\n";
  std::string petar = "3 300 2.5\n";
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const auto& [x, y, z] = stars.position[i];
    const auto& [vx, vy, vz] = stars.velocity[i];
    mcluster += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", stars.mass[i], x, y, z, vx, vy, vz);
    petar +=
        fmt::format("{} {} {} {} {} {} {} 0 0 {} 0 0 0 0 0 0 0 0 0 0\n", stars.mass[i], x, y, z, vx, vy, vz, i + 1);
  }
  for (const auto& [text, gravity, time] : {std::tuple(mcluster, 4.3009e-3, 0.0), {petar, 4.4985e-3, 2.5}}) {
    const Scene scene = load_scene({.source = folder.write("stars.txt", text)});
    EXPECT_EQ(scene.bodies.mass, stars.mass);
    EXPECT_EQ(scene.bodies.velocity, stars.velocity);
    EXPECT_EQ(scene.bodies.time, time);
    EXPECT_NEAR(scene.info.physics.gravity.constant, gravity, 1e-7);
    EXPECT_EQ(scene.info.physics.integrator, Integrator::hybrid);
    EXPECT_EQ(scene.info.physics.gravity.softening, 0);
  }
}

TEST_F(Clusters, GetTheHybridIntegratorWithoutSoftening) {
  const auto integrator_under = [](const PhysicsChoices& chosen) {
    return load_scene({.source = "plummer", .bodies = 300, .physics = chosen}).info.physics.integrator;
  };
  EXPECT_EQ(integrator_under({}), Integrator::leapfrog);
  EXPECT_EQ(integrator_under({setting::kSoftening(0)}), Integrator::hybrid);
  EXPECT_EQ(integrator_under({setting::kSoftening(0), setting::kIntegrator(Integrator::yoshida4)}),
            Integrator::yoshida4);
}

using Radii = Clusters;

TEST_F(Radii, ComeFromATableInAnyUnitAndGoBackToOne) {
  const std::string source =
      folder.write("rocks.csv", "mass [kg];Radius [m];x [km];y [km];z [km]\n1;1500;0;0;0\n1;;9;0;0\n1;2,5;0;9;0\n");
  virial::Run run(load_scene({.source = source}), find_device("cpu"));
  run.save(folder / "again.csv");
  for (const Bodies& bodies : {run.simulation().bodies(), load_scene({.source = folder / "again.csv"}).bodies}) {
    EXPECT_DOUBLE_EQ(bodies.radius_of(0), 1.5);
    EXPECT_EQ(bodies.radius_of(1), 0);
    EXPECT_DOUBLE_EQ(bodies.radius_of(2), 0.0025);
  }
  for (const std::string bad : {"-1", "7 km"}) {
    EXPECT_THAT(load_scene({.source = folder.write("bad.csv", "mass,radius,x,y\n1," + bad + ",0,0\n")}).info.notes,
                testing::Contains(testing::HasSubstr("the radius '" + bad + "'")));
  }
}

TEST_F(Radii, AreNotDistancesFromTheCentre) {
  EXPECT_THAT(
      load_scene({.source = folder.write("far.csv", "mass,x,y,z,radius\n1,3,4,0,5\n1,0,0,2,2\n")}).bodies.globes,
      testing::IsEmpty());
}

// 1e-4 suns in 100 parts, at 2 kg a cubic metre.
TEST_F(Radii, FollowFromARingsDensity) {
  const Scene scene = load_scene({.source = "planet-formation", .bodies = 101});
  EXPECT_NEAR(scene.bodies.radius_of(100) * 1.495978707e11 / 6.192e7, 1, 1e-3);
}

}  // namespace
}  // namespace virial::test
