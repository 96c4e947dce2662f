// The program at the edges of the machine: too little memory, and being killed.

#include <gmock/gmock.h>

#include <fstream>

#include "common/os/memory.hpp"
#include "sim/io/binary_file.hpp"
#include "sim/io/formats.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

TEST(HostMemory, IsTheLeastThatTheControlGroupsAboveAllow) {
  const TemporaryFolder root;
  std::filesystem::create_directories(root / "proc/self");
  std::filesystem::create_directories(root / "sys/fs/cgroup/job/step");
  const std::size_t unlimited = os::machine_memory(root.path());
  static_cast<void>(root.write("proc/self/cgroup", "1:name=systemd:/other\n0::/job/step\n"));
  static_cast<void>(root.write("sys/fs/cgroup/job/step/memory.max", "max\n"));
  EXPECT_EQ(os::machine_memory(root.path()), unlimited);
  static_cast<void>(root.write("sys/fs/cgroup/job/memory.max", "300000000\n"));
  EXPECT_EQ(os::machine_memory(root.path()), 300'000'000);
  static_cast<void>(root.write("sys/fs/cgroup/memory.max", "200000000\n"));
  EXPECT_EQ(os::machine_memory(root.path()), 200'000'000);
}

/// With 400 MB and 20 seconds of processor time. An input that was taken in before it was judged would end in "out of
/// host memory" or a signal, not in the message that names its limit.
class UnderAMemoryCap : public testing::Test {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer's shadow memory does not fit under the cap";
#endif
  }

  static Outcome run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"prlimit", "--data=400000000", "--cpu=20", virial_path()});
    arguments.insert(arguments.end(), {"--device", "cpu", "--threads", "2"});
    return run_program(arguments);
  }

  static void expect_refusal(const std::vector<std::string>& arguments, int status, const std::string& message) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }

  /// The rest of the file is a hole, which takes no disk.
  std::string large_file(const std::string& name, const std::string& start, std::uint64_t size) {
    std::string path = folder.write(name, start);
    std::filesystem::resize_file(path, size);
    return path;
  }

  TemporaryFolder folder;
};

TEST_F(UnderAMemoryCap, CountsThatCannotFitAreRefusedAndOthersRun) {
  expect_refusal({"info", "collision", "--bodies", "2G"}, 2, "limit of 1000000000");
  expect_refusal({"info", "collision", "--set", "bodies=2e9"}, 2, "limit of 1000000000");
  expect_refusal({"info", "collision", "--bodies", "2M"}, 1, "use at most");
  const std::string scene =
      folder.write("a.toml", "bodies = 100\n[[component]]\n[[event]]\nstep = 1\nadd = {share = 1e6}\n");
  expect_refusal({"run", scene, "--steps", "2"}, 1, "use at most");
  expect_refusal({"run", "plummer", "--bodies", "257", "--integrator", "adaptive", "--steps", "1"}, 1, "at most 256");
  EXPECT_EQ(run({"run", "plummer", "--bodies", "300k", "--steps", "1", "-o", folder / "end.hdf5"}).status, 0);
}

TEST_F(UnderAMemoryCap, TheCountThatIsAdvisedThenRuns) {
  for (const char* command :
       {"run plummer --steps 1 -o a.hdf5", "record plummer --frames 1 --size 320x180 -o f/ --overwrite"}) {
    const Outcome outcome = run_program({"bash", "-c", R"(cd "$1" && ulimit -v $((600000 + 200000 * $(nproc))) &&
        most=$("$0" $2 --accuracy fast --device cpu --bodies 100M 2>&1 | sed 's/.*use at most //') && echo "$most" &&
        "$0" $2 --accuracy fast --device cpu --bodies "$most")",
                                         virial_path(), folder.path().string(), command});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_GT(std::stod(outcome.out), 100'000);
  }
}

