// With no flags, a source runs with the physics that it was made for.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>
#include <numeric>
#include <sstream>

#include "sim/analysis/web.hpp"
#include "sim/core/periodic.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/run.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

class Defaults : public OnEveryDevice {
 protected:
  /// As a table with G = 1, and this many tracers far outside.
  std::string table_of(Bodies bodies, int tracers = 0) {
    for (int i = 0; i < tracers; ++i)
      bodies.add(0, 400 * Vec3{std::cos(i), std::sin(i), 0}, 0.05 * Vec3{-std::sin(i), std::cos(i), 0});
    std::string text = "mass,x,y,z,vx,vy,vz\n";
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const auto [x, v] = std::tie(bodies.position[i], bodies.velocity[i]);
      text += fmt::format("{},{},{},{},{},{},{}\n", bodies.mass[i], x.x, x.y, x.z, v.x, v.y, v.z);
    }
    return folder.write("table.csv", text);
  }

  Bodies end_of(const std::string& source, double until, const std::vector<std::string>& flags = {}) {
    std::vector<std::string> command{"run",      source,      "--until", fmt::format("{}", until),
                                     "--device", device().id, "-o",      folder / "end.hdf5"};
    command.insert(command.end(), flags.begin(), flags.end());
    const Outcome outcome = run_virial(command);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("warning")));
    return read_body_file(folder / "end.hdf5").bodies;
  }

  TemporaryFolder folder;
};

TEST_P(Defaults, ACometReturnsFromItsPericentresAmongAnyNumberOfTracers) {
  Bodies bodies;
  bodies.add(1, {}, {});
  bodies.add(0, {1.999, 0, 0}, {0, std::sqrt(0.001 / 1.999), 0});  // a = 1, and e = 0.999
  for (const int tracers : {0, 40, 1200})
    EXPECT_LT(norm(end_of(table_of(bodies, tracers), 6 * pi).position[1] - bodies.position[1]), 1e-4) << tracers;
}

TEST_P(Defaults, TracersDoNotChangeABinary) {
  Bodies pair;
  pair.add(0.75, {-0.375, 0, 0}, {0, -0.25 / std::sqrt(3), 0});
  pair.add(0.25, {1.125, 0, 0}, {0, 0.75 / std::sqrt(3), 0});  // a = 1, and e = 0.5
  for (const int tracers : {0, 40, 1200})
    EXPECT_LT(norm(end_of(table_of(pair, tracers), 20 * pi).position[1] - pair.position[1]), 1e-8) << tracers;
}

TEST_P(Defaults, AMoonKeepsItsPhaseAmongAnyNumberOfTracers) {
  Bodies bodies;
  bodies.add(1, {}, {});
  bodies.add(3e-6, {1, 0, 0}, {0, 1, 0});
  bodies.add(0, {1.0026, 0, 0}, {0, 1 + std::sqrt(3e-6 / 0.0026), 0});
  const Bodies exact = end_of(table_of(bodies), 20, {"--integrator", "adaptive", "--dt", "0.05"});
  for (const int tracers : {40, 1200})
    EXPECT_LT(norm(end_of(table_of(bodies, tracers), 20).position[2] - exact.position[2]), 0.01 * 0.0026) << tracers;
}

TEST_P(Defaults, AMassiveDiscIsNotSoftened) {
  Bodies bodies;
  bodies.add(1, {}, {});
  bodies.add(1e-3, {1, 0, 0}, {0, 1, 0});
  for (int i = 0; i < 100; ++i) {
    const double radius = 2 + 0.005 * i;
    bodies.add(1e-6, radius * Vec3{std::cos(i), std::sin(i), 0.01 * std::sin(7 * i)},
               Vec3{-std::sin(i), std::cos(i), 0} / std::sqrt(radius));
  }
  const Bodies exact = end_of(table_of(bodies), 30, {"--integrator", "adaptive", "--softening", "0"});
  EXPECT_LT(largest_difference(end_of(table_of(bodies), 30).position, exact.position), 1e-3);
}

