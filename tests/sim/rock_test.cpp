// Rock and rocky planets, against published values and solutions that are worked out here. All count in SI.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>
#include <numeric>

#include "sim/analysis/debris.hpp"
#include "sim/analysis/structure.hpp"
#include "sim/core/random.hpp"
#include "sim/io/formats.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/modules/rock/tillotson.inl"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"

#include "sim/scene/run.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

constexpr double kEarthInKg = 5.9722e24;
constexpr double kMoonInKg = 7.346e22;

/// Compressed granite, as Melosh (1989) writes it.
double granite_pressure(double density, double energy) {
  const double eta = density / 2680;
  return (0.5 + 1.3 / (energy / (16e6 * eta * eta) + 1)) * density * energy + 18e9 * (eta - 1) * eta;
}

/// Behind a shock that brings cold granite to this speed, by Rankine and Hugoniot.
double shocked_density(double speed) {
  double low = 2680;
  double high = 3e4;
  for (int round = 0; round < 60; ++round) {
    const double density = (low + high) / 2;
    (granite_pressure(density, speed * speed / 2) < 2680 * speed * speed / (1 - 2680 / density) ? low : high) = density;
  }
  return low;
}

TEST(Tillotson, GivesNoPressureThatNoWorkHasPaidFor) {
  for (const Material material : {Material::iron, Material::granite, Material::ice}) {
    const kernels::Tillotson of = kernels::tillotson_of(static_cast<int>(material));
    for (int step = 1; step < 300; ++step) {
      const double density = of.density * std::pow(1.01, step);
      const MaterialState cold = state_of(material, density, 0);
      EXPECT_NEAR(kernels::affordable_stress(&of, density, cold.energy) * density / cold.pressure, 1, 1e-4) << step;
    }
    EXPECT_LT(kernels::affordable_stress(&of, 16 * of.density, 1e5F), 5e6);
  }
}

TEST(Tillotson, HasNoJumpBetweenItsRegimesAndNoTension) {
  Random random(1);
  for (const int material : {kernels::kIron, kernels::kGranite, kernels::kIce}) {
    const kernels::Tillotson of = kernels::tillotson_of(material);
    const auto stress = [&](double eta, double energy) { return stress_of(&of, eta * of.density, energy); };
    for (int trial = 0; trial < 200; ++trial) {
      const double eta = std::exp(random.uniform(-9, 1));
      const double energy = std::exp(random.uniform(10, 19));
      EXPECT_GE(stress(eta, energy), 0);
      EXPECT_NEAR(stress(1 - 1e-9, energy), stress(1, energy), 1e-6 * (energy + of.linear));
      for (const double edge : {of.boiling, of.boiled})
        EXPECT_NEAR(stress(eta, edge - 0.01), stress(eta, edge + 0.01), 1);
    }
    EXPECT_NEAR(stress(1e-4, 1e8), of.a * 1e8, 1);  // thin vapour is an ideal gas
  }
}

class RockyPlanets : public testing::Test {
 protected:
  Scene scene_of(const std::string& keys, std::size_t count) {
    return load_scene({.source = folder.write("planet.toml",
                                              "units = {length = 'm', time = 's', mass = 'kg'}\n"
                                              "[[component]]\nmodel = 'rocky-planet'\n" +
                                                  keys),
                       .bodies = count});
  }
  std::string fault_of(const std::string& keys, std::size_t count) {
    try {
      scene_of(keys, count);
    } catch (const std::exception& fault) {
      return fault.what();
    }
    return {};
  }

  TemporaryFolder folder;
};

