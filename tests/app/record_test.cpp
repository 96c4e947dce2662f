// Films from the built program, decoded by ffmpeg.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>

#include "tests/support/pixels.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using render::Image;
using testing::HasSubstr;
using Words = std::vector<std::string>;

/// A body that crosses the upper half of the picture at 60 pixels a second, if that is 200 pixels high.
constexpr const char* kCoasting = R"(
physics = { dt = 0.01, gravity = 0 }
camera = { radius = 1, tilt = 0 }
look = { trails = 0 }
component = [{ model = "body", position = [-0.5, 0.5, 0], velocity = [1, 0, 0] }]
)";

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

class Record : public testing::Test {
 protected:
  std::vector<Image> frames_of(const Words& arguments) {
    const auto report = report_of(Words{"record", "-o", folder / "frames/", "--overwrite"} + arguments);
    std::vector<Image> frames;
    for (int i = 0; i < report["frames"]; ++i)
      frames.push_back(read_png(folder / fmt::format("frames/frame_{:05}.png", i)));
    return frames;
  }

  Words coasting() { return {folder.write("coasting.toml", kCoasting), "--size", "300x200", "--camera", "still"}; }

  /// Runs a script with virial as $0, in the folder.
  Outcome in_shell(const std::string& script) {
    return run_program({"bash", "-c", "cd \"$1\" && " + script, virial_path(), folder.path().string()});
  }

  TemporaryFolder folder;
};

TEST_F(Record, APartHasTheFramesThatTheWholeHasThere) {
  const Words film{"plummer", "--bodies", "300", "--size", "64x36", "--fps", "4", "--seconds", "3"};
  const std::vector<Image> whole = frames_of(film);
  EXPECT_EQ(report_of(Words{"record", "-o", folder / "part/", "--from", "1.5", "--to", "2"} + film)["frames"], 2);
  for (const int frame : {6, 7})
    EXPECT_TRUE(read_png(folder / fmt::format("part/frame_{:05}.png", frame)).pixels == whole.at(frame).pixels);
}

TEST_F(Record, PointsGoOutAsPlyAtTheFilmsPace) {
  const std::string scene = folder.write(
      "slow.toml", std::string(kCoasting) +
                       "film = { start = 1 }\npace = [{ seconds = 1, speed = 1 }, { seconds = 2, speed = 0.2 }]");
  report_of(
      {"record", scene, "-o", folder / "f/", "--size", "32x32", "--fps", "1", "--frames", "9", "--ply", folder / "p"});
  // The ramp takes the mean of 1 and 5 seconds of film.
  for (const auto& [frame, seconds] : {std::pair(0, 1), {3, 2}, {8, 3}}) {
    const std::string ply = read_file(folder / fmt::format("p/frame_{:05}.ply", frame));
    EXPECT_THAT(ply, HasSubstr("element vertex 1\n"));
    float x = 0;
    std::memcpy(&x, ply.data() + ply.find("end_header\n") + 11, sizeof x);
    EXPECT_NEAR(x, -0.5 + 0.6 * seconds, 1e-5);
  }
}

class Video : public Record {
 protected:
  void SetUp() override {
    if (!has_program("ffprobe")) GTEST_SKIP() << "needs ffmpeg";
  }

  static nlohmann::json probe(const std::string& path) {
    const Outcome outcome =
        run_program({"ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", "file:" + path});
    EXPECT_EQ(outcome.err, "");
    return nlohmann::json::parse(outcome.out)["streams"].at(0);
  }

  static Image first_frame(const std::string& path) {
    const nlohmann::json stream = probe(path);
    const std::string bytes = run_program({"ffmpeg", "-i", "file:" + path, "-frames:v", "1", "-sws_flags",
                                           "accurate_rnd+full_chroma_int", "-pix_fmt", "rgba", "-f", "rawvideo", "-"})
                                  .out;
    const auto* pixels = reinterpret_cast<const glm::u8vec4*>(bytes.data());
    return {{stream["width"].get<int>(), stream["height"].get<int>()}, {pixels, pixels + bytes.size() / 4}};
  }
};

/// The largest difference between the mean colours of blocks of 16 by 16 pixels.
double colour_difference(const Image& a, const Image& b) {
  double largest = 0;
  for (int top = 0; top + 16 <= a.size.y; top += 16) {
    for (int left = 0; left + 16 <= a.size.x; left += 16) {
      glm::dvec3 sum(0);
      for (int i = 0; i < 256; ++i)
        sum += glm::dvec3(a.at(left + i % 16, top + i / 16)) - glm::dvec3(b.at(left + i % 16, top + i / 16));
      largest = std::max({largest, std::abs(sum.r) / 256, std::abs(sum.g) / 256, std::abs(sum.b) / 256});
    }
  }
  return largest;
}

