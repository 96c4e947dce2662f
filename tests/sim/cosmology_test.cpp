// Universes from scenes and files, and their measures.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/analysis/web.hpp"
#include "sim/core/extent.hpp"
#include "sim/core/periodic.hpp"
#include "sim/core/random.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene.hpp"
#include "sim/scene/table.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

Bodies universe(const Cosmology& cosmology, std::size_t side, std::uint64_t seed = 1) {
  return make_universe(cosmology, {side * side * side, seed, 43.009});
}

TEST(Cosmology, HasPlancksGrowthAgeAndSpectrum) {
  const Cosmos cosmos = Cosmology().cosmos();
  for (const auto& [z, growth, rate] :
       {std::array{1.0, 0.6080408, 0.874829}, {9, 0.1272474, 0.998794}, {49, 0.0254596, 0.999990}}) {
    EXPECT_NEAR(cosmos.growth(1 / (1 + z)) / growth, 1, 1e-5);
    EXPECT_NEAR(cosmos.growth_rate(1 / (1 + z)), rate, 1e-5);
  }
  EXPECT_NEAR(cosmos.age(1), 2 / (3 * std::sqrt(0.6889)) * std::asinh(std::sqrt(0.6889 / 0.3111)), 1e-7);
  const LinearSpectrum spectrum({});
  for (const auto& [k, power] : {std::pair(0.01, 21198.0), {0.1, 5594.9}, {1, 66.411}, {10, 0.22605}})
    EXPECT_NEAR(spectrum(k) / power, 1, 2e-3) << k;
  // Viel's formula halves the perturbations at 2 pi / (13.93 alpha) (Schneider et al. 2012), and alpha is 0.0482 at 1
  // keV.
  EXPECT_NEAR(LinearSpectrum({.warm_mass = 1})(9.36) / spectrum(9.36), 0.25, 0.005);
}

TEST(Cosmology, ThePerturbationsHaveTheSpectrumAndSigma8) {
  const Cosmology cosmology{.box = 400};
  const double growth2 = std::pow(cosmology.cosmos().growth(0.02), 2);
  const LinearSpectrum linear(cosmology);
  double variance = 0;
  for (const PowerBand& band : power_spectrum(universe(cosmology, 96), 400, 192)) {
    const double x = 8 * band.k;
    const auto waves = static_cast<double>(band.waves);
    variance += waves * band.power / growth2 / std::pow(400, 3) *
                std::pow(3 * (std::sin(x) - x * std::cos(x)) / (x * x * x), 2);
    if (band.k > 0.5) continue;
    EXPECT_NEAR(band.power / growth2 / linear(band.k), 1, 0.01 + 3.5 * std::sqrt(2 / waves)) << band.k;
  }
  EXPECT_NEAR(std::sqrt(variance), 0.8102, 0.02);
}

TEST(Cosmology, ASeedGivesTheSameStructuresAtAnyCount) {
  const Cosmology smooth{.box = 400, .warm_mass = 0.001};
  const Bodies few = universe(smooth, 15);
  const Bodies many = universe(smooth, 30);
  const double usual = Extent(few.velocity).radius(0.5);
  for (std::size_t i = 0; i < few.size(); i += 11) {
    const std::size_t same = 2 * (i % 15 + 30 * (i / 15 % 15 + 30 * (i / 225)));
    ASSERT_LT(norm(few.velocity[i] - many.velocity[same]), 0.02 * usual) << i;
  }
  EXPECT_GT(norm(few.velocity[0] - universe(smooth, 15, 2).velocity[0]), 0.3 * usual);
}

// Its start is wrong by the square of the perturbations without the second order, and by their cube with it.
TEST(Cosmology, ALateStartMatchesARunFromAnEarlyOne) {
  const auto scene_from = [](double redshift) {
    return load_scene({.source = "cosmic-web",
                       .bodies = 24 * 24 * 24,
                       .physics = {setting::kDt(0.05), setting::kSoftening(1)},
                       .cosmology = Cosmology{.box = 200, .sigma8 = 3, .redshift = redshift, .warm_mass = 0.012}});
  };
  const Scene early = scene_from(19);
  Simulation simulation(early.bodies, early.info.physics, find_device("cpu"));
  while (simulation.time() != 0.5) simulation.step_toward(0.5);
  const Bodies run = simulation.bodies();
  const Bodies late = scene_from(1).bodies;
  const Cosmos cosmos = Cosmology().cosmos();
  // The run's part along the second-order term, which is what the late start has beyond the early one's growth.
  double along = 0;
  double size2 = 0;
  for (std::size_t i = 0; i < run.size(); ++i) {
    const std::array cell{i % 24, i / 24 % 24, i / 576};
    const Vec3 home =
        200.0 / 24 * Vec3{static_cast<double>(cell[0]), static_cast<double>(cell[1]), static_cast<double>(cell[2])};
    const Vec3 linear =
        home + cosmos.growth(0.5) / cosmos.growth(0.05) * nearest_image(early.bodies.position[i] - home, 200);
    const Vec3 second = nearest_image(late.position[i] - linear, 200);
    along += dot(nearest_image(run.position[i] - linear, 200), second);
    size2 += dot(second, second);
  }
  EXPECT_NEAR(along / size2, 1, 0.2);
}

