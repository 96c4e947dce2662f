#include "sim/scene/scene.hpp"

#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "sim/devices.hpp"
#include "sim/scene/models.hpp"
#include "sim/scene/placement.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

Diagnostics diagnose(const Bodies& bodies, double softening) {
  return Simulation(bodies, direct(Precision::float32, softening), choose_device(list_devices(), "cpu")).diagnostics();
}

std::vector<double> sorted_radii(const Bodies& bodies, BodyType type) {
  std::vector<double> radii;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.type[i] == type) radii.push_back(norm(bodies.position[i]));
  }
  std::ranges::sort(radii);
  return radii;
}

TEST(Scenes, MakeExactlyNFiniteBodiesWhateverTheThreads) {
  for (const BuiltInScene& built_in : built_in_scenes()) {
    for (const std::size_t count : {1, 2, 3, 7, 257, 30'001}) {
      SCOPED_TRACE(testing::Message() << built_in.name << " " << count);
      const RunSpec spec{.source = built_in.name, .bodies = count};
      const Bodies bodies = load_scene(spec).bodies;
      ASSERT_EQ(bodies.size(), count);
      EXPECT_TRUE(is_finite(centre_of_mass(bodies)) && is_finite(centre_of_mass_velocity(bodies)));
      EXPECT_EQ(bodies.id.back(), count - 1);
      EXPECT_TRUE(bodies == tbb::task_arena(1).execute([&] { return load_scene(spec).bodies; }));
    }
    EXPECT_FALSE(load_scene({.source = built_in.name, .bodies = 50, .seed = 1}).bodies ==
                 load_scene({.source = built_in.name, .bodies = 50, .seed = 2}).bodies);
  }
}

TEST(Scenes, StartAtSaneSpeedsUnderExtremePhysics) {
  for (const PhysicsChoices& physics : {PhysicsChoices{.softening = 0}, {.softening = 1e200}, {.gravity = 0}}) {
    const Bodies bodies = load_scene({.source = "collision", .bodies = 2000, .physics = physics}).bodies;
    EXPECT_TRUE(std::ranges::all_of(bodies.velocity, [](const Vec3& v) { return norm(v) < 2; }));  // kpc/Myr
  }
}

TEST(Plummer, IsInHenonUnits) {
  const std::vector<double> radii =
      sorted_radii(load_scene({.source = "plummer", .bodies = 400'000}).bodies, BodyType::star);
  EXPECT_NEAR(percentile(radii, 10), 0.30868, 0.003);
  EXPECT_NEAR(percentile(radii, 50), 0.76857, 0.005);
  EXPECT_NEAR(percentile(radii, 90), 2.18367, 0.03);

  const Diagnostics totals = diagnose(load_scene({.source = "plummer", .bodies = 30'000}).bodies, 0);
  EXPECT_NEAR(totals.energy(), -0.25, 0.006);
  EXPECT_NEAR(totals.kinetic_energy, 0.25, 0.004);
  EXPECT_LT(norm(totals.momentum), 1e-15);
}

TEST(Galaxy, EachComponentStartsInVirialEquilibrium) {
  const Galaxy galaxy{.disc = {1, 1, 0.1, 1.5}, .bulge = {0.3, 0.2, 2}, .halo = {7, 4, 16}};
  const Physics physics = direct(Precision::float32, 0.08);
  const Bodies bodies = make_galaxy(galaxy, {40'000, 1, 1, physics.gravity.softening});
  const Field field = Simulation(bodies, physics, choose_device(list_devices(), "cpu")).field();
  EXPECT_NEAR(total_mass(bodies), 8.3, 1e-12);
  for (const BodyType type : {BodyType::disc, BodyType::bulge, BodyType::halo}) {
    // The tensor virial theorem, in the plane and across it.
    Vec3 motion;
    Vec3 pull;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      for (int axis = 0; axis < 3 && bodies.type[i] == type; ++axis) {
        motion[axis] += bodies.velocity[i][axis] * bodies.velocity[i][axis];
        pull[axis] -= bodies.position[i][axis] * field.acceleration[i][axis];
      }
    }
    EXPECT_NEAR((motion.x + motion.y + motion.z) / (pull.x + pull.y + pull.z), 1, 0.04) << static_cast<int>(type);
    if (type == BodyType::disc) {
      EXPECT_NEAR(motion.z / pull.z, 1, 0.08);
    }
  }
  EXPECT_NEAR(percentile(sorted_radii(bodies, BodyType::disc), 50), 1.678, 0.04);  // of an exponential disc
}

TEST(Orbit, ReachesItsPericentre) {
  Placement first;
  Placement second;
  put_on_orbit({.pericentre = 1, .eccentricity = 0.6, .separation = 3}, 1, {3, 1}, first, second);
  Bodies bodies;
  bodies.add(3, first.position, first.velocity);
  bodies.add(1, second.position, second.velocity);
  EXPECT_NEAR(norm(first.position - second.position), 3, 1e-12);
  EXPECT_LT(norm(centre_of_mass_velocity(bodies)), 1e-15);

  Simulation simulation(bodies, direct(Precision::float64, 0, 0.002), choose_device(list_devices(), "cpu"));
  EXPECT_NEAR(simulation.diagnostics().energy(), -3 / (2 * 2.5), 1e-12);
  double closest = 3;
  while (simulation.time() < 4) {
    simulation.step();
    bodies = simulation.bodies();
    closest = std::min(closest, norm(bodies.position[0] - bodies.position[1]));
  }
  EXPECT_NEAR(closest, 1, 1e-4);
}

}  // namespace
}  // namespace virial::test
