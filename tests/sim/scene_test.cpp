#include "sim/scene/scene.hpp"

#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <numbers>
#include <numeric>

#include "sim/devices.hpp"
#include "sim/scene/components.hpp"
#include "sim/scene/placement.hpp"
#include "sim/scene/scene_file.hpp"
#include "sim/scene/table.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

Diagnostics diagnose(const Bodies& bodies, double softening) {
  return Simulation(bodies, direct(Precision::float32, softening), find_device("cpu")).diagnostics();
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
    if (!built_in.description.has_model() || built_in.description.is_universe()) continue;
    for (const std::size_t drawn : {1, 2, 7, 30'001}) {
      if (drawn < 1000 && built_in.description.has_rock()) continue;  // too few for its layers
      const std::size_t count =
          drawn + std::ranges::count(built_in.description.components, Model::body, &Component::model);
      SCOPED_TRACE(testing::Message() << built_in.name << " " << count);
      const RunSpec spec{.source = built_in.name, .bodies = count};
      const Bodies bodies = load_scene(spec).bodies;
      ASSERT_EQ(bodies.size(), count);
      EXPECT_TRUE(is_finite(global_centre_of_mass(bodies)) && is_finite(global_centre_of_mass_velocity(bodies)));
      EXPECT_EQ(bodies.id.back(), count - 1);
      EXPECT_TRUE(bodies == tbb::task_arena(1).execute([&] { return load_scene(spec).bodies; }));
    }
    EXPECT_FALSE(load_scene({.source = built_in.name, .bodies = 600, .seed = 1}).bodies ==
                 load_scene({.source = built_in.name, .bodies = 600, .seed = 2}).bodies);
  }
}

TEST(Scenes, StartAtSaneSpeedsUnderExtremePhysics) {
  for (const PhysicsChoices& physics :
       {PhysicsChoices{setting::kSoftening(0)}, {setting::kSoftening(1e200)}, {setting::kGravity(0)}}) {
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
  const Galaxy galaxy{
      .disc = {0.85, 1, 0.1, 1.5}, .young_disc = {0.15, 1, 0.04, 2.5}, .bulge = {0.3, 0.2, 2}, .halo = {7, 4, 16}};
  const Physics physics{.gravity = {1, 0.08}};
  const Bodies bodies = make_galaxy(galaxy, {400'000, 1, 1, physics.gravity.softening});
  const Field field = Simulation(bodies, physics, find_device("cpu")).field();
  EXPECT_NEAR(global_mass(bodies), 8.3, 1e-12);
  for (const BodyType type : {BodyType::disc, BodyType::bulge, BodyType::halo}) {
    // The tensor virial theorem, in the plane and across it.
    Vec3 motion;
    Vec3 pull;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      for (int axis = 0; axis < 3 && bodies.type[i] == type; ++axis) {
        motion[axis] += bodies.mass[i] * bodies.velocity[i][axis] * bodies.velocity[i][axis];
        pull[axis] -= bodies.mass[i] * bodies.position[i][axis] * field.acceleration[i][axis];
      }
    }
    EXPECT_NEAR((motion.x + motion.y + motion.z) / (pull.x + pull.y + pull.z), 1, 0.02) << static_cast<int>(type);
    if (type == BodyType::disc) {
      EXPECT_NEAR(motion.z / pull.z, 1, 0.05);
    }
  }
  EXPECT_NEAR(percentile(sorted_radii(bodies, BodyType::disc), 50), 1.678, 0.04);  // of an exponential disc
}

/// The disc's mass inside each of some cylinders, as a share of all of it.
std::vector<double> disc_growth(const Bodies& bodies, const std::vector<double>& radii) {
  std::vector<double> shares(radii.size());
  double total = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.type[i] != BodyType::disc) continue;
    total += bodies.mass[i];
    const auto ring = std::ranges::upper_bound(radii, std::hypot(bodies.position[i].x, bodies.position[i].y));
    if (ring != radii.end()) shares[ring - radii.begin()] += bodies.mass[i];
  }
  std::partial_sum(shares.begin(), shares.end(), shares.begin());
  for (double& share : shares) share /= total;
  return shares;
}

using IsolatedGalaxy = OnEveryDevice;