// A radial orbit in Hernquist's sphere has no series at the centre, and must keep its energy all the same.
TEST_P(Defaults, AStarFallsThroughTheCuspOfAField) {
  const Bodies end = end_of(folder.write("fall.toml", R"(
field = [{model = "hernquist", mass = 1, size = 1, position = [5, 0, 0]}]
component = [{model = "body", mass = 0, position = [7, 0, 0]}])"),
                            40);
  EXPECT_NEAR(dot(end.velocity[0], end.velocity[0]) / 2 - 1 / (1 + std::abs(end.position[0].x - 5)), -1.0 / 3, 1e-8);
}

/// Rocks that cross a planet's path at 0.5, where it has a radius of 1e-4 and they miss its centre by `misses`.
std::string rocks(std::initializer_list<double> misses, int tracers) {
  std::string scene = R"(component = [{model = "body", name = "Sun"},
  {model = "body", name = "Earth", mass = 1e-12, size = 1e-4, position = [1, 0, 0], velocity = [0, 1, 0]},)";
  for (const double miss : misses) {
    // On a circle that is tipped by 0.4 about the line to the planet's place at that time.
    const Vec3 node{std::cos(0.5), std::sin(0.5), 0};
    const Vec3 along{-std::sin(0.5) * std::cos(0.4), std::cos(0.5) * std::cos(0.4), std::sin(0.4)};
    const double radius = 1 + miss;
    const double angle = -0.5 / std::pow(radius, 1.5);
    const Vec3 x = radius * (std::cos(angle) * node + std::sin(angle) * along);
    const Vec3 v = (std::cos(angle) * along - std::sin(angle) * node) / std::sqrt(radius);
    scene += fmt::format("{{model = 'body', mass = 0, position = [{}, {}, {}], velocity = [{}, {}, {}]}},\n", x.x, x.y,
                         x.z, v.x, v.y, v.z);
  }
  return fmt::format("bodies = {}\n{}{{model = 'belt', inner = 5, outer = 6}}]", 2 + misses.size() + tracers, scene);
}

TEST_P(Defaults, ImpactsBetweenStepsAreFoundAndNearMissesAreNot) {
  for (const int tracers : {10, 1200}) {
    const std::string scene = folder.write("rocks.toml", rocks({0, 9e-5, -9e-5, 1.1e-4, -1.1e-4}, tracers));
    EXPECT_EQ(end_of(scene, 1.2, {"--merging", "--dt", "0.3"}).size(), 4 + tracers);
  }
}

TEST_P(Defaults, BodiesThatCollideMerge) {
  const std::string scene = folder.write("pair.toml", R"(component = [
  {model = "body", name = "A", size = 0.1}, {model = "body", name = "B", size = 0.1, position = [2, 0.1, 0], velocity = [-9, 0, 0]}])");
  const Bodies end = end_of(scene, 1);
  ASSERT_EQ(end.size(), 1);
  EXPECT_EQ(end.mass[0], 2);
  EXPECT_NEAR(end.velocity[0].x, -4.5, 1e-9);
  EXPECT_THAT(run_virial({"run", scene, "--until", "1", "--device", device().id}).err, HasSubstr("1 of the bodies"));
  EXPECT_THAT(run_virial({"run", scene, "--until", "1", "--device", device().id, "--no-merging"}).err,
              HasSubstr("A and B passed through each other"));
  EXPECT_EQ(end_of(scene, 1, {"--restitution", "0.5"}).size(), 2);
  EXPECT_EQ(report_of({"run", scene, "--until", "1", "--set", "component.1.size=3"})["bodies"], 2)
      << "such a size is only for the picture";
}

// Plummer's half-mass radius is 1.305 sizes, and the median of 1,000 radii has an error of 3%. The run lasts some ten
// of the small sphere's crossing times, and the softening that suits the whole is twice its size.
TEST_P(Defaults, ASmallComponentKeepsItsSize) {
  const std::string scene = folder.write("two.toml", R"(bodies = 2000
component = [{model = "plummer", share = 0.5}, {model = "plummer", mass = 0.01, size = 0.01, position = [8, 0, 0]}])");
  const Bodies end = end_of(scene, 0.3);
  EXPECT_NEAR(Extent(std::vector(end.position.begin() + 1000, end.position.end())).radius(0.5), 0.01305, 0.002);
}

TEST(DefaultCounts, TheKernelsOfGasFitInItsBox) {
  EXPECT_EQ(report_of({"info", "first-light", "--bodies", "100"})["bodies"], 2 * 12 * 12 * 12);
}

