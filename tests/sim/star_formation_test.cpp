// Gas discs, and the stars that they make.

#include <gmock/gmock.h>

#include <numbers>

#include "sim/core/extent.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using std::numbers::pi;

class FormingStars : public OnEveryDevice {
 protected:
  Simulation start(const std::string& source, std::size_t count, const PhysicsChoices& physics) {
    const Scene scene = load_scene({.source = source, .bodies = count, .physics = physics});
    return {scene.bodies, scene.info.physics, device()};
  }

  std::string cloud(const std::string& gas) {
    return folder.write("cloud.toml", R"(
units = {length = "pc", time = "Myr", mass = "Msun"}
physics = {dt = 0.25, softening = 1}
component = [{model = "cloud", mass = 1e7, size = 100}]
[gas]
model = "star-forming"
)" + gas);
  }

  TemporaryFolder folder;
};

// The cloud has 2.39 solar masses in a cubic parsec, or 69 hydrogen atoms in a cubic centimetre, and falls freely in
// 5.24 million years.
TEST_P(FormingStars, FormAtTheEfficiencyInAFreeFallTimeAndKeepTheMass) {
  const std::string scene = cloud("temperature = 1e4\nefficiency = 1\nfeedback = 0");
  Simulation simulation = start(scene, 12'000, {setting::kThreshold(60)});
  const Bodies before = simulation.bodies();
  simulation.step();
  simulation.step();
  const Bodies after = simulation.bodies();
  EXPECT_EQ(after.mass, before.mass);
  double inside = 0;
  double born = 0;
  double mass = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    const bool is_star = after.type[i] == BodyType::star;
    ASSERT_EQ(is_star, after.gas[i].birth > 0 && after.gas[i].birth <= 0.5) << i;
    ASSERT_EQ(is_star, after.gas[i].energy < 0) << i;
    mass += is_star ? after.mass[i] : 0;
    if (norm(before.position[i]) > 82) continue;
    ++inside;
    born += is_star ? 1 : 0;
  }
  const double expected = -inside * std::expm1(-0.5 / 5.24);
  EXPECT_NEAR(born, expected, 3.5 * std::sqrt(expected));
  EXPECT_NEAR(simulation.diagnostics().new_star_mass / mass, 1, 1e-12);
  EXPECT_EQ(start(scene, 12'000, {setting::kThreshold(80)}).diagnostics().star_formation_rate, 0);
}

TEST_P(FormingStars, HeatTheGasWhichCoolsInTenMillionYears) {
  const std::string scene = cloud("temperature = 1e4\nefficiency = 0.1\nfeedback = 1");
  Simulation fed = start(scene, 12'000, {setting::kDt(0.05)});
  const Diagnostics first = fed.diagnostics();
  fed.step();
  // 1e49 erg for a solar mass is 526,000 (pc/Myr)^2. It comes by chance, in lots of 300,000 K, one at most for a body.
  const double lot = 30 * first.thermal_energy / 12'000;
  const double lots = -12'000 * std::expm1(-0.05 * first.star_formation_rate * 526'000 / lot / 12'000);
  ASSERT_GT(lots, 700);
  EXPECT_NEAR((fed.diagnostics().thermal_energy - first.thermal_energy) / lot, lots, 3.5 * std::sqrt(lots));

  Simulation cooling = start(
      scene, 500,
      {setting::kDt(0.1), setting::kMolecularWeight(0.6), setting::kEfficiency(0), setting::kColdTemperature(1000)});
  const double energy = cooling.bodies().gas[0].energy;
  cooling.step();
  EXPECT_NEAR(cooling.bodies().gas[0].energy / energy, 0.1 + 0.9 * std::exp(-0.01), 5e-4);
}

TEST_P(FormingStars, AreNotPrecededByClumpsBelowTheResolution) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  const auto peak_density = [&](GasModel model) {
    Simulation simulation = start(cloud("temperature = 1\nefficiency = 0"), 1000,
                                  {setting::kDt(1), setting::kSoftening(10), setting::kGas(model)});
    for (int step = 0; step < 8; ++step) simulation.step();
    return std::ranges::max(simulation.bodies().gas, {}, &GasState::density).density;
  };
  EXPECT_LT(10 * peak_density(GasModel::star_forming), peak_density(GasModel::isothermal));
}

TEST_P(FormingStars, ResumeExactlyAndKeepTheirBirthsInFiles) {
  const auto run = [&](const std::string& source, const char* steps, const char* output) {
    report_of({"run", source, "--steps", steps, "--device", device().id, "-o", folder / output});
    return read_body_file(folder / output).bodies;
  };
  const std::string scene = folder.write(
      "few.toml", "bodies = 400" + read_file(cloud("temperature = 3000\nefficiency = 1\nfeedback = 0.005")));
  const Bodies whole = run(scene, "4", "whole.hdf5");
  EXPECT_GT(std::ranges::count_if(run(scene, "2", "part.hdf5").gas, &GasState::is_new_star), 10);
  EXPECT_TRUE(run(folder / "part.hdf5", "2", "rest.hdf5") == whole);
  const Bodies table = run(folder / "rest.hdf5", "0", "end.csv");
  EXPECT_EQ(table.type, whole.type);
  EXPECT_TRUE(std::ranges::equal(table.gas, whole.gas, {}, &GasState::birth, &GasState::birth));
}

TEST_P(FormingStars, AGasDiscStartsInEquilibrium) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  const std::string scene = folder.write("disc.toml", R"(
units = {length = "kpc", time = "Myr", mass = "Msun"}
[[component]]
temperature = 1e5
gas_disc = {mass = 2e9, radius = 3, share = 0.5}
halo = {mass = 4e11, radius = 15, cutoff = 30}
)");
  Simulation simulation = start(scene, device().is_gpu ? 200'000 : 16'000, {setting::kDt(2), setting::kSoftening(0.3)});
  EXPECT_EQ(simulation.method().gas, GasModel::isothermal);
  const auto shape = [&] {
    const Bodies bodies = simulation.bodies();
    std::vector<Vec3> across;
    std::vector<Vec3> up;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      if (bodies.type[i] != BodyType::gas) continue;
      across.push_back({bodies.position[i].x, bodies.position[i].y, 0});
      up.push_back({0, 0, bodies.position[i].z});
    }
    return std::pair(Extent(across).radius(0.5), Extent(up).radius(0.5));
  };
  const auto [radius, height] = shape();
  // With a CPU's count a kernel is wider than this disc is thick, so it swells. These are its heights in Gadget-2, from
  // the same bodies and with as many neighbours. The bound is three standard errors of the ratio of two medians.
  for (const double gadget : {1.193, 1.351, 1.204, 1.236}) {
    for (int step = 0; step < 10; ++step) simulation.step();
    EXPECT_NEAR(shape().first / radius, 1, 0.04) << simulation.time();
    EXPECT_NEAR(shape().second / height / (device().is_gpu ? 1 : gadget), 1,
                device().is_gpu ? 0.2 : 3 * 1.17 * std::sqrt(2 / 8000.0))
        << simulation.time();
  }
}

