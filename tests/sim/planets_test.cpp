#include <gmock/gmock.h>

#include <numbers>
#include <numeric>

#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/fit_physics.hpp"
#include "sim/scene/orbits.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

Physics stepping(Integrator integrator, double dt, double softening = 0) {
  Physics physics = direct(Precision::float64, softening, dt);
  physics.integrator = integrator;
  return physics;
}

Bodies after(const Bodies& bodies, const Physics& physics, const Device& device, int steps) {
  Simulation simulation(bodies, physics, device);
  for (int step = 0; step < steps; ++step) simulation.step();
  EXPECT_THAT(simulation.warnings(), testing::IsEmpty());
  return simulation.bodies();
}

void add_in_orbit(Bodies& bodies, double mass, const Elements& elements) {
  const auto [position, velocity] = state_from(elements, 1 + mass);
  bodies.add(mass, position, velocity);
}

Bodies sun_and_jupiter() {
  Bodies bodies;
  bodies.add(1, {}, {});
  add_in_orbit(bodies, 1e-3, {1, 0.05});
  return bodies;
}

Elements any_elements(Random& random) {
  const double e = random.uniform() < 0.3 ? random.uniform(1.01, 4) : random.uniform(0, 0.99);
  return {random.uniform(0.5, 3) * (e < 1 ? 1 : -1),
          e,
          random.uniform(0, 180),
          random.uniform(0, 360),
          random.uniform(0, 360),
          random.uniform(-400, 400)};
}

TEST(OrbitalElements, GiveTheirEnergySpinAndPeriapsis) {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const Elements orbit = any_elements(random);
    const auto [x, v] = state_from(orbit, 2);
    const double tip = orbit.inclination * std::numbers::pi / 180;
    const double turn = orbit.node * std::numbers::pi / 180;
    const Vec3 spin = cross(x, v);
    const Vec3 apse = cross(v, spin) / 2 - x / norm(x);
    EXPECT_NEAR(dot(v, v) / 2 - 2 / norm(x), -1 / orbit.semi_major_axis, 1e-10);
    EXPECT_LT(
        norm(spin / norm(spin) - Vec3{std::sin(tip) * std::sin(turn), -std::sin(tip) * std::cos(turn), std::cos(tip)}),
        1e-10);
    EXPECT_NEAR(dot(apse, {std::cos(turn), std::sin(turn), 0}),
                orbit.eccentricity * std::cos(orbit.periapsis * std::numbers::pi / 180), 1e-10);
  }
}

using Planets = OnEveryDevice;

TEST_P(Planets, TracersFollowEveryConicExactly) {
  Random random(2);
  Bodies bodies;
  bodies.add(1, {}, {});
  std::vector<Vec3> expected(1);
  for (int trial = 0; trial < 300; ++trial) {
    Elements orbit = any_elements(random);
    add_in_orbit(bodies, 0, orbit);
    orbit.mean_anomaly += 5 * std::pow(std::abs(orbit.semi_major_axis), -1.5) * 180 / std::numbers::pi;
    expected.push_back(state_from(orbit, 1).first);
  }
  const Bodies end = after(bodies, stepping(Integrator::wisdom_holman, 0.1), device(), 50);
  EXPECT_LT(largest_difference(end.position, expected), 1e-9);
  EXPECT_LT(largest_difference(after(end, stepping(Integrator::wisdom_holman, -0.25), device(), 20).position,
                               bodies.position),
            1e-8);
}

TEST_P(Planets, TheMapIsOfSecondOrderWithOrWithoutSoftening) {
  Bodies bodies = sun_and_jupiter();
  add_in_orbit(bodies, 3e-4, {1.9, 0.06, 2, 40, 10, 100});
  add_in_orbit(bodies, 0, {0.45, 0.1, 5, 0, 70, 200});
  for (const double softening : {0.0, 0.02}) {
    const Bodies exact = after(bodies, stepping(Integrator::adaptive, 10, softening), find_device("cpu"), 1);
    const auto miss = [&](int steps) {
      const Physics physics = stepping(Integrator::wisdom_holman, 10.0 / steps, softening);
      return largest_difference(after(bodies, physics, device(), steps).position, exact.position);
    };
    const double fine = miss(400);
    EXPECT_LT(fine, 1e-4);
    EXPECT_NEAR(miss(200) / fine, 4, 0.2);
  }
}

