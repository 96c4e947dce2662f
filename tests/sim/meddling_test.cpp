// Changes to the bodies of a run that is under way.

#include <gmock/gmock.h>

#include <set>

#include "common/errors.hpp"
#include "sim/analysis/structure.hpp"
#include "sim/core/extent.hpp"
#include "sim/integrate/force_calculator.hpp"
#include "sim/scene/resample.hpp"
#include "sim/scene/run.hpp"
#include "tests/support/program.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

Bodies part_of(const Bodies& bodies, const char* name) { return select(bodies, members_of(part_named(name), bodies)); }

TEST(Resample, KeepsEachPartsMassAndMomentumAtAnyCount) {
  Bodies before = load_scene({.source = "collision", .bodies = 2000}).bodies;
  before.mass[3] *= 1e4;
  before.names[9] = "Nine";
  check_property(25, [&] {
    const auto count = any_between<std::size_t>(20, 9000);
    const Bodies after = resample(before, count, any_between(0, 99));
    RC_ASSERT(after.size() == count);
    RC_ASSERT(std::set(after.id.begin(), after.id.end()).size() == count);
    RC_ASSERT(after.position[body_named(after, "Nine")] == before.position[9]);
    RC_ASSERT(after.mass[body_named(after, "id 3")] == before.mass[3]);
    for (const char* name : {"1 disc", "2 halo", "bulge", "all"}) {
      RC_ASSERT(std::abs(global_mass(part_of(after, name)) / global_mass(part_of(before, name)) - 1) < 1e-12);
      RC_ASSERT(norm(global_centre_of_mass_velocity(part_of(after, name)) -
                     global_centre_of_mass_velocity(part_of(before, name))) < 1e-12);
    }
  });
  EXPECT_THROW(resample(load_scene({.source = "solar-system"}).bodies, 100, 1), Error);
}