// Kennicutt (1998): 2.5e-4 solar masses a year on a square kiloparsec, times the gas on a square parsec to the 1.4. His
// galaxies scatter by a factor of two about that. On a CPU the outer ring forms few stars, whose count scatters too.
TEST_P(FormingStars, ASpiralStaysNearKennicuttsRelation) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  const double dt = device().is_gpu ? 1 : 4;
  Simulation simulation = start("gas-spiral", device().is_gpu ? 200'000 : 16'000, {setting::kDt(dt)});
  constexpr double kSpan = 200;
  for (int span = 1; span <= 5; ++span) {
    const Bodies before = simulation.bodies();
    while (simulation.time() < kSpan * span - dt / 2) simulation.step();
    const Bodies after = simulation.bodies();
    for (const auto& [inner, outer] : {std::pair(0.0, 4.0), {4.0, 9.0}}) {
      const auto column = [&, inner = inner, outer = outer](const Bodies& bodies, const auto& counts) {
        double mass = 0;
        for (std::size_t i = 0; i < bodies.size(); ++i) {
          const double radius = norm(bodies.position[i]);
          mass += radius >= inner && radius < outer && counts(bodies.gas[i]) ? bodies.mass[i] : 0;
        }
        return 1e-6 * mass / (pi * (outer * outer - inner * inner));
      };
      const auto is_gas = [](const GasState& gas) { return gas.energy >= 0; };
      const double gas = (column(before, is_gas) + column(after, is_gas)) / 2;
      const double rate = column(after, [&](const GasState& state) { return state.birth > before.time; }) / kSpan;
      const double miss = std::log10(rate / (2.5e-4 * std::pow(gas, 1.4)));
      EXPECT_LT(std::abs(miss), device().is_gpu ? 0.3 : 0.5) << after.time << " Myr, from " << inner << " kpc";
    }
  }
}

// Pairs within 40 kpc form stars 1.8 times as fast as lone galaxies (Robaina et al. 2009). Those would slow down as
// they use up their gas, by Kennicutt's power.
TEST_P(FormingStars, AMergerBursts) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  Simulation simulation = start("gas-merger", device().is_gpu ? 200'000 : 8000, {setting::kDt(2)});
  std::vector<double> rates;
  const auto mean_until = [&](double time) {
    double sum = 0;
    int samples = 0;
    for (; simulation.time() < time; ++samples) {
      for (int step = 0; step < 10; ++step) simulation.step();
      const Diagnostics now = simulation.diagnostics();
      rates.push_back(now.star_formation_rate);
      sum += now.star_formation_rate / std::pow(1.8e10 - now.new_star_mass, 1.4);
    }
    return sum / samples;
  };
  const double apart = mean_until(79);
  EXPECT_GT(mean_until(599), 1.8 * apart);
  EXPECT_GT(std::ranges::max(rates), 2.5 * rates[3]);  // at 80 million years they have not met
}

VIRIAL_ON_EVERY_DEVICE(FormingStars);

}  // namespace
}  // namespace virial::test
