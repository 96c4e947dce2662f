// Frames, captions, comparisons, stereo and spheres, on the pixels that `record` writes.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/view/body_frame.hpp"
#include "tests/support/pixels.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using render::Image;
using testing::HasSubstr;

/// The eye is 3 above the origin, or under a fisheye 1.2, and looks down.
constexpr const char* kStill = R"(
physics = { dt = 0.01, gravity = 0, softening = 0.01 }
camera = { radius = 1, tilt = 0 }
look = { trails = 0, names = false, bloom = 0 }
)";

std::string clump_at(const Vec3& place, double size = 0.01) {
  return fmt::format("[[component]]\nmodel = \"sphere\"\nvirial_ratio = 0\nsize = {}\nposition = [{}, {}, {}]\n", size,
                     place.x, place.y, place.z);
}

Image cut_from(const Image& image, glm::ivec2 corner, glm::ivec2 size) {
  Image part{size};
  for (int i = 0; i < size.x * size.y; ++i)
    part.pixels.push_back(image.at((corner.x + i % size.x) % image.size.x, corner.y + i / size.x));
  return part;
}

class Teaching : public testing::Test {
 protected:
  Outcome record(const std::string& scene, std::vector<std::string> flags, const std::string& output = "frames/") {
    flags.insert(flags.begin(), {"record", folder.write("scene.toml", scene), "--camera", "still", "--device", "cpu",
                                 "--overwrite", "-o", folder / output});
    if (std::ranges::count(flags, "--frames") == 0) flags.insert(flags.end(), {"--frames", "1"});
    if (std::ranges::count(flags, "--bodies") == 0) flags.insert(flags.end(), {"--bodies", "400"});
    return run_virial(flags);
  }

  Image frame(int number) { return read_png(folder / fmt::format("frames/frame_{:05}.png", number)); }