// With these materials a cold Earth has a radius of 6,160 km, and 16,010 kg/m³ and 478 GPa at its centre.
TEST_F(RockyPlanets, AColdEarthHasTheKnownRadiusAndCentre) {
  const Sampling sampling{.gravity = kGravityInSi, .units = Units{"m", "s", "kg"}.physical()};
  EXPECT_NEAR(rocky_planet_radius(kEarthInKg, {.kelvins = 0}, sampling), 6.16e6, 2e4);
  const Bodies bodies = scene_of("mass = '1 Mearth'\ntemperature = 0", 100'000).bodies;
  EXPECT_NEAR(bodies.gas[0].density, 16'010, 80);
  EXPECT_NEAR(state_of(Material::iron, bodies.gas[0].density, 0).pressure, 478e9, 5e9);
}

TEST_F(RockyPlanets, HaveTheirCountsAndLayers) {
  Random random(2);
  for (int trial = 0; trial < 8; ++trial) {
    const double core = random.uniform(0.1, 0.6);
    const double ice = random.uniform(0.1, 0.3);
    const double mass = std::pow(10, random.uniform(20.1, 26));
    const auto count = static_cast<std::size_t>(random.uniform(500, 5000));
    const Bodies bodies = scene_of(fmt::format("mass = {:e}\ncore = {}\nice = {}", mass, core, ice), count).bodies;
    ASSERT_EQ(bodies.size(), count);
    std::map<double, double> shares;
    for (std::size_t i = 0; i < count; ++i) shares[Materials(bodies).number_of(i)] += bodies.mass[i] / mass;
    EXPECT_NEAR(shares[100], core, 1e-6);
    EXPECT_NEAR(shares[101], 1 - core - ice, 1e-6);
    EXPECT_NEAR(shares[104], ice, 1e-6);
  }
}

// So light a planet is nearly uniform, and then its flattening is Newton's 5/4 of the ratio of spin to gravity.
TEST_F(RockyPlanets, BulgeAsNewtonFound) {
  const Bodies bodies = scene_of("mass = 1e20\ncore = 0\ntemperature = 0\nday = 36000", 20'000).bodies;
  Vec3 squares;
  for (const Vec3& place : bodies.position) squares += {place.x * place.x, place.y * place.y, place.z * place.z};
  const double spin = 2 * pi / 36000;
  EXPECT_NEAR(
      std::log((squares.x + squares.y) / (2 * squares.z)) / 2 / (spin * spin / (4 * pi / 3 * kGravityInSi * 2680)),
      1.25, 0.02);
  EXPECT_NEAR(cross(bodies.position.back(), bodies.velocity.back()).z /
                  (std::pow(bodies.position.back().x, 2) + std::pow(bodies.position.back().y, 2)),
              spin, 0.01 * spin);
}

TEST_F(RockyPlanets, ThatCannotBeNameTheKey) {
  EXPECT_THAT(fault_of("mass = 1e15", 5000), HasSubstr("mass: "));
  EXPECT_THAT(fault_of("mass = 1e30", 5000), HasSubstr("mass: "));
  EXPECT_THAT(fault_of("core = 0.3", 5000), HasSubstr("mass"));
  EXPECT_THAT(fault_of("mass = 1e24\ncore = 0.01", 500), HasSubstr("bodies: a rocky planet's core"));
  EXPECT_THAT(fault_of("mass = 1e24\ntemperature = 9000", 500), HasSubstr("temperature: "));
  EXPECT_THAT(fault_of("mass = 1e24\nday = 600", 500), HasSubstr("day: "));
  EXPECT_THAT(fault_of("mass = 1e24\ncore = 0.7\nice = 0.7", 500), HasSubstr("ice"));
}

TEST(AnImpact, HasItsAngleAndSpeedAtContact) {
  Random random(3);
  for (int trial = 0; trial < 50; ++trial) {
    const Impact impact{random.uniform(0, 90), random.uniform(0.8, 3)};
    Placement first;
    Placement second;
    put_on_orbit({.separation = random.uniform(2, 20), .impact = impact}, 1, {3, 1}, 2, first, second);
    const Vec3 offset = second.position - first.position;
    const Vec3 velocity = second.velocity - first.velocity;
    const double at_contact = std::sqrt(dot(velocity, velocity) - 8 / norm(offset) + 8.0 / 2);
    EXPECT_NEAR(at_contact / 2, impact.speed, 1e-9);
    EXPECT_NEAR(cross(offset, velocity).z / (2 * at_contact), std::sin(impact.angle * pi / 180), 1e-9);
    EXPECT_LE(dot(offset, velocity), 0);
  }
}

TEST(ADisc, IsWhatIsBoundAndStaysAboveThePlanet) {
  Bodies bodies = make_uniform_sphere(1, 1, {.count = 2000, .seed = 1});
  std::ranges::fill(bodies.velocity, Vec3());
  for (const double speed : {0.2, 0.5, 0.8}) bodies.add(1e-4, {4, 0, 0}, {0, speed, 0});  // falls, circles, escapes
  const std::vector<std::uint8_t> disc = find_disc(bodies, 1);
  EXPECT_EQ(std::ranges::count(disc, 1), 1);
  EXPECT_EQ(disc[2001], 1);
}

class Rock : public OnEveryDevice {
 protected:
  Simulation start(const std::string& source, std::size_t count) {
    const Scene scene = load_scene({.source = source, .bodies = count});
    return {scene.bodies, scene.info.physics, device()};
  }

  TemporaryFolder folder;
};

// Two plates fill a periodic box, and meet in its middle. The bounds are those of Sod's tube on a GPU.
TEST_P(Rock, AShockFollowsTheHugoniot) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  constexpr int kSide = 24;
  constexpr double kSpeed = 3000;
  Bodies bodies;
  for (int i = 0; i < 2 * kSide * kSide * kSide; ++i) {
    const std::array cell{i / 2 % kSide, i / 2 / kSide % kSide, i / 2 / kSide / kSide};
    const double shift = i % 2 == 0 ? 0.25 : 0.75;
    bodies.add(1340, {cell[0] + shift, cell[1] + shift, cell[2] + shift},
               {2 * cell[0] < kSide ? kSpeed : -kSpeed, 0, 0});
  }
  std::ranges::fill(bodies.type, BodyType::gas);
  bodies.gas.assign(bodies.size(), {0});
  for (const auto& [about, value] : {std::pair(material_column(), 101), {rock_density_column(), 2680}}) {
    HostColumn& column = require_column(bodies.columns, about, bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) column.set_number(i, 0, value);
  }
  const double density = shocked_density(kSpeed);
  const double front = 6;
  Simulation simulation(bodies,
                        {{.constant = 0,
                          .method = {.gas = GasModel::tillotson, .boundary = Boundary::periodic},
                          .physical_units = Units{"m", "s", "kg"}.physical(),
                          .box = kSide},
                         front * (density / 2680 - 1) / kSpeed,
                         Integrator::block},
                        device());
  simulation.step();
  const Bodies end = simulation.bodies();
  const auto mean_at = [&](double distance, double width) {
    Vec3 sum;
    double count = 0;
    for (std::size_t i = 0; i < end.size(); ++i) {
      if (std::abs(std::abs(end.position[i].x - kSide / 2.0) - distance) > width) continue;
      sum += {end.gas[i].density, end.gas[i].energy, std::abs(end.velocity[i].x)};
      ++count;
    }
    return sum / count;
  };
  EXPECT_NEAR(mean_at(3, 1).x / density, 1, 0.03);
  EXPECT_NEAR(mean_at(3, 1).y / (kSpeed * kSpeed / 2), 1, 0.03);
  EXPECT_LT(mean_at(front - 0.75, 0.3).z, kSpeed / 2);
  EXPECT_GT(mean_at(front + 0.75, 0.3).z, kSpeed / 2);
}

// Many thin shells stand for the one-dimensional solution. The escape speed is 11.376 km/s.
TEST_P(Rock, APlanetNeedsNoSettling) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  const std::string scene = folder.write("earth.toml",
                                         "units = {length = 'km', time = 's', mass = 'Mearth'}\n"
                                         "component = {model = 'rocky-planet', mass = 1, temperature = 0}");
  const Bodies fine = load_scene({.source = scene, .bodies = 300'000}).bodies;
  const auto radii_of = [](const Bodies& bodies) {
    double squares = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i)
      squares += bodies.mass[i] * dot(bodies.position[i], bodies.position[i]);
    return std::pair(lagrangian_radii(bodies, {}, std::array{0.8})[0], std::sqrt(squares));
  };
  Simulation simulation = start(scene, 8000);
  while (simulation.time() < 3 * 3600) simulation.step();
  const Bodies end = simulation.bodies();
  EXPECT_NEAR(radii_of(end).first / radii_of(fine).first, 1, 0.03);
  EXPECT_NEAR(radii_of(end).second / radii_of(fine).second, 1, 0.03);
  std::vector<double> speeds(end.size());
  std::ranges::transform(end.velocity, speeds.begin(), [](const Vec3& velocity) { return norm(velocity); });
  EXPECT_LT(std::ranges::max(speeds), 0.02 * 11.376);
}

TEST_P(Rock, TheCanonicalImpactLeavesADisc) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  Simulation simulation = start("moon-impact", device().is_gpu ? 100'000 : 3000);
  const Diagnostics first = simulation.diagnostics();
  while (simulation.time() < 86400) simulation.step();
  const Diagnostics last = simulation.diagnostics();
  EXPECT_LT(std::abs(energy_error(first, last)), 0.01);
  EXPECT_LT(norm(last.angular_momentum - first.angular_momentum), 1e-3 * norm(first.angular_momentum));
  const Bodies end = simulation.bodies();
  const std::vector<std::uint8_t> is_in_disc = find_disc(end, simulation.physics().gravity.constant);
  Vec3 disc;
  for (std::size_t i = 0; i < end.size(); ++i)
    disc += is_in_disc[i] * end.mass[i] *
            Vec3{1, Materials(end).is(i, Material::iron) ? 1.0 : 0, 1.0 * end.lineage[i].origin};
  EXPECT_THAT(disc.x * kEarthInKg / kMoonInKg, testing::AllOf(testing::Gt(0.5), testing::Lt(2.2)));
  EXPECT_GT(disc.z / disc.x, 0.5);
  if (!device().is_gpu) return;  // its disc has some 50 bodies, too few for the share of iron
  EXPECT_LT(disc.y / disc.x, 0.1);
}

TEST_P(Rock, ResumesExactlyAndKeepsItsMaterialsInFiles) {
  const auto run = [&](const std::string& source, const char* steps, const char* output) {
    report_of({"run", source, "--steps", steps, "--device", device().id, "-o", folder / output});
    return read_body_file(folder / output).bodies;
  };
  report_of({"run", "moon-impact", "--bodies", "700", "--set", "orbit.separation=9600", "--steps", "0", "--device",
             "cpu", "-o", folder / "start.hdf5"});
  const Bodies whole = run(folder / "start.hdf5", "6", "whole.hdf5");
  run(folder / "start.hdf5", "3", "part.hdf5");
  EXPECT_TRUE(run(folder / "part.hdf5", "3", "rest.hdf5") == whole);
  run(folder / "whole.hdf5", "0", "end.csv");
  const Bodies table = run(folder / "end.csv", "0", "table.hdf5");
  double hottest = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    ASSERT_EQ(Materials(table).number_of(i), Materials(whole).number_of(i));
    ASSERT_NEAR(table.gas[i].density / whole.gas[i].density, 1, 0.02);
    hottest = std::max(hottest, Materials(whole).kelvins_of(i, {}));
  }
  EXPECT_GT(hottest, 1500);
}

// A polytrope of index n has a potential energy of -3 / (5 - n) GM²/R, and its heat is half of that.
TEST_P(Rock, APolytropeIsInBalance) {
  Simulation simulation =
      start(folder.write("star.toml", "component = {model = 'polytrope', mass = 1, size = 1}"), 3000);
  const Diagnostics first = simulation.diagnostics();
  EXPECT_NEAR(first.thermal_energy, 3.0 / 7, 0.01);
  EXPECT_NEAR(first.potential_energy, -6.0 / 7, 0.02);
  while (simulation.time() < (is_slow() ? 0.05 : 1)) simulation.step();
  EXPECT_LT(simulation.diagnostics().kinetic_energy, 0.01 * first.thermal_energy);
}

// Such piles form in a cold disc. If their kernels shrank to fit them, they would fly apart at thousands of km/s.
TEST_P(Rock, APileOfBodiesDoesNotExplode) {
  Scene scene = load_scene({.source = "moon-impact", .bodies = 1000});
  Bodies& bodies = scene.bodies;
  Random random(1);
  for (std::size_t i = 0, piled = 0; piled < 6; ++i) {
    if (!Materials(bodies).is(i, Material::granite)) continue;
    bodies.position[i] = Vec3{random.uniform(0, 1), random.uniform(0, 1), 20'000 + random.uniform(0, 1)};
    ++piled;
  }
  // Beside an ideal gas, whose kernels may be as small as they like.
  require_column(bodies.columns, material_column(), bodies.size()).set_number(bodies.size() - 1, 0, 0);
  Simulation simulation(bodies, scene.info.physics, device());
  const Diagnostics first = simulation.diagnostics();
  for (int step = 0; step < 10; ++step) simulation.step();
  EXPECT_LT(simulation.diagnostics().kinetic_energy, std::abs(first.potential_energy));
}

TEST_P(Rock, BringsItsAccuracyToGasThatItJoins) {
  virial::Run run(load_scene({.source = "tidal-disruption", .bodies = 300}), device());
  ASSERT_EQ(run.simulation().physics().gravity.method.gas, GasModel::adiabatic);
  run.add(load_scene({.source = "moon-impact", .bodies = 600}).bodies);
  EXPECT_EQ(run.simulation().physics().gravity.method.gas, GasModel::tillotson);
  EXPECT_EQ(run.simulation().physics().gravity.method.accuracy, Accuracy::high);
}

// Only a body at the planet's softening would need the shortest steps, and there is none.
TEST_P(Rock, AFarMoonCostsItsPlanetNoSubsteps) {
  Simulation simulation = start("torn-moon", 500);
  Profile profile;
  simulation.step({}, &profile);
  EXPECT_LE(std::ranges::find(profile.counts(), "substeps", [](const auto& entry) { return entry.first; })->second, 16);
}

VIRIAL_ON_EVERY_DEVICE(Rock);

}  // namespace
}  // namespace virial::test