TEST_P(IsolatedGalaxy, KeepsItsDiscForTwoRotations) {
  const bool on_cpu = device().kind == DeviceKind::cpu;
  const Component standard;  // its disc has Q = 1.5
  const Physics physics{.gravity = {1, on_cpu ? 0.09 : 0.07}, .dt = on_cpu ? 0.4 : 0.1};
  const Bodies start = make_model(standard, {on_cpu ? 100'000U : 200'000U, 1, 1, physics.gravity.softening});
  Simulation simulation(start, physics, device());
  const Diagnostics totals = simulation.diagnostics();
  const double virial_ratio = 2 * totals.kinetic_energy / -totals.potential_energy;
  const double noise = std::sqrt(2e5 / static_cast<double>(start.size()));
  EXPECT_NEAR(virial_ratio, 1, 0.01 * noise);

  std::vector<double> radii;
  for (int ring = 1; ring <= 10; ++ring) radii.push_back(0.5 * ring);
  const std::vector<double> first = disc_growth(start, radii);
  const double half_mass_radius = interpolate(first, radii, 0.5);
  double frequency2 = 0;
  double members = 0;
  const Field field = simulation.field();
  for (std::size_t i = 0; i < start.size(); ++i) {
    const Vec3& place = start.position[i];
    if (start.type[i] != BodyType::disc || std::abs(norm(place) - half_mass_radius) > 0.1) continue;
    frequency2 -= dot(place, field.acceleration[i]) / dot(place, place);
    ++members;
  }
  const double period = 2 * std::numbers::pi / std::sqrt(frequency2 / members);

  double radius_change = 0;
  double ring_change = 0;  // a ring that runs outward shows in the mass of the annuli that it crosses
  while (simulation.time() < 2 * period) {
    for (int step = 0; step < 5; ++step) simulation.step();
    const std::vector<double> now = disc_growth(simulation.bodies(), radii);
    radius_change = std::max(radius_change, std::abs(interpolate(now, radii, 0.5) / half_mass_radius - 1));
    for (std::size_t ring = 1; ring < radii.size(); ++ring) {
      ring_change = std::max(ring_change, std::abs((now[ring] - now[ring - 1]) / (first[ring] - first[ring - 1]) - 1));
    }
  }
  std::cout << "2K/|W| " << virial_ratio << ", half-mass radius " << radius_change << ", annuli " << ring_change
            << '\n';
  EXPECT_LT(radius_change, 0.01 * noise);
  EXPECT_LT(ring_change, 0.12 * noise);
}

// The median of 1,000 mirrored pairs varies by 3 to 4%, and so their change by 5%.
TEST_P(IsolatedGalaxy, RestsInTheFixedFieldsAboutItsCentre) {
  const auto scene_with = [](const std::string& centre) {
    return scene_in(
        "bodies = 6000\nphysics = {softening = 0.03, dt = 0.02}\ngas = {internal_energy = 0.002}\n"
        "component = [{position = [5, 0, 0], disc = {mass = 0.01, radius = 1, height = 0.05, share = 0.33},"
        "gas_disc = {mass = 0.001, radius = 1, share = 0.33}, bulge = {mass = 0.01, radius = 0.3, cutoff = 2}}]\n"
        "field = [{model = 'nfw', mass = 5, size = 4, position = " +
        centre +
        "},"
        "{model = 'miyamoto-nagai', mass = 1, size = 1, height = 0.3, position = " +
        centre + "}]");
  };
  const auto median = [](const Bodies& bodies, BodyType type, const auto& measure) {
    std::vector<double> values;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      if (bodies.type[i] == type) values.push_back(measure(bodies.position[i] - Vec3{5, 0, 0}));
    }
    std::ranges::sort(values);
    return values.at(values.size() / 2);
  };
  const auto radius = [](const Vec3& offset) { return norm(offset); };
  const auto height = [](const Vec3& offset) { return std::abs(offset.z); };

  const Scene scene = scene_with("[5, 0, 0]");
  Simulation simulation(scene.bodies, scene.info.physics, device());
  while (simulation.time() < 3) simulation.step();  // a quarter of a turn
  const Bodies end = simulation.bodies();
  for (const BodyType type : {BodyType::disc, BodyType::gas, BodyType::bulge})
    EXPECT_NEAR(median(end, type, radius) / median(scene.bodies, type, radius), 1, 0.1);
  EXPECT_NEAR(median(end, BodyType::disc, height) / median(scene.bodies, BodyType::disc, height), 1, 0.15);

  EXPECT_EQ(scene_with("[50, 0, 0]").bodies.velocity, scene_with("[0, 80, 0]").bodies.velocity);
}

VIRIAL_ON_CPU_AND_GPUS(IsolatedGalaxy);

TEST(Orbit, ReachesItsPericentre) {
  Placement first;
  Placement second;
  put_on_orbit({.pericentre = 1, .eccentricity = 0.6, .separation = 3}, 1, {3, 1}, 0, first, second);
  Bodies bodies;
  bodies.add(3, first.position, first.velocity);
  bodies.add(1, second.position, second.velocity);
  EXPECT_NEAR(norm(first.position - second.position), 3, 1e-12);
  EXPECT_LT(norm(global_centre_of_mass_velocity(bodies)), 1e-15);

  Simulation simulation(bodies, direct(Precision::float64, 0, 0.002), find_device("cpu"));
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
