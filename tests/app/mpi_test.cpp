// virial-mpi as users start it.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/core/host_memory.hpp"
#include "sim/io/formats.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

class Mpi : public OnEveryDevice {
 protected:
  void SetUp() override {
    OnEveryDevice::SetUp();
    if (!std::filesystem::exists(virial_path() + "-mpi")) GTEST_SKIP() << "needs MPI";
  }

  /// Each rank leaves its process's number in a file.
  [[nodiscard]] Words command(int ranks, const Words& arguments) const {
    return Words{"env",
                 "LSAN_OPTIONS=detect_leaks=0" /* Open MPI has its own */,
                 "mpirun",

                 "--allow-run-as-root",
                 "--oversubscribe",
                 "--bind-to",
                 "none",
                 "-n",
                 std::to_string(ranks),
                 "sh",
                 "-c",
                 R"(echo $$ >"$0$OMPI_COMM_WORLD_RANK"; exec "$@")",
                 folder / "pid",
                 virial_path() + "-mpi"} +
           arguments + Words{"--device", device().id, "--threads", "1"};
  }

  nlohmann::json run(int ranks, const Words& arguments) {
    const Outcome outcome = run_program(command(ranks, arguments + Words{"--json"}));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  /// Sends it to the second of three ranks, once a series is under way.
  Outcome signal_a_rank(const std::string& signal) {
    const std::string script = fmt::format(
        R"("$@" & until [ -e "$0/run_000010.0.hdf5" ] || ! kill -0 $!; do sleep 0.02; done; kill -{} $(cat "$0/pid1"); wait $!)",
        signal);
    return run_program(Words{"sh", "-c", script, folder.path().string()} +
                       command(3, kCluster + Words{"--steps", "1000000", "--every", "10", "-o", folder / "run.hdf5"}));
  }

  Bodies read(const std::string& name) { return read_body_file(folder / name).bodies; }

  const Words kCluster{"run", "plummer", "--bodies", "3000", "--solver", "fmm"};
  TemporaryFolder folder;
};

TEST_P(Mpi, PartsResumeExactlyAndOpenAnywhere) {
  const Words scene{"run", "collision", "--bodies", "4000", "--solver", "fmm"};
  const nlohmann::json report = run(3, scene + Words{"--steps", "20", "--every", "5", "-o", folder / "a.hdf5"});
  EXPECT_EQ(report["bodies"], 4000);
  EXPECT_LT(std::abs(report["energy_error"].get<double>()), 1e-3);
  run(3, {"run", folder / "a_000005.hdf5", "--steps", "15", "-o", folder / "b.hdf5"});
  const Bodies end = read("a.hdf5");
  EXPECT_TRUE(end == read("b.hdf5"));

  run(2, {"run", folder / "b.hdf5", "--steps", "0", "-o", folder / "b.hdf5"});
  EXPECT_TRUE(end == read("b.hdf5") && end == read("replaced-001/b.hdf5"));
  EXPECT_FALSE(std::filesystem::exists(folder / "b.2.hdf5"));
  run(2, {"run", folder / "b.hdf5", "--steps", "0", "-o", folder / "b.csv"});
  run(2, {"run", folder / "b.csv", "--steps", "0", "-o", folder / "c.hdf5"});
  EXPECT_EQ(read("c.hdf5").position, end.position);

  std::filesystem::rename(folder / "a_000010.1.hdf5", folder / "a_000015.1.hdf5");
  expect_failure({"info", folder / "a_000015.hdf5"}, 1, "not a part of the same snapshot");

  if (!python_has("yt")) GTEST_SKIP() << "needs yt";
  const Outcome yt = run_program({python_path(), VIRIAL_ROOT "/tests/read_snapshot.py", "yt", folder / "a.0.hdf5"});
  const nlohmann::json totals = nlohmann::json::parse(yt.out);
  EXPECT_EQ(totals[0], 4000);
  EXPECT_NEAR(totals[1].get<double>() / global_mass(end), 1, 1e-3);
}

TEST_P(Mpi, AFrameIsTheOneThatOneProcessDraws) {
  const Words film{"--frames", "1", "--size", "160x120", "--overwrite", "-o", folder / "frames/"};
  for (const Words& scene : {Words{"record", "collision", "--bodies", "20k"},
                             {"record", "cosmic-web", "--bodies", "4096"},
                             {"record", "spiral", "--bodies", "9k", "--set", "keyframe=[{seconds=0,radius=3,tilt=89}]"},
                             {"record", "stream", "--bodies", "2k"},
                             {"record", "figure-eight", "--integrator", "leapfrog"}}) {
    report_of(scene + film + Words{"--device", device().id});
    const render::Image alone = read_png(folder / "frames/frame_00000.png");
    run(4, scene + film);
    EXPECT_TRUE(read_png(folder / "frames/frame_00000.png").pixels == alone.pixels) << scene[1];
  }
  const Words later{"record",     "collision",         "--bodies",    "20k",    "--frames",
                    "4",          "--steps-per-frame", "3",           "--size", "160x120",
                    "--snapshot", folder / "end.hdf5", "--overwrite", "-o",     folder / "frames/"};
  report_of(later + Words{"--device", device().id});
  const render::Image alone = read_png(folder / "frames/frame_00003.png");
  run(3, later);
  const render::Image shared = read_png(folder / "frames/frame_00003.png");
  int most = 0;  // the forces differ within their class
  for (std::size_t i = 0; i < alone.pixels.size(); ++i)
    most = std::max(most, std::abs(alone.pixels[i].g - shared.pixels[i].g));
  EXPECT_LE(most, 3);
  EXPECT_EQ(read("end.hdf5").size(), 20'000);
}

TEST_P(Mpi, BenchMeasuresAllRanks) {
  const nlohmann::json report =
      run(2, {"bench", "plummer", "--bodies", "4096", "--solver", "fmm", "--steps", "1", "--samples", "200"});
  EXPECT_LT(report["error_p50"], 7e-4);
  EXPECT_GT(report["error_p50"], 1e-7);
  EXPECT_LT(report["most_bodies_on_a_rank"], 2400);
  EXPECT_GT(report["bytes_exchanged_per_body"], 1);
}

TEST_P(Mpi, WhatIsNotCoveredOrFailsEndsWithOneMessage) {
  std::filesystem::create_directory(folder / "taken.1.hdf5");
  for (const auto& [flags, status, message] :
       {std::tuple(Words{"run", "evrard", "--steps", "1"}, 2, "do not cover gas"),
        {Words{"run", "figure-eight", "--steps", "1"}, 2, "do not cover the adaptive, wisdom-holman and hybrid"},
        {kCluster + Words{"--steps", "1", "--merging"}, 2, "do not cover merging"},
        {kCluster + Words{"--steps", "1", "-o", folder / "taken.hdf5"}, 1, "taken.1.hdf5: it is a folder"}}) {
    const Outcome outcome = run_program(command(3, flags));
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.err.find("virial: "), outcome.err.rfind("virial: ")) << outcome.err;  // mpirun adds its own
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "taken.0.hdf5"));
}

