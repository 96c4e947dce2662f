// Systems with several scales, run with no flags.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "sim/core/elements.hpp"
#include "sim/core/extent.hpp"
#include "sim/devices.hpp"
#include "sim/integrate/host_diagnostics.hpp"
#include "sim/scene/run.hpp"
#include "tests/support/files.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

constexpr double kTrustedEnergy = 0.01;  // beyond which a run warns

/// The bodies alone, as another program would have written them.
Scene as_table(const Bodies& bodies, const char* header = "mass,x,y,z,vx,vy,vz") {
  std::string text = fmt::format("{}\n", header);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 at = bodies.position[i];
    const Vec3 going = bodies.velocity[i];
    text += fmt::format("{},{},{},{},{},{},{}\n", bodies.mass[i], at.x, at.y, at.z, going.x, going.y, going.z);
  }
  const TemporaryFolder folder;
  return load_scene({.source = folder.write("bodies.csv", text)});
}

/// Returns its index.
std::size_t add_orbiter(Bodies& bodies, std::size_t primary, double mass, const Elements& elements) {
  const std::size_t body = bodies.size();
  const auto [position, velocity] = state_from(elements, bodies.mass[primary] + mass);
  Bodies one;
  one.resize(1);
  one.mass = {mass};
  one.position = {bodies.position[primary] + position};
  one.velocity = {bodies.velocity[primary] + velocity};
  append(bodies, one, 1);
  return body;
}

double median_radius(const Bodies& bodies, std::size_t first, std::size_t count) {
  return Extent(std::span(bodies.position).subspan(first, count)).radius(0.5);
}

class ManyScales : public OnEveryDevice {
 protected:
  Bodies bodies_at(const Scene& scene, double time) {
    virial::Run run(scene, device());
    while (run.simulation().time() < time) run.step({}, time);
    return run.simulation().bodies();
  }

  /// From the end of the first step, and so after any event at the start.
  void expect_energy_kept(const Scene& scene, double time) {
    virial::Run run(scene, device());
    run.step();
    const auto energy = [&] {
      const Bodies bodies = run.simulation().bodies();
      double sum = sum_on_host(bodies, run.simulation().physics().gravity).energy();
      for (std::size_t i = 0; i < bodies.gas.size(); ++i) sum += bodies.mass[i] * bodies.gas[i].energy;
      return sum;
    };
    const double first = energy();
    while (run.simulation().time() < time) run.step();
    EXPECT_NEAR(energy() / first, 1, kTrustedEnergy);
  }

  /// After some whole turns, the two must be where they began, but for the others' tide.
  void expect_orbit_closes(const Scene& scene, std::size_t first, std::size_t second, double axis) {
    const Bodies& start = scene.bodies;
    const double period =
        2 * std::numbers::pi * std::sqrt(std::pow(axis, 3) / (start.mass[first] + start.mass[second]));
    const Bodies end = bodies_at(scene, 3 * period);
    EXPECT_LT(norm((end.position[first] - end.position[second]) - (start.position[first] - start.position[second])),
              0.01 * axis);
  }
};

TEST_P(ManyScales, ABlackHoleKeepsTheEnergyOfItsHost) {
  const std::string host = "bodies = 1500\n[[component]]\nmodel = 'plummer'\n";
  const std::string hole = "model = 'body'\ntype = 'black_hole'\nmass = 0.2\n";
  const Scene scene = scene_in(host + "[[component]]\n" + hole);
  expect_energy_kept(scene, 3);
  expect_energy_kept(as_table(scene.bodies), 3);
  expect_energy_kept(scene_in(host + "[[event]]\n[event.add]\n" + hole), 3);
  expect_energy_kept(scene_in(host + "[[event]]\nedit = {body = 'id 0', mass = 0.2, position = [0, 0, 0]}"), 3);
}

TEST_P(ManyScales, AFixedPointMassKeepsItToo) {
  const std::string host = "bodies = 1500\ncomponent = [{model = 'plummer'}]\n";
  const std::string field = "field = [{model = 'point-mass', mass = 0.2}]";
  expect_energy_kept(scene_in(host + field), 3);
  expect_energy_kept(scene_in(host + "[[event]]\n" + field), 3);
}

