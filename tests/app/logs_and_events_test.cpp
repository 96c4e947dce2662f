// Tables that grow with a run, series, and events that fail.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/run.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

class KeptWork : public testing::Test {
 protected:
  /// Runs a script with virial as $0, in the folder.
  Outcome in_shell(const std::string& script) {
    return run_program({"bash", "-c", "cd \"$1\" || exit; " + script, virial_path(), folder.path().string()});
  }

  TemporaryFolder folder;
};

TEST_F(KeptWork, AResumedRunCarriesItsTablesOn) {
  const Outcome outcome = in_shell(R"(set -e
      run() { "$0" run "${@:2}" --device cpu --log $1.csv --profiles $1.p --tracks $1.t --track 'id 3' --log-every 0.25; }
      run whole plummer --bodies 200 --dt 0.125 --until 2
      run parts plummer --bodies 200 --dt 0.125 --until 1 --every 4 -o a.hdf5
      run parts a.hdf5 --until 2
      for end in csv p t; do cmp whole.$end parts.$end; done
      [[ ! -e replaced-001 ]]
      run parts a_000004.hdf5 --until 0.75
      cmp whole.csv replaced-001/parts.csv && head -n 5 whole.csv | cmp - parts.csv)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(KeptWork, AKilledRunLeavesItsRows) {
  const Outcome outcome = in_shell(R"(
      "$0" run figure-eight --steps 999999999 --tracks t.csv --log-every 0.1 &
      while [[ $(wc -l <t.csv) -lt 10 ]] && kill -0 $!; do sleep 0.02; done 2>/dev/null; kill -9 $!)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read_file(folder / "t.csv"), testing::AllOf(testing::StartsWith("time,id"), testing::EndsWith("\n")));
}

TEST_F(KeptWork, AFullDiskLeavesWholeRowsAndTheEarlierTable) {
  static_cast<void>(folder.write("t.csv", "earlier\n"));
  const Outcome outcome = in_shell(R"(ulimit -f 4; "$0" run figure-eight --steps 999 --tracks t.csv 2>&1 | cat)");
  EXPECT_THAT(outcome.out, HasSubstr("cannot write"));
  EXPECT_THAT(read_file(folder / "t.csv"), testing::EndsWith("\n"));
  EXPECT_EQ(read_file(folder / "replaced-001/t.csv"), "earlier\n");
}

TEST_F(KeptWork, ATableReplacesNeitherItsSceneNorAPipe) {
  const std::string scene = folder.write("mine.toml", "component = [{model = 'body'}]");
  expect_failure({"run", scene, "--steps", "1", "--log", scene}, 2, "is an input");
  EXPECT_EQ(read_file(scene), "component = [{model = 'body'}]");
  const Outcome outcome = in_shell(R"(mkfifo log end.csv; cat log & cat end.csv &
      "$0" run mine.toml --steps 1 --log log -o end.csv >/dev/null; wait; [[ -p log && -p end.csv ]])");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("time,part"), HasSubstr("id,type")));
}

TEST_F(KeptWork, AnotherRunDoesNotJoinASeries) {
  const Outcome outcome = in_shell(R"(set -e
      run() { "$0" run "$@" --device cpu >/dev/null; }
      run plummer --bodies 100 --steps 4 --every 2 -o a.hdf5
      run plummer --bodies 100 --steps 6 -o same.hdf5
      run plummer --bodies 100 --steps 8 --seed 2 -o other.hdf5
      run same.hdf5 --steps 2 --every 2 -o a.hdf5
      [[ -e a_000000.hdf5 && ! -e replaced-001 ]]
      run other.hdf5 --steps 2 --every 2 -o a.hdf5
      [[ -e replaced-001/a_000000.hdf5 && ! -e a_000000.hdf5 ]])");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

constexpr const char* kEvents = R"(
component = [{model = "body", name = "A"}, {model = "body", position = [1, 0, 0]}]
event = [{step = 2, dt = 0.5, edit = {body = "A", mass = 9}, add = {file = "more.csv"}}])";

TEST_F(KeptWork, AnEventThatFailsChangesNothingAndIsStillToCome) {
  const std::string more = folder.write("more.csv", "mass,x,y\n1,5,5\n");
  virial::Run run(load_scene({.source = folder.write("s.toml", kEvents)}), find_device("cpu"));
  run.step();
  run.step();
  const Bodies before = run.simulation().bodies();
  std::filesystem::rename(more, folder / "away");
  EXPECT_THROW(run.step(), Error);
  EXPECT_TRUE(run.simulation().bodies() == before);
  EXPECT_NE(run.simulation().physics().dt, 0.5);
  run.save(folder / "last_good.hdf5");
  std::filesystem::rename(folder / "away", more);
  const nlohmann::json end = report_of({"run", folder / "last_good.hdf5", "--steps", "1"});
  EXPECT_EQ(end["bodies"], 3);
  EXPECT_EQ(end["dt"], 0.5);
}

TEST_F(KeptWork, TheFilesAndNamesOfEventsAreCheckedAtTheStart) {
  const std::string scene = folder.write("s.toml", kEvents);
  expect_failure({"run", scene, "--steps", "1"}, 1, "more.csv");
  static_cast<void>(folder.write("more.csv", "mass,x,y\n1,5,5\n"));
  expect_failure({"run", scene, "--steps", "1", "--set", "event.1.edit.body=B"}, 1, "no body is called 'B'");
  EXPECT_EQ(report_of({"info", scene, "--set", "event.1.edit.body=B"})["bodies"], 2);
}

TEST_F(KeptWork, ARunWhoseGasHasAllMergedAwayResumes) {
  const std::string scene = folder.write("s.toml", R"(bodies = 41
physics = {merging = true, softening = 0.1}
component = [{model = "body", mass = 5, size = 3}, {model = "cloud", internal_energy = 0.01}])");
  EXPECT_EQ(report_of({"run", scene, "--steps", "2", "--device", "cpu", "-o", folder / "a.hdf5"})["bodies"], 1);
  EXPECT_EQ(report_of({"run", folder / "a.hdf5", "--steps", "2", "--device", "cpu"})["bodies"], 1);
}

TEST_F(KeptWork, AFileSystemWithoutLocksServes) {
  const Outcome outcome = in_shell(R"(export LD_PRELOAD=)" VIRIAL_NO_LOCKS R"( ASAN_OPTIONS=verify_asan_link_order=0
      ! flock -n . true && "$0" run figure-eight --steps 1 -o a.hdf5 && "$0" info a.hdf5)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(KeptWork, ATransparentStereoWebmHasItsAlphaAndItsTag) {
  if (!has_program("ffprobe")) GTEST_SKIP() << "needs ffmpeg";
  const Outcome outcome = in_shell(R"(
      "$0" record figure-eight -o a.webm --size 128x64 --frames 2 --transparent --stereo side-by-side >&2 &&
      ffprobe a.webm 2>&1 | grep -i 'stereo_mode' &&
      ffmpeg -v error -c:v libvpx-vp9 -i a.webm -frames:v 1 -pix_fmt rgba -f rawvideo - | od -An -tu1 -j3 -N1)");
  EXPECT_THAT(outcome.out, testing::ContainsRegex("left_right\n +0\n")) << outcome.err;
}

}  // namespace
}  // namespace virial::test
