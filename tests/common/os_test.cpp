// What differs by system, and must do the same on each.

#include <gmock/gmock.h>

#include "common/os/child.hpp"
#include "common/os/drivers.hpp"
#include "common/os/maths.hpp"
#include "common/os/memory.hpp"
#include "common/os/process.hpp"
#include "common/output_file.hpp"
#include "render/fonts.hpp"
#include "tests/support/program.hpp"

#include <future>

namespace virial::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* kAwkward = "Ångström's 星 & Ж (1)";

fs::path own_virial() {
  return os::program_path().replace_filename("virial").replace_extension(os::program_path().extension());
}

TEST(Os, AFileReplacesAnotherWholeOrNotAtAll) {
  const TemporaryFolder folder;
  const std::string path = folder.write(kAwkward, "old");
  OutputFile(path).write("dropped");
  OutputFile file(path);
  file.write("a\nb\r\n\x1a.");
  EXPECT_EQ(read_file(path), "old");
  file.commit();
  EXPECT_EQ(read_file(path), "a\nb\r\n\x1a.");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Os, AChildGetsItsWordsAsTheyAre) {
  for (const std::string word : {kAwkward, R"(a "b" \"c\\" %PATH% $HOME *\)"}) {
    os::Child child(own_virial(), {"info", "plummer", "--device", word});
    EXPECT_EQ(child.wait(), "failed");
    EXPECT_THAT(child.output(1000), HasSubstr("'" + word + "'"));
  }
}

TEST(Os, AChildThatHasEndedTakesNoInput) {
  os::Child child(own_virial(), {"--version"});
  EXPECT_FALSE(child.write(std::vector<std::uint8_t>(20'000'000)));
  EXPECT_EQ(child.wait(), "");
  EXPECT_EQ(child.output(6), "virial");
  EXPECT_THROW(os::Child(own_virial().replace_filename("none"), {}), std::system_error);
  EXPECT_EQ(os::find_program("no such program"), std::nullopt);
}

TEST(Os, KnowsItsProcessesMemoryAndDrivers) {
  EXPECT_TRUE(os::is_running(os::process_id()));
  EXPECT_FALSE(os::is_running(0x7ffffffc));
  EXPECT_FALSE(os::is_running(0));
  const double kilobytes = std::stod(run_program({"awk", "/MemTotal/ {print $2}", "/proc/meminfo"}).out);
  EXPECT_NEAR(os::machine_memory("/none"), 1024 * kilobytes, 1e6);
  EXPECT_EQ(os::find_function(os::Driver::opencl, "clNothing"), nullptr);
  EXPECT_TRUE(os::sorts_before("run_9.hdf5", "run_10.hdf5"));
}

TEST(Os, AnyThreadCanHaveAWideLongDouble) {
  const auto sum = [] {
    os::widen_long_double();
    const volatile long double one = 1;
    return one + 0x1p-60L - one;
  };
  EXPECT_EQ(std::async(std::launch::async, sum).get(), 0x1p-60L);
}

TEST(Os, FindsAFontForALetterThatOursLacks) {
  if (!has_program("fc-list") || run_program({"fc-list", ":charset=661f"}).out.empty())
    GTEST_SKIP() << "needs a CJK font";
  render::Fonts fonts;
  EXPECT_THAT(fonts.face_for(U'星'), testing::AllOf(testing::NotNull(), testing::Ne(fonts.own_face())));
}

TEST(Os, EveryKindOfFileHasAnyLettersInItsPath) {
  const TemporaryFolder root;
  const fs::path folder = root.path() / kAwkward;
  fs::create_directory(folder);
  const auto named = [&](const std::string& ending) { return (folder / (kAwkward + ending)).string(); };
  std::string source = "plummer";
  for (const char* ending : {".hdf5", ".csv", ".tipsy"}) {
    std::vector<std::string> words{"run", source, "--steps", "1", "--device", "cpu", "-o", named(ending)};
    if (source == "plummer") words.insert(words.end(), {"--bodies", "100"});
    EXPECT_EQ(report_of(words)["bodies"], 100);
    source = named(ending);
  }
  for (const char* ending : {".mp4", "/"})
    report_of({"record", source, "--frames", "2", "--size", "64x48", "--device", "cpu", "-o", named(ending)});
  EXPECT_EQ(read_png(named("/frame_00001.png")).size, glm::ivec2(64, 48));
  EXPECT_EQ(read_file(named(".mp4")).substr(4, 4), "ftyp");
  EXPECT_EQ(read_file(named(".csv")).find('\r'), std::string::npos);
}

TEST(Os, AFileNamesAnotherWithSlashes) {
  const TemporaryFolder folder;
  EXPECT_EQ(name_from(folder.path() / "scenes", folder.path() / "data" / "a.csv"), "../data/a.csv");
}

}  // namespace
}  // namespace virial::test