// The thermal energy is M k T / ((gamma - 1) mu m_p), and k / m_p is 8.2544e-3 (km/s)^2 a kelvin.
TEST_P(Defaults, ACloudIsGasWhosePressureIsNkT) {
  for (const auto& [keys, expected] : {std::pair("temperature = 10", 10 / (2.0 / 3 * 2.33)),
                                       {"temperature = 5000, gamma = 1.01", 5000 / (0.01 * 1.22)},
                                       {"temperature = 1e6, gamma = 1.4", 1e6 / (0.4 * 0.6)},
                                       {"temperature = 10, molecular_weight = 4", 10 / (2.0 / 3 * 4)}}) {
    const std::string scene = folder.write("cloud.toml", fmt::format(R"(bodies = 200
units = {{length = "pc", time = "pc s/km", mass = "Msun"}}
gas = {{{}}}
component = [{{model = "cloud", mass = 3}}])",
                                                                     keys));
    const double heat = report_of({"run", scene, "--steps", "0", "--device", device().id})["thermal_start"];
    EXPECT_NEAR(heat / (3 * 8.2544e-3 * expected), 1, 1e-4) << keys;
  }
}

TEST_P(Defaults, AnEventsSofteningReachesBodiesBesideThoseWithTheirOwn) {
  for (const char* second : {"", ", softening = 0.3"}) {
    const std::string scene = folder.write("own.toml", fmt::format(R"(physics = {{softening = 0.2, dt = 1e-9}}
component = [{{model = "body", softening = 0.5}}, {{model = "body", position = [1, 0, 0]{}}}]
event = [{{step = 0, softening = 2}}])",
                                                                   second));
    const double potential = report_of({"run", scene, "--steps", "1", "--device", device().id})["potential_end"];
    EXPECT_NEAR(potential, -1 / std::sqrt(*second == 0 ? 1 + (0.25 + 4) / 2 : 1 + 4), 1e-9);
  }
}

TEST_P(Defaults, TheEnergyIsJudgedThroughEventsFrictionBarsAndMergers) {
  const std::string common = R"(
physics = {integrator = "leapfrog", precision = "double", merging = true}
field = [{model = "hernquist", mass = 10, size = 1, friction = 3}, {model = "bar", mass = 1, size = 1, period = 5}]
component = [{model = "body", mass = 0.05, size = 0.05, position = [2, 0, 0], velocity = [0, 1, 0]},
             {model = "body", mass = 0.01, position = [2.2, 0, 0], velocity = [0, 1, 0]}]
event = [{step = 1, add = {model = "body", mass = 0.02, position = [-3, 0, 0], velocity = [0, -1, 0]}}])";
  const std::string scene = folder.write("work.toml", common);
  const auto run = [&](const char* dt) {
    return run_virial({"run", scene, "--until", "6", "--dt", dt, "--json", "--device", device().id});
  };
  const Outcome fine = run("0.002");
  const nlohmann::json report = nlohmann::json::parse(fine.out);
  EXPECT_EQ(fine.err, "");
  EXPECT_EQ(report["bodies"], 2);
  EXPECT_LT(std::abs(report["energy_error"].get<double>()), 1e-3);
  const Outcome coarse = run("1.5");
  const double error = nlohmann::json::parse(coarse.out)["energy_error"];
  EXPECT_THAT(coarse.err, HasSubstr(fmt::format("the energy changed by {:.3g}%", 100 * std::abs(error))));
}

/// The bodies within 30 kpc/h of the centres of the ten densest haloes.
double bodies_in_centres(const Bodies& bodies, double box) {
  std::vector<double> counts;
  const std::vector<Halo> haloes = find_haloes(bodies, box);
  for (const Halo& halo : std::span(haloes).first(30)) {
    const auto count_round = [&](const Vec3& centre, const std::vector<Vec3>& places) {
      return std::ranges::count_if(places, [&](const Vec3& x) { return norm(nearest_image(x - centre, box)) < 0.03; });
    };
    std::vector<Vec3> inner;
    std::ranges::copy_if(bodies.position, std::back_inserter(inner), [&](const Vec3& x) {
      return norm(nearest_image(x - bodies.position[halo.central_body], box)) < 0.3;
    });
    std::ptrdiff_t most = 0;
    for (const Vec3& centre : inner) most = std::max(most, count_round(centre, inner));
    counts.push_back(static_cast<double>(most));
  }
  std::ranges::sort(counts, std::greater());
  return std::reduce(counts.begin(), counts.begin() + 10);
}