using Universe = OnEveryDevice;

TEST_P(Universe, ItsLargestPerturbationsGrowAsLinearTheorySays) {
  if (is_slow()) GTEST_SKIP() << "takes too long on a software device";
  const std::size_t side = device().is_gpu ? 128 : 32;
  const Cosmology cosmology{.box = 1000, .matter = 0.3, .lambda = device().is_gpu ? 0.7 : 0.2, .sigma8 = 0.2};
  const Scene scene = load_scene(
      {.source = "cosmic-web", .bodies = side * side * side, .physics = {setting::kDt(0.06)}, .cosmology = cosmology});
  Simulation simulation(scene.bodies, scene.info.physics, device());
  while (simulation.time() != 1) simulation.step_toward(1);
  const int grid = 2 * static_cast<int>(side);
  EXPECT_NEAR(std::sqrt(power_spectrum(simulation.bodies(), 1000, grid)[0].power /
                        power_spectrum(scene.bodies, 1000, grid)[0].power) *
                  cosmology.cosmos().growth(0.02),
              1, 0.01);
}

VIRIAL_ON_EVERY_DEVICE(Universe);

TEST(Cosmology, ATableStandsInForTheFormulaHoweverItWasSaved) {
  const TemporaryFolder folder;
  const LinearSpectrum formula({});
  for (const auto& [header, row] : {std::pair("#  k/h    P\n", "   {:.6E}  {:.6E}\n"),
                                    {"My run\r\n\r\nk,P\r\n", "{},{}\r\n"},
                                    {"k;P\n", "{}; {};\n"},
                                    {"", "{}\t{}\n"},
                                    {"", "{}, {}\n"}}) {
    std::string text = header;
    for (const double k : log_spaced(1e-3, 20, 500)) text += fmt::format(fmt::runtime(row), k, 0.01 * formula(k));
    EXPECT_NEAR(LinearSpectrum({.spectrum = folder.write("p.dat", text)})(0.3) / formula(0.3), 1, 2e-3) << row;
  }
  const std::string scene = folder.write("a.toml", "bodies = 8\ncosmology = {spectrum = 'p.dat'}");
  for (const auto& [text, message] : {std::pair("1 2 3\n2 3 4\n", "transfer functions"),
                                      {"2 1\n1 1\n", "p.dat:2: k must rise"},
                                      {"1 -1\n", "positive"},
                                      {"k,P\nn/a,1\n", "p.dat:2: 'n/a'"},
                                      {"1 1\nx 2\n", "p.dat:2: 'x'"},
                                      {"", "two rows"}}) {
    static_cast<void>(folder.write("p.dat", text));
    expect_failure({"info", scene}, 1, message);
  }
}

TEST(Cosmology, WhatCannotBeGetsANoteOrAnError) {
  const TemporaryFolder folder;
  EXPECT_THAT(run_virial({"info", "cosmic-web", "--bodies", "1100"}).err, HasSubstr("1000 bodies"));
  const auto scene = [&](const std::string& keys) {
    return folder.write("a.toml", "bodies = 8\n[cosmology]\n" + keys);
  };
  expect_failure({"info", scene("box = 0")}, 1, "box");
  expect_failure({"info", scene("omega_lambda = 3")}, 1, "no big bang");
  EXPECT_THAT(run_virial({"info", scene("omega_matter = 3\nomega_lambda = 0")}).err, HasSubstr("recollapses"));
  EXPECT_THAT(run_virial({"run", folder / "a.toml", "--until", "2"}).err, HasSubstr("recollapses before"));
  EXPECT_THAT(run_virial({"run", folder / "a.toml", "--steps", "500", "--dt", "0.1"}).err,
              HasSubstr("stops expanding"));
  expect_failure({"run", scene(""), "--until-redshift", "-1"}, 2, "above -1");
  expect_failure({"run", folder / "a.toml", "--steps", "1", "--solver", "direct"}, 1, "direct solver");
  expect_failure({"info", "plummer", "--bodies", "9", "--box", "-1"}, 2, "must be positive");
  expect_failure({"info", "plummer", "--bodies", "9", "--boundary", "periodic"}, 1, "--box");
  expect_failure({"run", "plummer", "--bodies", "9", "--until-redshift", "0"}, 2, "expanding box");
}