TEST_F(Record, AnOrbitStaysRoundWithinABlockStep) {
  const std::string scene = folder.write("orbit.toml", R"(
physics = { dt = 3, softening = 0.01, integrator = "block" }
camera = { radius = 2, tilt = 0 }
look = { trails = 0, hide = ["halo"] }
component = [{ model = "body", type = "halo" }, { model = "body", mass = 0, position = [1, 0, 0], velocity = [0, 1, 0] }]
)");
  const std::vector<Image> frames =
      frames_of({scene, "--size", "200x200", "--camera", "still", "--frames", "13", "--speed", "0.05"});
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const double angle = 0.3 * static_cast<double>(i);
    EXPECT_LT(glm::distance(centre_of_light(frames[i]), {100 + 50 * std::cos(angle), 100 - 50 * std::sin(angle)}), 4)
        << i;
  }
}

TEST_F(Video, HasTheFramesSizeRateAndColoursOfThePngs) {
  const Words shot{"ring",  "--bodies", "4k",       "--size", "320x176", "--frames", "7",
                   "--fps", "25",       "--colour", "origin", "--speed", "0.1"};
  const Image png = frames_of(shot).front();
  for (const auto& [name, codec] :
       {std::pair("a.mp4", "h264"), {"a.WebM", "vp9"}, {"a.mov", "prores"}, {"a.gif", "gif"}}) {
    SCOPED_TRACE(name);
    report_of(Words{"record", "-o", folder / name} + shot);
    const nlohmann::json stream = probe(folder / name);
    EXPECT_EQ(stream["codec_name"], codec);
    EXPECT_EQ(stream["nb_read_frames"], "7");
    EXPECT_EQ(stream["r_frame_rate"], "25/1");
    const Image decoded = first_frame(folder / name);
    ASSERT_EQ(decoded.size, png.size);
    EXPECT_LT(colour_difference(decoded, png), 3);
  }
  const nlohmann::json mp4 = probe(folder / "a.mp4");
  EXPECT_EQ(mp4["pix_fmt"], "yuv420p");
  for (const char* tag : {"color_space", "color_primaries", "color_transfer"}) EXPECT_EQ(mp4[tag], "bt709");
  EXPECT_LT(read_file(folder / "a.mp4").find("moov"), read_file(folder / "a.mp4").find("mdat"));
  EXPECT_THAT(read_file(folder / "a.gif"), HasSubstr(std::string("NETSCAPE2.0\x03\x01\0\0", 15)));  // loops for ever
}

TEST_F(Video, TakesAnyNameAndReplacesOnlyOnRequest) {
  const Words shot = coasting() + Words{"--frames", "2"};
  for (const char* name : {"-a 'b' \"c\" %d $(x);.mp4", "http:x %03d.gif"}) {
    EXPECT_EQ(
        run_program(
            Words{"env", "-C", folder.path().string(), virial_path(), "record", std::string("--output=") + name} + shot)
            .status,
        0);
    EXPECT_EQ(probe(folder / name)["nb_read_frames"], "2");
  }
  const std::string earlier = folder.write("earlier.mp4", "precious");
  expect_failure(Words{"record", "-o", earlier} + shot, 1, "--overwrite");
  expect_failure({"record", "-o", earlier, "--overwrite", "nowhere.csv"}, 1, "no such file");
  EXPECT_EQ(read_file(earlier), "precious");
  report_of(Words{"record", "-o", earlier, "--overwrite"} + shot);
  EXPECT_LT(glm::distance(centre_of_light(first_frame(earlier)), {100, 50}), 0.5);
  EXPECT_EQ(in_shell("ls -A | grep '^\\.'").out, "");
}

TEST_F(Video, CtrlCLeavesAPlayableFile) {
  // The signal goes to the whole process group, as from a terminal.
  const Outcome outcome = in_shell(R"(set -m; "$0" record figure-eight -o a.mp4 --size 160x90 --frames 1000000 &
      until [[ $(stat -c %s .a.mp4.*.part 2>/dev/null) -gt 20000 ]] || ! kill -0 $!; do sleep 0.05; done; kill -INT -$!; wait $!)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr(fmt::format("interrupted. The first {} frames are in a.mp4",
                                                 probe(folder / "a.mp4")["nb_read_frames"].get<std::string>())));
}