  Image first_frame(const std::string& scene, const std::vector<std::string>& flags) {
    const Outcome outcome = record(scene, flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return frame(0);
  }

  TemporaryFolder folder;
};

TEST_F(Teaching, TheEyesAgreeAtTheTargetAndCrossForWhatIsNearer) {
  const std::string single = "[[component]]\nmodel = \"body\"\nposition = [0, 0, 1.5]\n";
  for (const auto& [bodies, depth] : {std::pair(clump_at({}), 3.0), {clump_at({0, 0, 1.5}), 1.5}, {single, 1.5}}) {
    const Image both = first_frame(kStill + bodies, {"--stereo", "side-by-side", "--size", "400x200"});
    const glm::dvec2 gap =
        centre_of_light(cut_from(both, {0, 0}, {200, 200})) - centre_of_light(cut_from(both, {200, 0}, {200, 200}));
    EXPECT_NEAR(gap.x, 300 * 0.1 * (1 / depth - 1 / 3.0), 0.5);  // the focal length, times the eyes' distance
    EXPECT_NEAR(gap.y, 0, 0.3);
  }
  const Image mixed = first_frame(kStill + clump_at({0, 0, 1.5}), {"--stereo", "anaglyph", "--size", "200x200"});
  EXPECT_GT(mixed.at(105, 100).r, mixed.at(105, 100).g + 60);
  EXPECT_GT(mixed.at(95, 100).g, mixed.at(95, 100).r + 60);
}

TEST_F(Teaching, ASphereShowsEachDirectionInItsPlaceAndInStereo) {
  for (const glm::dvec2 degrees : {glm::dvec2(30, 20), {-90, 0}, {180, -30}}) {
    const glm::dvec2 angle = glm::radians(degrees);
    const Vec3 place{0.5 * std::cos(angle.y) * std::sin(angle.x), 0.5 * std::sin(angle.y),
                     1.2 - 0.5 * std::cos(angle.y) * std::cos(angle.x)};
    const Image both = first_frame(kStill + clump_at(place), {"--360", "--stereo", "top-bottom", "--size", "360x360"});
    const int left_edge = static_cast<int>(degrees.x) + 180 - 40;
    const glm::dvec2 left = centre_of_light(cut_from(both, {left_edge, 0}, {80, 180}));
    const glm::dvec2 right = centre_of_light(cut_from(both, {left_edge, 180}, {80, 180}));
    EXPECT_LT(glm::distance((left + right) / 2.0, {40, 90 - degrees.y}), 0.7) << degrees.x;
    EXPECT_NEAR(left.x - right.x, glm::degrees(0.04 / 0.5), 0.6) << degrees.x;
  }
}

TEST_F(Teaching, AnEvenSkyHasNoSeamAtTheWrapTheSidesOrThePoles) {
  const Image sky = first_frame(kStill + clump_at({0, 0, 1.2}, 3),
                                {"--360", "--size", "360x180", "--bodies", "60k", "--colour", "speed"});
  const auto level = [&](glm::ivec2 corner, glm::ivec2 size) {
    double sum = 0;
    for (const glm::u8vec4 pixel : cut_from(sky, corner, size).pixels) sum += pixel.b;
    return sum / size.x / size.y;
  };
  const double usual = level({0, 30}, {360, 120});
  ASSERT_GT(usual, 30);
  for (int x = 0; x < 360; ++x)
    EXPECT_NEAR(level({x, 20}, {1, 80}), level({x + 1, 20}, {1, 80}), 0.02 * usual) << x;  // above the legend
  for (const int x : {85, 175, 265, 355}) EXPECT_NEAR(level({x, 30}, {10, 120}), usual, 0.1 * usual) << x;
  for (const int y : {0, 179}) {
    for (int x = 0; x < 180; x += 15) EXPECT_NEAR(level({x, y}, {1, 1}), level({x + 180, y}, {1, 1}), 0.1 * usual) << y;
  }
}

TEST_F(Teaching, PlayersAreToldOfStereoAndSpheres) {
  if (!has_program("ffprobe")) GTEST_SKIP() << "needs ffmpeg";
  for (const char* name : {"film.mp4", "film.webm", "film.mov"}) {
    ASSERT_EQ(
        record(kStill + clump_at({}), {"--360", "--stereo", "top-bottom", "--size", "128x128", "--frames", "2"}, name)
            .err,
        "");
    const Outcome probe = run_program({"ffprobe", "-v", "error", "-count_frames", "-show_streams", folder / name});
    EXPECT_THAT(probe.out, testing::AllOf(HasSubstr("type=top and bottom"), HasSubstr("projection=equirectangular"),
                                          HasSubstr("nb_read_frames=2")))
        << name << probe.err;
  }
  EXPECT_THAT(record(kStill + clump_at({}), {"--dome", "--360"}).err, HasSubstr("neither stereo nor"));
}

TEST_F(Teaching, CaptionsAndLooksKeepTheirSeconds) {
  record(kStill + clump_at({9, 9, 0}) +
             "[[caption]]\ntext = \"Hello\"\nfrom = 1\nto = 4\nfade = 2\n[[event]]\nseconds = 4.5\nlook = { axes = "
             "true }\n",
         {"--frames", "11", "--fps", "2", "--size", "300x200"});
  std::vector<int> peaks(11);
  for (int i = 0; i < 11; ++i) peaks[i] = 2 * half_of_peak(frame(i));
  EXPECT_LT(std::max({peaks[0], peaks[2], peaks[8]}), 6);
  EXPECT_NEAR(peaks[3], peaks[5] / 3.0, 15);
  EXPECT_NEAR(peaks[3], peaks[7], 2);
  EXPECT_GT(std::min(peaks[5], peaks[9]), 200);
}

TEST_F(Teaching, TextNeverCoversOtherTextNorLeavesThePicture) {
  std::string title;
  for (int i = 0; i < 12; ++i) title += "A title that goes on 星系 ";
  for (const bool dome : {false, true}) {
    const auto with = [&](std::vector<std::string> flags) {
      flags.insert(flags.end(), {"--size", "360x360", "--clock", "--axes", "--scale-bar", dome ? "--dome" : "--timed"});
      return first_frame(kStill + clump_at({0, 0, 9}), flags);
    };
    const Image bare = with({"--title", " "});
    const Image full = with({"--title", title, "--set", "caption.1.text=" + title});
    EXPECT_GT(linear_light(full), 3 * linear_light(bare));
    int covered = 0;
    int outside = 0;
    for_each_lit_pixel(full, 30, [&](glm::dvec2 point, double) {
      const glm::dvec2 offset = glm::abs(point - 180.0);
      outside += (dome ? glm::length(offset) : std::max(offset.x, offset.y)) > 177 ? 1 : 0;
    });
    // Under a dome the others make way for the title, so there the clock alone stays where it was.
    const Image clock =
        first_frame(kStill + clump_at({0, 0, 9}), {"--size", "360x360", "--clock", dome ? "--dome" : "--timed"});
    for_each_lit_pixel(dome ? clock : bare, 30, [&](glm::ivec2 point, double) {
      covered += full.at(point.x, point.y) != (dome ? clock : bare).at(point.x, point.y) ? 1 : 0;
    });
    EXPECT_EQ(std::pair(covered, outside), std::pair(0, 0)) << dome;
  }
}

TEST_F(Teaching, LettersComeFromTheSystemsFontsOrAreWarnedOf) {
  if (!has_program("fc-list")) GTEST_SKIP() << "needs Fontconfig's programs";
  const std::string scene = kStill + clump_at({0, 0, 9});
  EXPECT_THAT(record(scene, {"--size", "200x100", "--title", "\U0010FFFD"}).err,
              HasSubstr("no font here has U+10FFFD"));
  const Image box = frame(0);
  for (const auto& [letter, code] : {std::pair("☉", "2609"), {"星", "661f"}}) {
    if (run_program({"fc-list", fmt::format(":charset={}", code)}).out.empty())
      GTEST_SKIP() << "needs a font with " << letter;
    EXPECT_EQ(record(scene, {"--size", "200x100", "--title", letter}).err, "");
    EXPECT_NE(frame(0).pixels, box.pixels);
    EXPECT_GT(half_of_peak(frame(0)), 40);
  }
}

TEST_F(Teaching, AComparisonIsTwoFilmsSideBySide) {
  const std::string scene = kStill + clump_at({}) + "velocity = [0.5, 0, 0]\n";
  record(scene, {"--compare", "component.velocity=[0, -1, 0]", "--size", "400x200", "--frames", "2", "--fps", "2"});
  EXPECT_LT(glm::distance(centre_of_light(cut_from(frame(1), {0, 60}, {195, 140})), {115, 40}), 0.6);
  EXPECT_LT(glm::distance(centre_of_light(cut_from(frame(1), {205, 60}, {195, 140})), {95, 70}), 0.6);
}

TEST_F(Teaching, TheCameraFollowsAPartThatHasItsOwnColour) {
  const std::string scene = kStill + clump_at({}) + clump_at({0.3, 0, 0}) + "velocity = [0, 1, 0]\n";
  record(scene, {"--size", "200x200", "--frames", "2", "--fps", "2", "--set", "camera.follow='2'", "--set",
                 "camera.fov=90", "--set", "look.part=[{of = 1, hide = true}, {of = 2, colour = 'green'}]"});
  EXPECT_LT(glm::distance(centre_of_light(frame(1)), {100, 100}), 0.7);
  EXPECT_LT(frame(1).at(70, 130).g, 10);
  EXPECT_GT(frame(1).at(102, 100).g, frame(1).at(102, 100).r + 20);
}

TEST_F(Teaching, InATurningFrameACircularPairStandsStill) {
  record(R"(
physics = { dt = 0.01, softening = 0 }
camera = { radius = 1.25, tilt = 0 }
look = { centre_on = "A", turn_with = "B", names = false }
component = [{ model = "body", name = "A" }, { model = "body", name = "B", mass = 0.5, elements = { semi_major_axis = 1, inclination = 30, mean_anomaly = 70 } }]
)",
         {"--size", "200x200", "--frames", "3", "--fps", "1"});
  for (int i = 0; i < 3; ++i)
    EXPECT_LT(glm::distance(centre_of_light(cut_from(frame(i), {150, 0}, {50, 200})), {30, 100}), 0.5) << i;
}

TEST(LagrangePoints, AreThePublishedOnesOfTheEarthAndMoon) {
  constexpr double kShare = 0.012150585;
  const std::array<app::Marker, 2> pair{{{.mass = 1 - kShare, .name = "Earth"}, {.mass = kShare, .name = "Moon"}}};
  const std::array<Motion, 2> motion{{{{-kShare, 0, 0}}, {{1 - kShare, 0, 0}, {0, 1, 0}}}};
  const app::BodyFrame frame({.turn_with = "moon"}, pair, motion);
  const std::array<Vec3, 5> published{
      {{0.836915}, {1.155682}, {-1.005063}, {0.487849, 0.866025}, {0.487849, -0.866025}}};
  for (std::size_t i = 0; i < 5; ++i) EXPECT_LT(norm(frame.lagrange_points().at(i) - published.at(i)), 1e-6) << i;
  EXPECT_LT(norm(frame.basis().origin), 1e-15);
}

}  // namespace
}  // namespace virial::test