TEST(Cosmology, ASnapshotResumesExactlyAndItsMeasuresAreSaved) {
  const TemporaryFolder folder;
  const std::string scene =
      folder.write("a.toml", "bodies = 1728\nphysics = {dt = 0.05}\ncosmology = {box = 20, seed = 4}");
  const auto run = [&](const std::string& source, const char* steps, const char* output) {
    report_of({"run", source, "--steps", steps, "--device", "cpu", "-o", folder / output, "--spectrum",
               folder / "p.csv", "--haloes", folder / "h.csv"});
    return read_body_file(folder / output).bodies;
  };
  const Bodies whole = run(scene, "78", "whole.hdf5");
  EXPECT_THAT(read_file(folder / "p.csv"), testing::StartsWith("k,power,waves,linear\n0.4"));
  EXPECT_THAT(read_file(folder / "h.csv"), HasSubstr(fmt::format(",{},", find_haloes(whole, 20).at(0).members)));
  run(scene, "70", "part.hdf5");
  EXPECT_TRUE(run(folder / "part.hdf5", "8", "rest.hdf5") == whole);
  EXPECT_EQ(report_of({"run", folder / "rest.hdf5", "--until-redshift", "0"})["time"], 1);
}

TEST(Cosmology, HaloesAreThoseOfAllPairs) {
  Random random(8);
  Bodies bodies;
  for (int i = 0; i < 3000; ++i)
    bodies.add(
        1,
        wrapped(Vec3{5.0 * (i % 2), 0, 3.3 * (i % 3)} + (0.3 + i % 6 * 0.2) * random.uniform() * random.direction(),
                10),
        {});
  std::vector<std::size_t> sizes;
  std::vector<bool> taken(bodies.size());
  for (std::size_t first = 0; first < bodies.size(); ++first) {
    std::vector<std::size_t> group(taken[first] ? 0 : 1, first);
    taken[first] = true;
    for (std::size_t next = 0; next < group.size(); ++next) {
      for (std::size_t other = 0; other < bodies.size(); ++other) {
        if (taken[other] ||
            norm(nearest_image(bodies.position[other] - bodies.position[group[next]], 10)) > 2 / std::cbrt(3000.0))
          continue;
        taken[other] = true;
        group.push_back(other);
      }
    }
    if (group.size() >= 20) sizes.push_back(group.size());
  }
  std::ranges::sort(sizes, std::greater());
  const std::vector<Halo> haloes = find_haloes(bodies, 10);
  ASSERT_TRUE(std::ranges::equal(haloes, sizes, {}, &Halo::members));
  EXPECT_LT(norm(nearest_image(haloes[0].centre, 10)), 0.05);
}

TEST(Cosmology, GadgetsBoxGrowsAsInGadget4) {
  const std::optional<std::string> file = real_input("gadget/lcdm_gas_littleendian.dat");
  if (!file) GTEST_SKIP() << "needs VIRIAL_TEST_DATA";
  for (const GasModel gas : {GasModel::off, GasModel::adiabatic}) {
    const Scene scene =
        load_scene({.source = file.value_or(""),
                    .physics = {setting::kSoftening(600), setting::kGas(gas), setting::kBoundary(Boundary::periodic)}});
    Simulation simulation(scene.bodies, scene.info.physics, find_device("auto"));
    for (const auto& [a, moved, powers] :
         {std::tuple(0.25, 1342.3, Vec3{297.7, 148.6, 56.66}), {0.5, 3291.5, {979.7, 546.9, 216.7}}}) {
      while (simulation.time() != a) simulation.step_toward(a);
      const Bodies all = simulation.bodies();
      Bodies dark;
      double sum = 0;
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (all.type[i] != BodyType::halo) continue;
        dark.add(1, all.position[i] / 1000, {});
        sum += std::pow(norm(nearest_image(all.position[i] - scene.bodies.position[i], 50'000)), 2);
      }
      const std::vector<PowerBand> bands = power_spectrum(dark, 50, 64);
      EXPECT_NEAR(std::sqrt(sum / static_cast<double>(dark.size())) / moved, 1, 0.04) << a;
      for (int k = 0; k < 3; ++k) EXPECT_NEAR(bands[k].power / powers[k], 1, 0.06) << a << " " << k;
    }
  }
}

}  // namespace
}  // namespace virial::test