TEST_F(Record, AMissingOrDyingEncoderIsNamed) {
  const std::string record = R"("$0" record figure-eight -o a.mp4 --size 640x360 --frames 1000000)";
  Outcome outcome = in_shell("PATH=$PWD " + record);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("video needs the ffmpeg program"));

  // It takes the small trial frame, but not a film.
  std::filesystem::permissions(
      folder.write(
          "ffmpeg",
          "#!/bin/sh\n[ $(head -c 99999 | wc -c) -lt 99999 ] && exit\necho 'No space left on device' >&2\nexit 1\n"),
      std::filesystem::perms::owner_all);
  outcome = in_shell("PATH=$PWD:$PATH " + record);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("ffmpeg failed: No space left on device"));
  EXPECT_EQ(in_shell("ls -A").out, "ffmpeg\n");
  EXPECT_EQ(in_shell(R"(PATH=/nowhere "$0" record figure-eight -o f/ --size 64x36 --frames 1)").status, 0);
}

TEST_F(Record, WhatCannotWorkIsRefusedAtOnce) {
  const Words huge{"record", "collision", "--bodies", "1G", "-o"};
  expect_failure(huge + Words{folder / "a.mp4", "--size", "641x360"}, 2, "try 640x360");
  expect_failure(huge + Words{folder / "a.avi"}, 2, ".mp4, .webm, .mov or .gif");
  expect_failure(huge + Words{folder / "a.mp4", "--transparent"}, 2, "transparency needs");
  expect_failure(huge + Words{folder / "a.gif", "--fps", "60"}, 2, "50 frames");
  expect_failure(huge + Words{folder / "f/", "--dome", "--size", "64x32"}, 2, "square");
  expect_failure(huge + Words{folder / "f/", "--size", "8192x8192", "--supersample", "3"}, 2, "16384");
  expect_failure(huge + Words{folder / "no/a.mp4"}, 1, "cannot write");
  expect_failure(huge + Words{folder.write("file", "") + "/f/"}, 1, "cannot write");
}

TEST_F(Record, AFrameThatCannotBeWrittenIsReportedAndLeavesNoStump) {
  const Outcome outcome = in_shell(
      R"(trap '' XFSZ; ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true "$0" record plummer -o f/ --size 320x180 --frames 50)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write f/frame_00000.png: File too large"));
  EXPECT_TRUE(std::filesystem::is_empty(folder / "f"));
}

TEST_F(Record, FramesAreEvenInTimeAlsoBetweenSteps) {
  for (const int fps : {7, 30, 144}) {
    const std::vector<Image> frames = frames_of(coasting() + Words{"--frames", "6", "--fps", std::to_string(fps)});
    for (std::size_t i = 0; i < frames.size(); ++i) {
      EXPECT_LT(glm::distance(centre_of_light(frames[i]), {100 + 60.0 * i / fps, 50}), 0.08) << fps << " " << i;
    }
  }
  EXPECT_NEAR(
      report_of(Words{"record", "-o", folder / "k/", "--frames", "4", "--steps-per-frame", "5"} + coasting())["time"],
      0.15, 1e-12);
}

TEST_F(Record, MotionBlurSpreadsLightOverTheShuttersTime) {
  const Words shot{folder.write("a.toml", R"(
bodies = 2000
physics = { dt = 0.1, gravity = 1e-20 }
camera = { radius = 1, tilt = 0 }
look = { auto_exposure = false, exposure = -3 }
component = [{ model = "sphere", size = 0.02, position = [-1, 0, 0], velocity = [1, 0, 0] }]
)"),
                   "--size",
                   "300x200",
                   "--camera",
                   "still",
                   "--frames",
                   "2",
                   "--steps-per-frame",
                   "4"};
  EXPECT_NEAR(centre_of_light(frames_of(shot).back()).x, 90, 0.3);
  const Image blurred = frames_of(shot + Words{"--motion-blur", "0.5"}).back();
  EXPECT_NEAR(centre_of_light(blurred).x, 90 - 20 * 7.0 / 16, 0.6);
  EXPECT_NEAR(width_of_light(blurred), 20 / std::sqrt(12), 0.6);
}

TEST_F(Record, DeepAndTransparentFramesMatchPlainOnes) {
  const Words shot{"collision", "--bodies", "3k", "--size", "161x90", "--frames", "1", "--clock"};
  const Image plain = frames_of(shot).front();
  EXPECT_LT(colour_difference(frames_of(shot + Words{"--depth", "16"}).front(), plain), 0.6);
  EXPECT_EQ(read_file(folder / "frames/frame_00000.png").at(24), 16);

  Image cut_out = frames_of(shot + Words{"--transparent"}).front();
  EXPECT_LT(cut_out.at(0, 0).a, 10);
  for (glm::u8vec4& pixel : cut_out.pixels)
    pixel = glm::round(glm::mix(glm::vec4(2, 3, 6, 0), glm::vec4(pixel), static_cast<float>(pixel.a) / 255));
  EXPECT_LT(colour_difference(cut_out, plain), 1.5);
}