TEST_P(ManyScales, GasSettlesOntoACompactMassWithoutHeating) {
  const std::string cloud = "bodies = 600\n[[component]]\nmodel = 'cloud'\nmass = 0.01\ninternal_energy = 0.05\n";
  expect_energy_kept(scene_in(cloud + "[[component]]\nmodel = 'body'"), 3);
  for (const char* field : {"'point-mass'", "'hernquist'\nsize = 0.01", "'miyamoto-nagai'\nsize = 0.02"}) {
    SCOPED_TRACE(field);
    expect_energy_kept(scene_in(cloud + "[[field]]\nmass = 1\nposition = [0.1, 0, 0]\nmodel = " + field), 1.5);
  }
}

TEST_P(ManyScales, AColdSphereBounces) {
  expect_energy_kept(scene_in("bodies = 4000\ncomponent = [{model = 'sphere', virial_ratio = 0}]"), 1.5);
  expect_energy_kept(scene_in("bodies = 2000\ncomponent = [{model = 'plummer'}]\nevent = [{gravity = 20}]"), 1);
}

// The median radius of 1,000 bodies varies by 3%, and they are seen for three of their crossing times.
TEST_P(ManyScales, SmallClumpsKeepTheirSize) {
  const auto expect_size_kept = [&](const Scene& scene, const Bodies& start, double time) {
    EXPECT_NEAR(median_radius(bodies_at(scene, time), 1000, 1000) / median_radius(start, 1000, 1000), 1, 0.1);
  };
  const Bodies pair =
      scene_in("bodies = 2000\ncomponent = [{model = 'plummer'}, {model = 'plummer', position = [300, 0, 0]}]").bodies;
  expect_size_kept(as_table(pair), pair, 10);
  expect_energy_kept(as_table(pair), 100);

  const std::string satellite = "model = 'plummer', mass = 0.01, size = 0.01, position = [2, 0, 0]";
  const Bodies both =
      scene_in("bodies = 2000\ncomponent = [{model = 'plummer'}, {share = 0.5, " + satellite + "}]").bodies;
  expect_size_kept(as_table(both), both, 0.1);
  expect_size_kept(
      scene_in("bodies = 1000\ncomponent = [{model = 'plummer'}]\nevent = [{add = {share = 1, " + satellite + "}}]"),
      both, 0.1);
}

TEST_P(ManyScales, TwoSingleBodiesInASmoothSystemKeepTheirOrbit) {
  const Scene scene = scene_in(
      "bodies = 1002\ncomponent = [{model = 'plummer'}, {model = 'body', name = 'a', mass = 0.01, position = [1, 0, "
      "0]},"
      "{model = 'body', mass = 0.01, around = 'a', elements = {semi_major_axis = 0.002, eccentricity = 0.5}}]");
  expect_orbit_closes(scene, 1000, 1001, 0.002);
}

TEST_P(ManyScales, AMoonKeepsItsOrbitBesideWhateverJoinsItsSystem) {
  const std::string system =
      "bodies = 302\ncomponent = [{model = 'body', name = 'a'},"
      "{model = 'body', mass = 0.01, elements = {semi_major_axis = 0.1, eccentricity = 0.2}}";
  for (const std::string part :
       {"model = 'plummer', mass = 0.1, size = 20, position = [200, 0, 0]",
        "model = 'cloud', mass = 0.1, size = 20, position = [200, 0, 0], internal_energy = 1e-3",
        "model = 'belt', mass = 1e-9, inner = 20, outer = 30"}) {
    SCOPED_TRACE(part);
    expect_orbit_closes(scene_in(fmt::format("{}, {{{}}}]", system, part)), 0, 1, 0.1);
    expect_orbit_closes(scene_in(fmt::format("{}]\nevent = [{{add = {{share = 150, {}}}}}]", system, part)), 0, 1, 0.1);
  }
}

