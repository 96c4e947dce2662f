// The built program, as scripts use it.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/io/text_table.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr const char* kPair = "id,mass,x,y,z,vx,vy,vz\n9,3,0,0,0,0,0,0\n4,1,2,0,0,0,1,0\n";

TEST(CommandLine, EveryCommandHasHelpWithAnExample) {
  for (const std::string command : {"record", "run", "forces", "info", "bench", "devices", "scenes"}) {
    EXPECT_THAT(run_virial({"--help"}).out, HasSubstr(command));
    const Outcome help = run_virial({command, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("Examples:\n  virial " + command));
  }
}

TEST(CommandLine, WrongUsageExitsWithTwo) {
  expect_failure({"--frobnicate"}, 2, "--frobnicate");
  expect_failure({"run", "plummer"}, 2, "--steps N or --until T");
  expect_failure({"run", "plummer", "--steps", "1", "--until", "1"}, 2, "excludes");
  expect_failure({"run", "plummer", "--steps", "-1"}, 2, "--steps: '-1'");
  expect_failure({"run", "plummer", "--until", "1e30"}, 2, "too small");
  expect_failure({"run", "plummer", "--steps", "1", "-o", "out.xyz"}, 2, "extension");
  expect_failure({"run", "plummer", "extra", "--steps", "1"}, 2, "extra");
  expect_failure({"info"}, 2, "SOURCE");
  expect_failure({"info", "plummer", "--dt", "nan"}, 2, "--dt: 'nan'");
  expect_failure({"info", "plummer", "--dt", "0"}, 2, "step size");
  expect_failure({"info", "plummer", "--softening", "-1"}, 2, "softening");
  expect_failure({"info", "plummer", "--bodies", "0"}, 2, "--bodies");
  expect_failure({"info", "plummer", "--precision", "half"}, 2, "single|double");
  expect_failure({"info", "plummer", "--device", "gpu"}, 2, "not a device");
  expect_failure({"record", "plummer", "-o", "f/", "--size", "0x9"}, 2, "--size");
}

TEST(CommandLine, FailuresExitWithOne) {
  const TemporaryFolder folder;
  expect_failure({"info", "nowhere.csv"}, 1, "nowhere.csv: no such file");
  expect_failure({"info", folder.path().string()}, 1, "is a folder");
  expect_failure({"info", folder.write("bad.txt", "1 0 0 0 0 0 0\n1 NaN 0 0 0 0 0\n")}, 1, "bad.txt:2:");
  expect_failure({"run", "plummer", "--steps", "1", "--bodies", "1G"}, 1, "use at most");
  expect_failure({"run", "plummer", "--steps", "1", "--device", "cuda:99"}, 1, "cannot use cuda:99");
  expect_failure({"run", "plummer", "--steps", "999999999", "-o", folder / "no/out.csv"}, 1, "cannot write");
}

TEST(CommandLine, TakesNoLibraryFromTheCurrentFolder) {
  const TemporaryFolder folder;
  static_cast<void>(folder.write("libOpenCL.so.1", "not a library"));
  const Outcome outcome = run_program({"env", "-C", folder.path().string(), virial_path(), "--version"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(CommandLine, WithoutADisplayItShowsTheRecordCommand) {
  const Outcome outcome = run_virial({"my bodies.csv"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("no display"), HasSubstr("virial record 'my bodies.csv' -o")));
}

TEST(CommandLine, DescribesSourcesDevicesAndScenes) {
  const TemporaryFolder folder;
  const std::string path = folder.write("pair.csv", kPair);
  const auto info = report_of({"info", path});
  EXPECT_EQ(info["bodies"], 2);
  EXPECT_EQ(info["mass"], 4);
  EXPECT_EQ(info["centre_of_mass"], nlohmann::json({0.5, 0, 0}));
  EXPECT_EQ(info["time"], 0);
  EXPECT_EQ(report_of({"info", path, "--bodies", "1"})["mass"], 4);

  const auto devices = report_of({"devices"})["devices"];
  EXPECT_EQ(devices.back()["id"], "cpu");
  for (const auto& device : devices)
    EXPECT_EQ(device.at("available"), device.at("reason").get<std::string>().empty()) << device.at("name");
  EXPECT_THAT(run_virial({"scenes"}).out, testing::AllOf(HasSubstr("collision"), HasSubstr("plummer")));
}

TEST(CommandLine, RunWarnsWhenTheEnergyBlowsUp) {
  const TemporaryFolder folder;
  const Outcome huge = run_virial({"run", "plummer", "--bodies", "300", "--steps", "2", "--dt", "1e8"});
  EXPECT_EQ(huge.status, 0);
  EXPECT_THAT(huge.err, testing::AllOf(HasSubstr("warning: the energy changed"), HasSubstr("try --dt 0.0")));
  EXPECT_THAT(run_virial({"run", folder.write("a.csv", "mass,x,y\n1,-1,0\n1,1,0\n"), "--until", "3", "--integrator",
                          "leapfrog"})
                  .err,
              HasSubstr("--integrator adaptive"));
  EXPECT_EQ(run_virial({"run", "plummer", "--bodies", "300", "--steps", "20"}).err, "");
  const std::string thrown =
      folder.write("a.toml", "bodies = 300\ncomponent = [{model = 'plummer'}]\nevent = [{step = 1, gravity = 2}]\n");
  EXPECT_EQ(run_virial({"run", thrown, "--steps", "3"}).err, "");
}

TEST(CommandLine, TheEnergyErrorCoversTracersAndAdaptiveSteps) {
  const TemporaryFolder folder;
  const std::string comet = folder.write("a.csv", "mass,x,y,vx,vy\n1,0,0,0,0\n0,1,0,0,0.5\n");
  const auto run =
      report_of({"run", comet, "--steps", "20", "--dt", "0.05", "--integrator", "leapfrog", "-o", folder / "end.csv"});
  const Bodies end = read_text_table(folder / "end.csv").bodies;
  const double energy = dot(end.velocity[1], end.velocity[1]) / 2 - 1 / norm(end.position[1]);
  EXPECT_GT(std::abs(energy + 0.875), 1e-3);
  EXPECT_NEAR(run["energy_error"], (energy + 0.875) / 0.875, 1e-12);

  const auto exact = report_of({"run", "plummer", "--bodies", "40", "--steps", "10", "--integrator", "adaptive"});
  EXPECT_LT(std::abs(exact["energy_error"].get<double>()), 1e-12);
}

using Commands = OnEveryDevice;

TEST_P(Commands, RunConvertsExactlyAndHitsItsEnd) {
  const TemporaryFolder folder;
  const std::string path = folder.write("pair.csv", kPair);
  report_of({"run", path, "--steps", "0", "-o", folder / "same.CSV", "--device", device().id});
  EXPECT_EQ(read_file(folder / "same.CSV"), "id,type,mass,x,y,z,vx,vy,vz\n9,4,3,0,0,0,0,0,0\n4,4,1,2,0,0,0,1,0\n");

  const auto run = report_of({"run", path, "--until", "-0.0105", "--dt", "0.001", "--device", device().id, "--every",
                              "5", "-o", folder / "s.csv"});
  EXPECT_EQ(run["time"], -0.0105);
  EXPECT_EQ(run["steps"], 11);
  EXPECT_NEAR(run["energy_start"], -1, 1e-14);
  EXPECT_NEAR(run["energy_end"], -1, 1e-9);
  EXPECT_NEAR(read_text_table(folder / "s_000010.csv").bodies.position[1].y, -0.01, 1e-7);
  EXPECT_THAT(read_file(folder / "s_diagnostics.csv"),
              testing::AllOf(HasSubstr("lz\n0,0,-1,0.5,-1.5,0,1,0,0,0,2\n"), HasSubstr("\n10,-0.01,")));
}

TEST_P(Commands, RerunsWriteTheSameBytes) {
  const TemporaryFolder folder;
  for (const char* name : {"a.csv", "b.csv"}) {
    report_of({"run", "collision", "--bodies", "3k", "--steps", "5", "--device", device().id, "-o", folder / name});
  }
  EXPECT_EQ(read_text_table(folder / "a.csv").bodies.size(), 3000);
  EXPECT_TRUE(read_file(folder / "a.csv") == read_file(folder / "b.csv"));
}

TEST_P(Commands, ARunThatGoesNonFiniteSavesItsLastGoodState) {
  const TemporaryFolder folder;
  const std::string path = folder.write("pair.csv", kPair);
  expect_failure({"run", path, "--steps", "5", "--dt", "1e200", "--integrator", "leapfrog", "--device", device().id,
                  "-o", folder / "o.csv"},
                 1, "not finite");
  EXPECT_TRUE(read_text_table(folder / "o_last_good.csv").bodies == read_text_table(path).bodies);
  EXPECT_FALSE(std::filesystem::exists(folder / "o.csv"));
}

TEST_P(Commands, AnInterruptedRunSavesAndResumesExactly) {
  const TemporaryFolder folder;
  // The first snapshot of the series shows that the run is under way.
  const Outcome stopped = run_program(
      {"bash", "-c",
       R"(set -m; "$0" run plummer --bodies 300 --device "$1" --steps 999999999 --every 999999999 -o "$2/o.hdf5" &
         while [[ ! -e $2/o_000000.hdf5 ]] && kill -0 $!; do sleep 0.05; done; sleep 0.05; kill -INT $!; wait $!)",
       virial_path(), device().id, folder.path().string()});
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.err, HasSubstr("interrupted"));
  const double time = report_of(
      {"run", folder / "o_last_good.hdf5", "--steps", "5", "--device", device().id, "-o", folder / "a.csv"})["time"];
  report_of({"run", "plummer", "--bodies", "300", "--steps", std::to_string(std::lround(128 * time)), "--device",
             device().id, "-o", folder / "b.csv"});
  EXPECT_TRUE(read_file(folder / "a.csv") == read_file(folder / "b.csv"));
}

TEST_P(Commands, ForcesAreNewtons) {
  const TemporaryFolder folder;
  const Outcome outcome = run_virial(
      {"forces", folder.write("pair.csv", kPair), "-o", folder / "f.csv", "--gravity", "2", "--device", device().id});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_file(folder / "f.csv"), "id,ax,ay,az,potential\n9,0.5,0,0,-1\n4,-1.5,0,0,-3\n");
}

TEST_P(Commands, BenchReportsTimeAndError) {
  const auto bench =
      report_of({"bench", "--bodies", "2k", "--steps", "3", "--solver", "direct", "--device", device().id});
  EXPECT_EQ(bench["device"], device().id);
  EXPECT_EQ(bench["solver"], "direct");
  EXPECT_EQ(bench["bodies"], 2000);
  EXPECT_GT(bench["ms_per_step"], 0);
  EXPECT_GT(bench["error_p50"], 1e-9);
  EXPECT_GT(bench["error_p99"], bench["error_p50"]);
  EXPECT_LT(bench["error_p99"], 1e-5);
}

TEST_P(Commands, AResumedSeriesCarriesOnTheEarlierOne) {
  const TemporaryFolder folder;
  const auto run = [&](const std::string& source, const char* steps, const char* name) {
    return report_of({"run", source, "--steps", steps, "--every", "2", "-o", folder / name, "--device", device().id});
  };
  run("figure-eight", "8", "whole.hdf5");
  run("figure-eight", "5", "parts.hdf5");
  EXPECT_EQ(run(folder / "parts_000002.hdf5", "6", "parts.hdf5")["steps"], 6);
  EXPECT_EQ(read_file(folder / "parts_diagnostics.csv"), read_file(folder / "whole_diagnostics.csv"));
  EXPECT_EQ(report_of({"info", folder / "parts_000000.hdf5"})["time"], 0);
  EXPECT_EQ(report_of({"info", folder / "parts_000008.hdf5"})["time"], 0.12);
}

TEST(CommandLine, ASceneIsWrittenOutWithTheFlagsInIt) {
  const TemporaryFolder folder;
  ASSERT_EQ(run_virial({"scenes", "ring", "--bodies", "900", "--dt", "0.125", "-o", folder / "mine.toml"}).status, 0);
  const auto info = report_of({"info", folder / "mine.toml"});
  EXPECT_EQ(info["bodies"], 900);
  EXPECT_EQ(info["dt"], 0.125);
  EXPECT_EQ(info["time_unit"], "Myr");
  EXPECT_EQ(info["centre_of_mass"], report_of({"info", "ring", "--bodies", "900"})["centre_of_mass"]);
  expect_failure({"scenes", "ring", "-o", folder / "mine.toml"}, 1, "exists already");
  expect_failure({"info", "antenae"}, 1, "did you mean antennae?");
}

TEST_P(Commands, NbabelsClusterHasItsEnergy) {
  const auto path = real_input("text/nbabel_input1k");
  if (!path) GTEST_SKIP() << "VIRIAL_TEST_DATA is not set";
  const auto run = report_of({"run", path.value_or(""), "--until", "0.1", "--dt", "1e-3", "--softening", "0",
                              "--precision", "double", "--device", device().id});
  EXPECT_NEAR(run["energy_start"], -0.25, 1e-12);
  EXPECT_NEAR(run["energy_end"], -0.25, 1e-3);
}

VIRIAL_ON_EVERY_DEVICE(Commands);

}  // namespace
}  // namespace virial::test