TEST_P(Mpi, TablesAreThoseOfOneProcessAndColumnsGoWithTheirBodies) {
  report_of({"run", "cosmic-web", "--bodies", "1728", "--box", "15", "--dt", "0.1", "--until", "1", "-o",
             folder / "web.hdf5"});
  const BodyFile web = read_body_file(folder / "web.hdf5");
  Bodies bodies = web.bodies;
  HostColumn& tags = require_column(bodies.columns, {"Tag", "Tag", Scalar::int16, 3, {}, {}, 2}, bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) tags.set_number(i, 2, static_cast<double>(i));
  write_snapshot(folder / "web.hdf5", bodies, web.saved.value_or(SavedRun()));
  const Words kinds{"log", "profiles", "tracks", "spectrum", "haloes"};
  const auto tables = [&](const std::string& prefix) {
    Words words{"run", folder / "web.hdf5", "--steps", "0", "--track", "id 1500"};
    for (const std::string& kind : kinds) words = words + Words{"--" + kind, folder / (prefix + kind)};
    return words;
  };
  report_of(tables("one ") + Words{"--device", device().id});
  run(3, tables("three "));
  for (const std::string& kind : kinds) {
    const std::string table = read_file(folder / ("one " + kind));
    EXPECT_GE(std::ranges::count(table, '\n'), 2) << kind;
    EXPECT_EQ(read_file(folder / ("three " + kind)), table) << kind;
  }
  run(3, {"run", folder / "web.hdf5", "--dt", "0.01", "--steps", "3", "-o", folder / "later.hdf5"});
  EXPECT_TRUE(read("later.hdf5").columns == bodies.columns);
}

TEST_P(Mpi, BlockStepsAreSharedAndAsShortAsAnyBodyNeeds) {
  const Words longer = kCluster + Words{"--dt", "0.5", "--steps", "1", "--integrator"};
  EXPECT_GT(std::abs(run(2, longer + Words{"leapfrog"})["energy_error"].get<double>()), 3e-3);
  EXPECT_LT(std::abs(run(2, longer + Words{"block"})["energy_error"].get<double>()), 3e-4);
}

TEST_P(Mpi, AnInputWithTheNameOfAPartIsKept) {
  report_of({"run", "plummer", "--bodies", "100", "--steps", "0", "-o", folder / "ic.1.hdf5"});
  const std::string input = read_file(folder / "ic.1.hdf5");
  run(2, {"run", folder / "ic.1.hdf5", "--steps", "1", "-o", folder / "ic.hdf5"});
  EXPECT_EQ(read_file(folder / "replaced-001/ic.1.hdf5"), input);
}

TEST_P(Mpi, RanksShareTheirMachinesMemory) {
  if (device().is_gpu || host_memory() > 100'000'000'000) GTEST_SKIP() << "needs a host that cannot hold them";
  const auto most = [&](int ranks) {
    const std::string said = run_program(command(ranks, {"run", "plummer", "--steps", "0", "--bodies", "400M"})).err;
    return std::stod(said.substr(said.find("use at most ") + 12));
  };
  EXPECT_NEAR(most(2) / most(1), 0.5, 0.05);
}

TEST_P(Mpi, ATerminatedRankMakesAllSaveAWholeStep) {
  EXPECT_THAT(signal_a_rank("TERM").err, HasSubstr("virial: interrupted. The last good state"));
  const std::uint64_t steps = read_body_file(folder / "run_last_good.hdf5").saved.value_or(SavedRun()).steps;
  run(3, {"run", folder / "run_last_good.hdf5", "--steps", "9", "-o", folder / "resumed.hdf5"});
  run(3, kCluster + Words{"--steps", std::to_string(steps + 9), "-o", folder / "straight.hdf5"});
  EXPECT_TRUE(read("resumed.hdf5") == read("straight.hdf5"));
}

TEST_P(Mpi, AKilledRankEndsTheJobAndSparesTheSnapshots) {
  EXPECT_NE(signal_a_rank("KILL").status, 0);
  EXPECT_EQ(read("run_000010.hdf5").size(), 3000);
}

VIRIAL_ON_CPU_AND_GPUS(Mpi);

}  // namespace
}  // namespace virial::test