TEST(Resample, ADiscKeepsItsSizeAndThickness) {
  const Bodies before = load_scene({.source = "spiral", .bodies = 20'000}).bodies;
  const auto sizes_of = [](const Bodies& all) {
    const Bodies disc = part_of(all, "disc");
    std::vector<Vec3> heights;
    for (const Vec3& position : disc.position) heights.push_back({0, 0, position.z});
    return std::pair(lagrangian_radii(disc, {}, std::array{0.5})[0], Extent(heights).radius(0.5));
  };
  for (const std::size_t count : {6000, 100'000}) {
    const auto [radius, height] = sizes_of(resample(before, count, 1));
    EXPECT_NEAR(radius / sizes_of(before).first, 1, 0.05) << count;
    EXPECT_NEAR(height / sizes_of(before).second, 1, 0.1) << count;
  }
}

TEST(Resample, NoTwoHeirsShareAPlace) {
  const Bodies after = resample(load_scene({.source = "plummer", .bodies = 8}).bodies, 20'000, 1);
  std::set<double> places;
  for (const Vec3& position : after.position) places.insert(position.x);
  EXPECT_EQ(places.size(), after.size());
}

TEST(Elements, AreThoseThatMadeTheState) {
  check_property(300, [] {
    const double e = any_between(0, 1) == 0 ? any_between(1, 95) / 100.0 : any_between(11, 40) / 10.0;
    const auto angle = [](int low, int high) { return static_cast<double>(any_between(low, high)); };
    const Elements given{e < 1 ? 2.5 : -2.5, e, angle(1, 179), angle(-179, 179), angle(-179, 179), angle(-179, 179)};
    const auto [position, velocity] = state_from(given, 3);
    const Elements found = elements_from(position, velocity, 3);
    for (const auto member : {&Elements::semi_major_axis, &Elements::eccentricity, &Elements::inclination,
                              &Elements::node, &Elements::periapsis, &Elements::mean_anomaly})
      RC_ASSERT(std::abs(found.*member - given.*member) < 1e-8);
  });
  EXPECT_LT(norm(state_from(elements_from({0, 4, 0}, {0.5, 0, 0}, 1), 1).first - Vec3{0, 4, 0}),
            1e-12);  // a flat circle, backward
}

class Meddling : public OnEveryDevice {};

TEST_P(Meddling, AWeightlessPartFeelsGravityButExertsNoneAndKeepsItsMass) {
  Bodies bodies = random_cloud(300);
  Bodies lighter = bodies;
  for (std::size_t i = 0; i < 300; i += 3) {
    bodies.type[i] = BodyType::halo;
    lighter.mass[i] = 0;
  }
  const Physics whole = direct(Precision::float32, 0.1);
  Physics physics = whole;
  physics.gravity.weightless = {part_named("halo")};
  Simulation simulation(bodies, whole, device());
  const Checkpoint before = simulation.checkpoint();
  simulation.set_physics(physics);
  EXPECT_LT(acceleration_errors(simulation.field(), exact_field(lighter, whole.gravity)).back(), 1e-5);
  simulation.step();
  EXPECT_EQ(simulation.bodies().mass, bodies.mass);
  simulation.restore(before);
  EXPECT_LT(acceleration_errors(simulation.field(), exact_field(bodies, whole.gravity)).back(), 1e-5);
}

TEST_P(Meddling, AWeightlessPartResumesExactly) {
  const TemporaryFolder folder;
  virial::Run run(
      load_scene(
          {.source = "spiral", .bodies = 300, .physics = {setting::kWeightless(std::vector{part_named("1 halo")})}}),
      device());
  run.step();
  run.save(folder / "half.hdf5");
  virial::Run resumed(load_scene({.source = folder / "half.hdf5"}), device());
  run.step();
  resumed.step();
  EXPECT_TRUE(resumed.simulation().bodies() == run.simulation().bodies());
}

TEST_P(Meddling, ForcesOnArraysThatStayOnTheDeviceKeepTheirClass) {
  if (!device().has_float64) GTEST_SKIP() << "needs float64";
  constexpr std::size_t kCount = 3000;
  ForceCalculator calculator(device(), kCount);
  Context& context = calculator.context();
  const Array<double> mass(context, kCount);
  const Array<Vec3> position(context, kCount);
  const Array<Vec3> acceleration(context, kCount);
  const Array<double> potential(context, kCount);
  std::uint64_t seed = 0;
  for (const Solver solver : {Solver::fmm, Solver::fmm, Solver::direct}) {
    Bodies bodies = random_cloud(kCount, ++seed);
    const bool is_awkward = seed == 2;  // with a crowd, and a sun that must not fall into its own well
    for (std::size_t i = 0; is_awkward && i < kCount / 3; ++i) bodies.position[i] = 1e-3 * bodies.position[i];
    if (is_awkward) bodies.mass.back() *= 1000;
    const Physics physics{{2, is_awkward ? 1e-5 : 0.05, {solver}}};
    int near_passes = 0;
    context.observer = [&](std::string_view name) { near_passes += name == "make_clumps" ? 1 : 0; };
    context.upload(mass.data(), bodies.mass.data(), kCount);
    context.upload(position.data(), bodies.position.data(), kCount);
    calculator.compute(physics.gravity, {mass.data()}, {position.data(), true, 3}, acceleration.data(),
                       potential.data());
    Field found{std::vector<Vec3>(kCount), std::vector<double>(kCount)};
    context.download(found.acceleration.data(), acceleration.data(), kCount);
    context.download(found.potential.data(), potential.data(), kCount);
    const Field exact = exact_field(bodies, physics.gravity);
    EXPECT_LT(percentile(acceleration_errors(found, exact), 50), 7e-4) << seed;
    EXPECT_LT(percentile(acceleration_errors(found, exact), 99), 4e-3) << seed;
    EXPECT_LT(potential_errors(found, exact).back(), 2e-3) << seed;
    context.observer = {};
    const bool is_fused = solver == Solver::fmm && device().kind != DeviceKind::cpu;
    EXPECT_EQ(near_passes, is_fused ? 1 : 0);
    if (is_fused) continue;
    const Field expected = Simulation(bodies, physics, device()).field();
    EXPECT_TRUE(found.acceleration == expected.acceleration && found.potential == expected.potential) << seed;
  }
}

VIRIAL_ON_EVERY_DEVICE(Meddling);

}  // namespace
}  // namespace virial::test
