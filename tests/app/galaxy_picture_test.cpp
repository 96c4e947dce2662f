// Galaxies from inside, a fixed Milky Way, and the voids of a box, measured on the pixels of films.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include "tests/support/pixels.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using render::Image;

constexpr int kSide = 192;

class GalaxyPicture : public testing::Test {
 protected:
  Image frame_of(const std::string& scene, const std::string& bodies, const std::vector<std::string>& keys,
                 int frames = 1) {
    std::vector<std::string> words{"record",
                                   scene,
                                   "--bodies",
                                   bodies,
                                   "-o",
                                   folder / "f/",
                                   "--overwrite",
                                   "--size",
                                   fmt::format("{0}x{0}", kSide),
                                   "--frames",
                                   std::to_string(frames),
                                   "--speed",
                                   "1e-6",
                                   "--set",
                                   "look.clock=false"};
    for (const std::string& key : keys) words.insert(words.end(), {"--set", key});
    report_of(words);
    return read_png(folder / "f/frame_00000.png");
  }

  TemporaryFolder folder;
};

/// Eight kpc from the middle, in the plane, with a field of 90 degrees.
constexpr const char* kFromTheSun = "keyframe=[{seconds=0,radius=8,azimuth=-90,tilt=90,fov=90}]";

constexpr const char* kNoCluster = "component.1.position=900,0,0";

/// A share of the pixels in a rectangle have less green than this.
int green_in(const Image& image, glm::ivec2 low, glm::ivec2 high, double share = 0.5) {
  std::vector<int> levels;
  for (int y = low.y; y < high.y; ++y) {
    for (int x = low.x; x < high.x; ++x) levels.push_back(image.at(x, y).g);
  }
  std::ranges::sort(levels);
  return levels[static_cast<std::size_t>(share * static_cast<double>(levels.size() - 1))];
}

TEST_F(GalaxyPicture, FromTheSunsPlaceIsABandWithRiftsUnderSharpStarsAtAnyCount) {
  for (const char* count : {"5k", "100k"}) {
    const Image image = frame_of("spiral", count, {kFromTheSun});
    const int sky = green_in(image, {0, 0}, {kSide, 30});
    EXPECT_GT(green_in(image, {0, 88}, {kSide, 104}), 2 * sky) << count;
    EXPECT_LT(green_in(image, {0, 93}, {kSide, 99}, 0.1), 0.7 * green_in(image, {0, 88}, {kSide, 104}, 0.9)) << count;
    EXPECT_LT(green_in(image, {0, 0}, {kSide, 30}, 0.75), 1.5 * sky) << count;  // no blots
    EXPECT_GT(green_in(image, {0, 0}, {kSide, 30}, 0.999), 3 * sky) << count;
  }
}

TEST_F(GalaxyPicture, DustHidesOnlyWhatIsBehindIt) {
  const Image dusty = frame_of("stream", "100", {kFromTheSun, "look.dust=10", "look.exposure=3"});
  const Image clear = frame_of("stream", "100", {kFromTheSun, "look.dust=0", "look.exposure=3"});
  EXPECT_LT(green_in(dusty, {90, 94}, {102, 98}), 0.5 * green_in(clear, {90, 94}, {102, 98}));
  // From outside the dust lies in the middle, so the near half of the light is left.
  const std::string above = "keyframe=[{seconds=0,radius=12,tilt=0}]";
  const double left = linear_light(frame_of("stream", "100", {above, "look.dust=10", kNoCluster})) /
                      linear_light(frame_of("stream", "100", {above, "look.dust=0", kNoCluster}));
  EXPECT_GT(left, 0.25);
  EXPECT_LT(left, 0.8);
}

TEST_F(GalaxyPicture, AFlightIntoTheDiscHasNoJump) {
  constexpr int kFrames = 40;
  double earlier = mean_level(frame_of(
      "spiral", "20k",
      {"keyframe=[{seconds=0,radius=20,tilt=70,fov=70},{seconds=0.65,radius=5,tilt=90}]", "look.auto_exposure=false"},
      kFrames));
  for (int frame = 1; frame < kFrames; ++frame) {
    const double level = mean_level(read_png(folder / fmt::format("f/frame_{:05}.png", frame)));
    EXPECT_NEAR(level / std::exchange(earlier, level), 1, 0.2) << frame;
  }
}

TEST_F(GalaxyPicture, AFixedMilkyWayIsWhereItsFieldIsAndOnlyOnRequest) {
  std::vector<std::string> keys{"keyframe=[{seconds=0,radius=48,tilt=0}]", "field.1.position=12,-6,0", kNoCluster};
  const Image shown = frame_of("stream", "100", keys);
  EXPECT_EQ(green_in(shown, {119, 107}, {121, 109}, 1), green_in(shown, {0, 0}, {kSide, kSide}, 1));
  EXPECT_GT(shown.at(120, 108).g, 150);
  keys.emplace_back("look.milky_way=false");
  EXPECT_LT(green_in(frame_of("stream", "100", keys), {0, 0}, {kSide, kSide}, 1), 5);
}

// Seen down its rows from afar, an unmoved lattice would be stripes with a relative amplitude near 1.
TEST_F(GalaxyPicture, TheLatticeOfABoxDoesNotShow) {
  const Image image = frame_of(
      "cosmic-web", "13824",
      {"keyframe=[{seconds=0,target=[50,50,50],radius=50,tilt=0,fov=2}]", "look.slab=1", "look.endless=false"});
  const auto amplitude_at = [&](int waves) {
    std::complex<double> sum;
    for (int y = 0; y < 160; ++y) {
      for (int x = 0; x < kSide; ++x)
        sum += std::polar<double>(image.at(x, y).r, 2 * std::numbers::pi * waves * x / kSide);
    }
    return std::abs(sum);
  };
  EXPECT_LT(amplitude_at(24), 0.03 * amplitude_at(0));
}

}  // namespace
}  // namespace virial::test