TEST_F(Record, OverlaysAreOptionalAndTheScaleBarIsTrue) {
  const Words shot = coasting() + Words{"--frames", "1"};
  const Image bare = frames_of(shot).front();
  for (const Words& overlay : {Words{"--clock"}, {"--axes"}, {"--title", "Hénon's %s"}, {"--colour", "speed"}}) {
    EXPECT_GT(linear_light(frames_of(shot + overlay).front()), linear_light(bare) + 5) << overlay[0];
  }
  const Image barred = frames_of(shot + Words{"--scale-bar"}).front();
  int longest = 0;
  for (int y = 150; y < 200; ++y) {
    int lit = 0;
    for (int x = 0; x < 300; ++x) lit += barred.at(x, y).g > 60 ? 1 : 0;
    longest = std::max(longest, lit);
  }
  EXPECT_NEAR(longest, 100, 2);  // one unit
}

TEST_F(Record, LineOfSightColoursShowWhoRecedes) {
  const Image image = frames_of({folder.write("a.toml", R"(
bodies = 4000
camera = { radius = 2, tilt = 0 }
physics = { gravity = 1e-9 }
component = [{ model = "sphere", size = 0.4, position = [-1, 0, 0], velocity = [0, 0, 1] },
             { model = "sphere", size = 0.4, position = [1, 0, 0], velocity = [0, 0, -1] }]
)"),
                                 "--size", "200x200", "--frames", "1", "--colour", "line-of-sight"})
                          .front();
  EXPECT_GT(image.at(50, 100).b, image.at(50, 100).r + 40);
  EXPECT_GT(image.at(150, 100).r, image.at(150, 100).b + 40);
}

TEST_F(Record, AGalaxyIsAsBrightAtTenTimesTheCountOrTwiceTheSize) {
  const auto level_of = [&](const char* count, const char* size) {
    return mean_level(frames_of({"collision", "--bodies", count, "--size", size, "--frames", "1"}).front());
  };
  const double level = level_of("30k", "480x270");
  EXPECT_GT(level, 20);
  EXPECT_NEAR(level_of("300k", "480x270"), level, 0.1 * level);
  EXPECT_NEAR(level_of("30k", "960x540"), level, 0.1 * level);
}

TEST_F(Record, ASeriesOfSnapshotsIsInterpolated) {
  std::filesystem::create_directory(folder / "series");
  report_of({"run", "figure-eight", "--steps", "60", "--every", "20", "-o", folder / "series/s.hdf5"});
  report_of({"run", "figure-eight", "--steps", "60", "--every", "5", "-o", folder / "fine.hdf5"});
  const Words film{"--frames", "13", "--size", "200x120"};
  const std::vector<Image> coarse = frames_of(Words{folder / "series"} + film);
  const std::vector<Image> fine = frames_of(Words{folder.path().string()} + film);
  for (std::size_t i = 0; i < coarse.size(); ++i) EXPECT_LT(colour_difference(coarse[i], fine[i]), 0.6) << i;
  EXPECT_GT(colour_difference(fine[1], fine[2]), 3);
  EXPECT_DOUBLE_EQ(
      report_of(Words{"record", "-o", folder / "two/", folder / "fine_000060.hdf5", folder / "fine_000005.hdf5"} +
                film)["time"],
      0.9);
}

using RecordOn = OnEveryDevice;

TEST_P(RecordOn, TwiceGivesTheSameFilesAndKeepsEarlierOnes) {
  const TemporaryFolder folder;
  Words command{"record", "collision", "--bodies", "20k",     "-o",       folder / "f/", "--size",
                "161x90", "--seconds", "0.1",      "--clock", "--device", device().id};
  EXPECT_EQ(report_of(command)["time"], 2);
  const std::string last = read_file(folder / "f/frame_00002.png");
  EXPECT_TRUE(last != read_file(folder / "f/frame_00001.png"));
  EXPECT_FALSE(std::filesystem::exists(folder / "f/frame_00003.png"));
  EXPECT_THAT(run_virial(command).err, HasSubstr("--overwrite"));
  report_of(command + Words{"--overwrite", "--no-interop"});
  EXPECT_TRUE(read_file(folder / "f/frame_00002.png") == last);
}

VIRIAL_ON_EVERY_DEVICE(RecordOn);

}  // namespace
}  // namespace virial::test