TEST_P(ManyScales, AStarBesideGasStepsAboutAsOftenAsItsPlanet) {
  constexpr double kSpan = 0.02;
  const auto forces = [&](const char* cloud, bool has_planet) {
    const char* planet = has_planet ? "{model = 'body', mass = 0.01, elements = {semi_major_axis = 0.1}}," : "";
    virial::Run run(scene_in(fmt::format("bodies = 302\ncomponent = [{{model = 'body'}}, {}"
                                         "{{model = 'cloud', mass = 0.01, internal_energy = 0.05, {}}}]",
                                         planet, cloud)),
                    device());
    while (run.simulation().time() < kSpan) run.step({}, kSpan);
    EXPECT_THAT(run.simulation().warnings(), testing::IsEmpty()) << cloud;
    return static_cast<double>(run.simulation().force_evaluations());
  };
  constexpr double kOfThePair = 2 * kSpan / 2.5e-5;  // the planet needs steps of 1e-4, at worst cut to a quarter
  for (const char* cloud : {"size = 20, position = [200, 0, 0]", "size = 2"})
    EXPECT_LT(forces(cloud, true), kOfThePair + 20 * 302) << cloud;
  // With a planet the star is less softened, which costs the gas that touches it one rung at most.
  EXPECT_LT(forces("size = 0.3", true), kOfThePair + 2 * forces("size = 0.3", false));
}

TEST_P(ManyScales, BinariesShowThatAClusterIsOfRealStars) {
  for (const double mass : {1.0, 1e-3}) {
    Bodies bodies = scene_in("bodies = 60\ncomponent = [{model = 'plummer', mass = 60, size = 1000}]").bodies;
    for (std::size_t star = 0; star < 3; ++star) add_orbiter(bodies, star, mass, {.eccentricity = 0.3});
    expect_orbit_closes(as_table(bodies), 0, 60, 1);
  }
}

TEST_P(ManyScales, MoonsAreRealThoughTheirSunIsFarAway) {
  Bodies bodies = scene_in("component = [{model = 'body'}]").bodies;
  add_orbiter(bodies, 0, 3e-4, {.semi_major_axis = 10});
  for (int moon = 0; moon < 60; ++moon)
    add_orbiter(bodies, 1, 1e-13, {.semi_major_axis = 0.002 * (1 + 0.2 * moon), .mean_anomaly = 50.0 * moon});
  expect_orbit_closes(as_table(bodies), 1, 2, 0.002);
}

TEST_P(ManyScales, ASwarmThatCannotHoldTogetherIsReal) {
  Bodies bodies = scene_in("component = [{model = 'body'}]").bodies;
  for (int k = 0; k < 60; ++k) {
    add_orbiter(bodies, 0, 1e-14,
                {.semi_major_axis = 1 + 0.001 * k, .eccentricity = 0.99, .mean_anomaly = 180 + 0.1 * k});
  }
  expect_orbit_closes(as_table(bodies), 0, 1, 1);
}

TEST_P(ManyScales, APlanetInsideAHeavyDiscKeepsItsOrbit) {
  Bodies bodies =
      scene_in("bodies = 301\ncomponent = [{model = 'body'}, {model = 'belt', mass = 0.6, inner = 10, outer = 40}]")
          .bodies;
  const std::size_t planet = add_orbiter(bodies, 0, 1e-3, {.semi_major_axis = 0.1, .eccentricity = 0.2});
  Scene scene = as_table(bodies);
  expect_orbit_closes(scene, 0, planet, 0.1);
  scene.info.physics.dt = 100;  // which only sets how often it stops
  expect_orbit_closes(scene, 0, planet, 0.1);
}

TEST_P(ManyScales, StarsPlungePastABlackHoleThatOutweighsThem) {
  const Scene cluster = scene_in("bodies = 201\ncomponent = [{model = 'plummer', mass = 0.6}, {model = 'body'}]");
  const Bodies end = bodies_at(as_table(cluster.bodies), 1);
  // Twenty steps may each miss by 2e-6.
  EXPECT_NEAR(sum_on_host(end, Gravity()).energy() / sum_on_host(cluster.bodies, Gravity()).energy(), 1, 4e-5);
}