TEST_F(UnderAMemoryCap, FilesOfTooManyBodiesAreRefusedUnread) {
  constexpr std::uint32_t kCount = 100'000'000;
  const std::string limit = "at least 100000000 bodies, but no more than ";
  Bytes tipsy;
  for (const std::uint32_t word : {0U, 0U, kCount, 3U, 0U, kCount, 0U}) tipsy.append(word);
  expect_refusal({"info", large_file("a.tipsy", tipsy.data, 32 + 36ULL * kCount)}, 1, limit);
  Bytes gadget;
  for (int word = 0; word < 66; ++word) gadget.append(word == 0 || word == 65 ? 256U : word == 2 ? kCount : 0);
  expect_refusal({"info", large_file("a.gadget", gadget.data, 300 + 32ULL * kCount)}, 1, limit);
}

TEST_F(UnderAMemoryCap, TextPastItsLimitsIsRefused) {
  expect_refusal({"info", large_file("a.toml", "", 1ULL << 32U)}, 1, "larger than 32 MB");
  expect_refusal({"info", large_file("a.txt", std::string(70'000, '1'), 1ULL << 32U)}, 1, "longer than 65536 bytes");
  std::string crowd;
  for (int part = 0; part < 257; ++part) crowd += "[[component]]\n";
  expect_refusal({"info", folder.write("crowd.toml", crowd)}, 1, "from 1 to 256");
  std::string deep;
  for (int level = 0; level < 500'000; ++level) deep += "a.";
  expect_refusal({"info", folder.write("deep.toml", deep + "a = 1\n")}, 1, "longer than");
  for (const std::string part : {"a.", R"("=,#'\"".)"}) {
    std::string key;
    while (key.size() < 16'000) key += part;
    std::string nested = "title = \'\'\'It's a.b.c.d.e.f.g.h.i.j\'\'\'\' # a.b.c.d.e.f.g.h.i.j\nx = [\n";
    for (int level = 0; level < 20; ++level) nested += "{" + key + "a = [\n";
    expect_refusal({"info", folder.write("nested.toml", nested)}, 1, "nested.toml:3: a key has more than 8");
  }
}

TEST_F(UnderAMemoryCap, PicturesPastTheirLimitsAreRefused) {
  expect_refusal({"record", "plummer", "-o", folder / "a/", "--size", "8193x10"}, 2, "sides up to 8192");
  expect_refusal({"record", "plummer", "-o", folder / "a/", "--size", "8192x10", "--supersample", "3"}, 2, "16384");
}

class KilledWhileWriting : public testing::TestWithParam<const char*> {};

// A second run writes over the first one's end, and is killed as soon as its draft has bytes.
TEST_P(KilledWhileWriting, EverySnapshotIsStillWhole) {
  const TemporaryFolder folder;
  const std::string extension = GetParam();
  const std::string name = folder / ("out" + extension);
  const std::vector<std::string> run{"run", "plummer", "--bodies", "30k", "--device",
                                     "cpu", "--steps", "2",        "-o",  name};
  ASSERT_EQ(run_virial(run).status, 0);
  const Bodies before = read_body_file(name).bodies;

  int caught_writing = 0;
  for (int attempt = 0; attempt < 30 && caught_writing < 3; ++attempt) {
    std::vector<std::string> command{"bash", "-c", R"(
        rm -f "$0".*.part; "$@" &
        until [ -s "$0".*.part ] || ! kill -0 $!; do :; done
        kill -KILL $!; wait $!; [ -e "$0".*.part ])",
                                     folder / (".out" + extension), virial_path()};
    command.insert(command.end(), run.begin(), run.end());
    caught_writing += run_program(command).status == 0 ? 1 : 0;
    EXPECT_TRUE(read_body_file(name).bodies == before);
  }
  EXPECT_GT(caught_writing, 0);
  EXPECT_EQ(report_of({"run", name, "--steps", "1", "--device", "cpu"})["bodies"], 30'000);
}

INSTANTIATE_TEST_SUITE_P(As, KilledWhileWriting, testing::Values(".hdf5", ".tipsy", ".csv"),
                         [](const auto& test) { return test.param + 1; });

}  // namespace
}  // namespace virial::test
