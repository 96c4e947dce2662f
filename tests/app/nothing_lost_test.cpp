// Signals, limits and clashing names must cost no work.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/io/formats.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

class NothingLost : public testing::Test {
 protected:
  /// Runs a script with virial as $0, in the folder.
  Outcome in_shell(const std::string& script) {
    return run_program({"bash", "-c", "cd \"$1\" || exit; " + script, virial_path(), folder.path().string()});
  }

  Bodies bodies_in(const std::string& name) { return read_body_file(folder / name).bodies; }

  TemporaryFolder folder;
};

TEST_F(NothingLost, EverySignalToEndSavesThoughItComesTwice) {
  for (const std::string signal : {"INT", "TERM", "HUP", "XCPU", "USR1", "USR2"}) {
    const Outcome outcome = in_shell(fmt::format(R"(set -m
        "$0" run plummer --bodies 2000 --device cpu --steps 999999999 --every 999999999 -o {0}.hdf5 &
        while [[ ! -e {0}_000000.hdf5 ]] && kill -0 $!; do sleep 0.02; done
        while kill -{0} $! 2>/dev/null; do :; done; wait $!)",
                                                 signal));
    EXPECT_EQ(outcome.status, 1) << signal;
    EXPECT_EQ(bodies_in(signal + "_last_good.hdf5").size(), 2000);
  }
}

TEST_F(NothingLost, NohupStillIgnoresAHangUp) {
  const Outcome outcome = in_shell(R"(
      nohup "$0" run plummer --bodies 2000 --device cpu --steps 200 --every 999 -o a.hdf5 &
      while [[ ! -e a_000000.hdf5 ]] && kill -0 $!; do sleep 0.01; done; kill -HUP $!; wait $!)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(NothingLost, EndingRecordAndItsEncoderTogetherLeavesTheFilmAndTheState) {
  if (!has_program("ffprobe")) GTEST_SKIP() << "needs ffmpeg";
  const Outcome outcome = in_shell(R"(
      "$0" record figure-eight -o a.mp4 --size 160x90 --frames 1000000 --snapshot a.csv &
      until [[ $(stat -c %s .a.mp4.*.part 2>/dev/null) -gt 20000 ]] || ! kill -0 $!; do sleep 0.05; done
      kill -TERM $(cat /proc/$!/task/*/children) $!; wait $!
      ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 a.mp4 | tr -d '\n')");
  EXPECT_THAT(outcome.err, HasSubstr(fmt::format("The first {} frames are in a.mp4", outcome.out)));
  EXPECT_EQ(bodies_in("a_last_good.csv").size(), 3);
}

TEST_F(NothingLost, ALimitOnFileSizeIsAnErrorThatLeavesNoDraft) {
  for (const char* command :
       {"run plummer --bodies 5k --steps 0 -o a.hdf5", "run plummer --bodies 5k --steps 0 -o a.csv",
        "run figure-eight --steps 0 -o a.hdf5", "record plummer --size 320x180 --frames 1 -o ."}) {
    const Outcome outcome = in_shell(fmt::format(R"(ulimit -f 4; "$0" {} --device cpu)", command));
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.err, HasSubstr("File too large"));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  }
}

TEST_F(NothingLost, AnInputThatIsWrittenOverIsKept) {
  const std::string table = "mass,x,y\n1,0,0\n1,1,0\n1,0,1\n";
  static_cast<void>(folder.write("scene.toml", "[[component]]\nfile = 'in.csv'\n"));
  int number = 0;
  for (const char* command :
       {"forces in.csv -o in.csv", "run in.csv --bodies 2 --steps 0 -o ./in.csv", "run scene.toml --steps 1 -o in.csv",
        "record in.csv --frames 2 --size 32x32 -o f/ --snapshot in.csv"}) {
    const std::string path = folder.write("in.csv", table);
    const Outcome outcome = in_shell(fmt::format(R"("$0" {})", command));
    const std::string aside = fmt::format("replaced-{:03}/", ++number);
    EXPECT_EQ(outcome.status, 0) << command;
    EXPECT_THAT(outcome.err, HasSubstr(aside));
    EXPECT_EQ(read_file(folder / (aside + "in.csv")), table);
    EXPECT_NE(read_file(path), table);
  }
}

TEST_F(NothingLost, ASecondSeriesNeverMixesWithTheFirst) {
  const auto run = [&](const std::string& words) {
    const Outcome outcome =
        in_shell(fmt::format(R"("$0" run {} --every 2 -o s.h5 >/dev/null && ls s_0* | xargs)", words));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  };
  run("figure-eight --steps 6");
  const std::string diagnostics = read_file(folder / "s_diagnostics.csv");
  EXPECT_EQ(run("pythagorean --steps 4"), "s_000000.h5 s_000002.h5 s_000004.h5\n");
  EXPECT_EQ(in_shell("LC_ALL=C ls replaced-001 | xargs").out,
            "s.h5 s_000000.h5 s_000002.h5 s_000004.h5 s_000006.h5 s_diagnostics.csv\n");
  EXPECT_EQ(read_file(folder / "replaced-001/s_diagnostics.csv"), diagnostics);
  EXPECT_EQ(global_mass(bodies_in("replaced-001/s_000002.h5")), 3);

  // A branch from the middle replaces only what came after it.
  EXPECT_EQ(run("s_000002.h5 --steps 1 --dt 0.001"), "s_000000.h5 s_000002.h5\n");
  EXPECT_EQ(global_mass(bodies_in("replaced-002/s_000004.h5")), 12);
  EXPECT_EQ(run("s.h5 --steps 1"), "s_000000.h5 s_000002.h5 s_000004.h5\n");
}

TEST_F(NothingLost, AResumedRunMeetsTheEventsThatWereStillToCome) {
  static_cast<void>(folder.write("guest.csv", "mass,x,y\n0.1,3,0\n"));
  static_cast<void>(folder.write("a.toml", R"(bodies = 80
seed = 7
component = [{model = "plummer"}]
event = [{step = 1, add = {model = "sphere"}}, {step = 4, dt = 0.003}, {step = 6, add = {model = "plummer"}},
         {step = 7, add = {file = "guest.csv"}}]
film.steps = 9
)"));
  const Outcome outcome =
      in_shell(R"(mkdir far && "$0" run a.toml -o whole.hdf5 && "$0" run a.toml --steps 2 -o a.hdf5 &&
      "$0" run a.hdf5 --steps 3 -o far/b.hdf5 && cd far && "$0" run b.hdf5 -o ../parts.hdf5)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(bodies_in("whole.hdf5").size(), 80 + 20 + 20 + 1);
  EXPECT_TRUE(bodies_in("parts.hdf5") == bodies_in("whole.hdf5"));
}

TEST_F(NothingLost, ABuiltInNameWinsOverAFolderOfFrames) {
  const char* command = R"("$0" record plummer --bodies 300 --size 32x32 --frames 2 -o plummer/ --overwrite)";
  for (int time = 0; time < 2; ++time) EXPECT_EQ(in_shell(command).status, 0);
}

}  // namespace
}  // namespace virial::test