TEST_P(Planets, StayAccurateThroughCloseApproaches) {
  for (const double mass : {0.0, 1e-5}) {
    for (const double aim : {3e-4, 1e-3, 3e-3}) {
      Bodies bodies = sun_and_jupiter();
      bodies.add(mass, bodies.position[1] + Vec3{aim, aim, 1e-2}, bodies.velocity[1] + Vec3{0, 0.1, -0.6});
      const Bodies start = after(bodies, stepping(Integrator::adaptive, -1), find_device("cpu"), 1);
      const Bodies exact = after(bodies, stepping(Integrator::adaptive, 1), find_device("cpu"), 1);
      const auto miss = [&](Integrator integrator) {
        return largest_difference(after(start, stepping(integrator, 0.05), device(), 40).position, exact.position);
      };
      EXPECT_LT(miss(Integrator::wisdom_holman), 2e-3) << mass << " " << aim;
      EXPECT_GT(miss(Integrator::yoshida4), 1e-2);
    }
  }
}

// More tracers, and more substeps, than one launch takes.
TEST_P(Planets, TracersGoOnOverManyLaunches) {
  Bodies bodies;
  bodies.add(1, {}, {});
  for (int i = 0; i < (device().is_gpu ? 100'000 : 1100); ++i) add_in_orbit(bodies, 0, {i % 50 == 0 ? 1.0 : 100.0});
  Physics physics = stepping(Integrator::wisdom_holman, 100);
  physics.gravity.method.accuracy = Accuracy::high;
  const Bodies end = after(bodies, physics, device(), 2);
  for (std::size_t i = 1; i < end.size(); ++i) {
    const double radius = norm(bodies.position[i]);
    const double angle = 200 / std::pow(radius, 1.5);
    ASSERT_LT(norm(end.position[i] / radius - Vec3{std::cos(angle), std::sin(angle), 0}), 1e-4) << i;
  }
}

TEST_P(Planets, WarnOfAPassThatTheyCannotFollow) {
  Bodies bodies = sun_and_jupiter();
  bodies.add(0, bodies.position[1] + Vec3{1e-6, 0, 0}, bodies.velocity[1]);
  Simulation simulation(bodies, stepping(Integrator::wisdom_holman, 0.05), device());
  simulation.step();
  EXPECT_THAT(simulation.warnings(), testing::ElementsAre(testing::HasSubstr("smaller step")));
}

TEST_P(Planets, TracersLeaveTheMassiveBodiesAloneAndFeelThemAll) {
  Bodies bodies = random_cloud(3000);
  Bodies massive;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (i % 20 == 7) massive.add(bodies.mass[i], bodies.position[i], bodies.velocity[i]);
    if (i % 20 != 7) bodies.mass[i] = 0;
  }
  for (const auto& [precision, tolerance] : {std::pair(Precision::float32, 1e-4), {Precision::float64, 1e-12}}) {
    const Physics physics = direct(precision, 0.01);
    const Field found = Simulation(bodies, physics, device()).field();
    const Field exact = exact_field(bodies, physics.gravity);
    EXPECT_LT(acceleration_errors(found, exact).back(), tolerance);
    EXPECT_LT(potential_errors(found, exact).back(), tolerance);
  }
  const Physics physics = stepping(Integrator::adaptive, 1e-3, 0.05);
  EXPECT_EQ(after(bodies, physics, device(), 1).position[27], after(massive, physics, device(), 1).position[1]);
}

TEST_P(Planets, ResumeExactly) {
  const TemporaryFolder folder;
  const auto run = [&](const std::string& source, const char* steps, const char* output) {
    report_of({"run", source, "--bodies", "500", "--steps", steps, "--device", device().id, "-o", folder / output});
    return load_scene({.source = folder / output}).bodies;
  };
  run("trojans", "7", "part.hdf5");
  EXPECT_TRUE(run(folder / "part.hdf5", "5", "rest.hdf5") == run("trojans", "12", "whole.hdf5"));
}

VIRIAL_ON_EVERY_DEVICE(Planets);

TEST(PlanetaryFiles, GetAMethodThatFollowsThemForThirtyYears) {
  const Scene planets = load_scene({.source = "solar-system"});
  const double gravity = planets.info.physics.gravity.constant;
  Bodies bodies = planets.bodies;
  append(bodies, make_belt({2.1, 3.3, 0.2, 25}, false, 0, 1, {1000, 1, gravity}), 1);
  Physics physics = fit_physics(bodies, gravity, {});
  EXPECT_EQ(physics.integrator, Integrator::wisdom_holman);
  EXPECT_EQ(physics.gravity.softening, 0);
  std::vector<std::size_t> some(50);
  std::iota(some.begin(), some.end(), 0);
  bodies = select(bodies, some);
  const int steps = static_cast<int>(30 * 365.25 / physics.dt);
  const Bodies found = after(bodies, physics, find_device("cpu"), steps);
  physics.integrator = Integrator::adaptive;
  physics.dt *= steps / 100.0;
  EXPECT_LT(largest_difference(found.position, after(bodies, physics, find_device("cpu"), 100).position), 1e-5);
}

TEST(PlanetaryScenes, TheTrojansStayNearTheirLagrangePoints) {
  const Scene scene = load_scene({.source = "trojans", .bodies = 202});
  const Bodies end = after(scene.bodies, scene.info.physics, find_device("cpu"), 8000);
  std::size_t staying = 0;
  for (std::size_t i = 2; i < end.size(); ++i) {
    const Vec3 planet = end.position[1] - end.position[0];
    const Vec3 own = end.position[i] - end.position[0];
    const double lead = std::atan2(cross(planet, own).z, dot(planet, own)) * (i < 102 ? 180 : -180) / std::numbers::pi;
    staying += lead > 20 && lead < 120 ? 1 : 0;
  }
  EXPECT_GT(staying, 195);
}

TEST(PlanetaryScenes, KeepThePlanetsSizesInSnapshots) {
  const TemporaryFolder folder;
  report_of({"run", "shepherd-moon", "--bodies", "100", "--steps", "1", "-o", folder / "end.hdf5"});
  EXPECT_THAT(read_body_file(folder / "end.hdf5").bodies.globes,
              testing::ElementsAre(testing::Pair(0, Globe{58232, BodyKind::planet}),
                                   testing::Pair(1, Globe{1300, BodyKind::planet})));
}

TEST(PlanetaryScenes, ThatCannotWorkAreRefusedByName) {
  const TemporaryFolder folder;
  const std::string sun = "[[component]]\nmodel = 'body'\nname = 'Sun'\n[[component]]\n";
  for (const auto& [text, message] :
       {std::pair(sun + "model = 'belt'\ninner = 2\nouter = 1", "outer radius"),
        {sun + "model = 'ring'\ninner = 1\nouter = 2\naround = 'Moon'", "no earlier body is named Moon"},
        {sun + "model = 'body'\nelements = {semi_major_axis = 1, eccentricity = 1.5}", "negative semi_major_axis"},
        {"[[component]]\nmodel = 'ring'\ninner = 1\nouter = 2", "earlier body with mass"},
        {sun + "model = 'plummer'\n[physics]\nintegrator = 'wisdom-holman'", "at most 4096 bodies with mass"}})
    expect_failure({"run", folder.write("bad.toml", text), "--bodies", "5000", "--steps", "1"}, 1, message);
}

}  // namespace
}  // namespace virial::test