TEST_P(Defaults, HaloesKeepTheirCentres) {
  if (device().kind != DeviceKind::cuda) GTEST_SKIP() << "takes too long here";
  for (const auto& [count, box] : {std::pair(32'768, 12.5), {262'144, 25}, {262'144, 60}}) {
    const std::string scene =
        folder.write("box.toml", fmt::format("bodies = {}\ncosmology = {{box = {}}}", count, box));
    const double usual = bodies_in_centres(end_of(scene, 1), box);
    const double converged = bodies_in_centres(end_of(scene, 1, {"--integrator", "leapfrog", "--dt", "0.0005"}), box);
    EXPECT_NEAR(usual / converged, 1, 0.15);
    fmt::print("{} of {} bodies in a box of {}\n", usual, converged, box);
  }
}

VIRIAL_ON_CPU_AND_GPUS(Defaults);

TEST(GasWithoutHeat, StopsARunButOpensAndConverts) {
  const TemporaryFolder folder;
  const std::string scene = folder.write("cloud.toml", "bodies = 100\ncomponent = [{model = 'cloud'}]");
  EXPECT_EQ(report_of({"info", scene})["bodies"], 100);
  report_of({"run", scene, "--steps", "0", "-o", folder / "cloud.hdf5"});
  for (const std::string& source : {scene, folder / "cloud.hdf5"}) {
    expect_failure({"run", source, "--steps", "1"}, 1, "gas.temperature");
    EXPECT_EQ(report_of({"run", source, "--steps", "1", "--gas", "off"})["thermal_start"], 0);
    EXPECT_NEAR(report_of({"run", source, "--steps", "1", "--set", "gas.internal_energy=0.25"})["thermal_start"], 0.25,
                1e-12);
  }
  expect_failure({"record", scene, "-o", folder / "frames/", "--frames", "2", "--size", "64x64"}, 1, "--gas off");
}

TEST(AFilmOfAUniverse, EndsToday) {
  const TemporaryFolder folder;
  const nlohmann::json film = report_of({"record", "cosmic-web", "--bodies", "512", "--dt", "0.1", "--size", "64x64",
                                         "--device", "cpu", "-o", folder / "frames/"});
  EXPECT_NEAR(film["time"], 1, 1e-6);
}

TEST(ALogInABox, HoldsAClusterWholeAcrossTheEdge) {
  const TemporaryFolder folder;
  const auto row_at = [&](const char* place) {
    const std::string scene =
        folder.write("box.toml", fmt::format("bodies = 2000\nphysics = {{box = 100, softening = 0.02}}\n"
                                             "component = [{{model = 'king', position = {}}}]",
                                             place));
    report_of({"run", scene, "--steps", "0", "--device", "cpu", "--log", folder / "log.csv"});
    std::istringstream cells(read_file(folder / "log.csv"));
    std::vector<double> row;
    cells.ignore(1000, '\n');
    for (std::string cell; std::getline(cells, cell, ',');) row.push_back(std::strtod(cell.c_str(), nullptr));
    return std::vector(row.begin() + 10, row.end());
  };
  const std::vector<double> inside = row_at("[50, 50, 50]");
  EXPECT_NEAR(inside[1], 1, 0.1);
  EXPECT_THAT(row_at("[0, 99.9, 0.1]"), testing::Pointwise(testing::DoubleNear(1e-6), inside));
}

TEST(ACrowdThatIsThrownIn, TakesAFewBodiesOffTheAdaptiveMethod) {
  const TemporaryFolder folder;
  const std::string scene = folder.write("few.toml", R"(component = [{model = "body"}]
event = [{step = 1, add = {model = "plummer", share = 500, position = [9, 0, 0]}}])");
  const nlohmann::json end = report_of({"run", scene, "--steps", "3", "--device", "cpu"});
  EXPECT_EQ(end["bodies"], 501);
  EXPECT_GT(end["softening"], 0);
}

}  // namespace
}  // namespace virial::test