TEST_P(ManyScales, WhatWasChosenHoldsAfterAResume) {
  const TemporaryFolder folder;
  std::vector<Integrator> integrators;
  for (const char* physics : {"{}", "{integrator = 'leapfrog'}", "{softening = 0.03, dt = 0.001}",
                              "{softening = 0.03, dt = 0.001, softening_bodies = 5000}"}) {
    virial::Run run(scene_in(fmt::format(
                        "bodies = 200\nphysics = {}\ncomponent = [{{model = 'plummer'}}]\nevent = ["
                        "{{step = 2, gravity = 2}}, {{step = 3, add = {{model = 'body', mass = 2}}}},"
                        "{{step = 4, add = {{model = 'plummer', mass = 0.001, size = 0.01, position = [3, 0, 0]}}}}]",
                        physics)),
                    device());
    run.step();
    run.save(folder / "early.hdf5");
    virial::Run resumed(load_scene({.source = folder / "early.hdf5"}), device());
    for (int step = 0; step < 5; ++step) {
      run.step();
      resumed.step();
    }
    integrators.push_back(run.simulation().physics().integrator);
    EXPECT_EQ(resumed.simulation().bodies().position, run.simulation().bodies().position) << physics;
  }
  EXPECT_THAT(integrators,
              testing::ElementsAre(Integrator::block, Integrator::leapfrog, Integrator::leapfrog, Integrator::block));
}

VIRIAL_ON_CPU_AND_GPUS(ManyScales);

TEST(DefaultMethods, AnIntegratorThatIsChosenOnTheWayHolds) {
  virial::Run run(scene_in("bodies = 200\ncomponent = [{model = 'plummer'}]"), find_device("cpu"));
  run.apply({.physics = {setting::kIntegrator(Integrator::leapfrog)}});
  run.apply({.add = Component{.model = Model::body, .mass = 2}});
  EXPECT_EQ(run.simulation().physics().integrator, Integrator::leapfrog);
}

TEST(DefaultMethods, StarsWithManyPlanetsAreRealByTheirMasses) {
  Bodies bodies = scene_in("bodies = 40\ncomponent = [{model = 'plummer', mass = 40}]").bodies;
  append(bodies, scene_in("bodies = 100\ncomponent = [{model = 'plummer', mass = 0.1}]").bodies, 1);
  EXPECT_EQ(as_table(bodies, "mass [Msun],x [pc],y,z,vx [km/s],vy,vz").info.physics.integrator, Integrator::hybrid);
}

TEST(DefaultMethods, AClusterThatIsAddedToABuiltInSceneGetsItsOwnSoftening) {
  const Scene scene = load_scene(
      {.source = "collision",
       .bodies = 2000,
       .overrides = {{"component.3.model", "plummer"}, {"component.3.size", "0.01"}, {"component.3.share", "0.1"}}});
  EXPECT_LT(scene.bodies.softening.back(), 0.001);
  EXPECT_TRUE(scene.info.physics.gravity.method.own_softening);
}

TEST(DefaultMethods, ADiscRoundABinaryIsNotSummedPairByPair) {
  const Scene scene = scene_in(
      "bodies = 302\ncomponent = [{model = 'body'}, {model = 'body', mass = 0.5, elements = {semi_major_axis = 0.1}},"
      "{model = 'belt', mass = 1e-6, inner = 1, outer = 3}]");
  EXPECT_EQ(scene.info.physics.integrator, Integrator::hybrid);
}

TEST(DefaultMethods, ASmoothSystemInEquilibriumKeepsOneStepAndOneSoftening) {
  check_property(40, [] {
    constexpr std::array kModels{"plummer", "hernquist", "nfw", "king", "sphere", "galaxy"};
    const std::string text = fmt::format("bodies = {}\nseed = {}\ncomponent = [{{model = '{}'}}]",
                                         any_between(300, 3000), any_between(1, 1000), kModels.at(any_between(0, 5)));
    const Physics physics = as_table(scene_in(text).bodies).info.physics;
    EXPECT_EQ(physics.integrator, Integrator::leapfrog) << text;
    EXPECT_FALSE(physics.gravity.method.own_softening) << text;
  });
}

}  // namespace
}  // namespace virial::test
