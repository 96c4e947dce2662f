// Worlds and black holes, measured on the pixels of films.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <png.h>

#include <numbers>

#include "sim/io/formats.hpp"
#include "tests/support/pixels.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using render::Image;

/// Frames are 200 pixels square, with the target in the middle.
class CloseUp : public testing::Test {
 protected:
  Image frame_of(const std::string& scene, const std::vector<std::string>& more = {}) {
    std::vector<std::string> words{
        "record",
        folder.write("scene.toml", "units = { length = 'km', time = 's', mass = 'Msun' }\n" + scene),
        "-o",
        folder / "f/",
        "--overwrite",
        "--size",
        "200x200",
        "--frames",
        "1",
        "--camera",
        "still",
        "--set",
        "look.names=false"};
    words.insert(words.end(), more.begin(), more.end());
    report_of(words);
    return read_png(folder / "f/frame_00000.png");
  }

  /// White where `is_white` says so of a longitude and a latitude in degrees.
  void paint(const char* name, const std::function<bool(double, double)>& is_white) {
    std::vector<std::uint8_t> pixels;
    for (int row = 0; row < 720; ++row) {
      for (int column = 0; column < 1440; ++column)
        pixels.push_back(is_white((column + 0.5) / 4 - 180, 90 - (row + 0.5) / 4) ? 255 : 0);
    }
    png_image header{.version = PNG_IMAGE_VERSION, .width = 1440, .height = 720, .format = PNG_FORMAT_GRAY};
    ASSERT_NE(png_image_write_to_file(&header, std::filesystem::path(folder / name).string().c_str(), 0, pixels.data(),
                                      0, nullptr),
              0);
  }

  TemporaryFolder folder;
};

/// In pixels, of what is darker than a white sky.
double dark_area(const Image& image) { return image.size.x * image.size.y - linear_light(image); }

int green_at(const Image& image, int x, int y) { return image.at(x, y).g; }

TEST_F(CloseUp, AWorldHasItsTrueOutlineAndANightSide) {
  paint("white.png", [](double, double) { return true; });
  const auto seen_with = [&](const char* sun, const char* sky) {
    return frame_of(fmt::format(R"(
camera = {{ radius = 1e4, tilt = 90, fov = 5 }}
look = {{ sky = '{}' }}
component = [{{ model = 'body', type = 'planet', mass = 1e-6, size = 6000, figure = {{ flattening = 0.25 }} }}, {{ model = 'body', position = [{}] }}])",
                                sky, sun));
  };
  EXPECT_NEAR(dark_area(seen_with("0, 1e8, 0", "white.png")) / (std::numbers::pi * 60 * 45), 1, 0.02);
  const Image half = seen_with("1e8, 0, 0", "none");
  EXPECT_GT(green_at(half, 140, 100), 70);
  EXPECT_LT(green_at(half, 60, 100), 12);
}

TEST_F(CloseUp, AWorldHidesTheBodiesBehindItAndNotThoseInFront) {
  const auto light_with = [&](const char* height) {
    return linear_light(frame_of(fmt::format(R"(
bodies = 2000
camera = {{ radius = 1e4, tilt = 0 }}
look = {{ sky = 'none' }}
component = [{{ model = 'body', type = 'planet', mass = 1e-6, size = 6000 }}, {{ model = 'body', size = 1, position = [0, 0, -1e8] }},
  {{ model = 'sphere', mass = 1e-3, size = 1000, position = [0, 0, {}] }}])",
                                             height)));
  };
  EXPECT_LT(light_with("-9000"), 0.1 * light_with("9000"));
}

TEST_F(CloseUp, AMoonThatCoversHalfOfTheSunHalvesTheLight) {
  paint("white.png", [](double, double) { return true; });
  const auto light_with = [&](double moon) {
    const Image image = frame_of(fmt::format(R"(
camera = {{ radius = 1e4, tilt = 0 }}
component = [{{ model = 'body', type = 'planet', mass = 1e-6, size = 6000, texture = 'white.png' }},
  {{ model = 'body', size = 1e6, position = [0, 0, 1e8] }}, {{ model = 'body', type = 'moon', mass = 0, size = {}, position = [0, 0, 306000] }}])",
                                             moon));
    return -std::log1p(
        -glm::convertSRGBToLinear(glm::dvec3(green_at(image, 100, 100) / 255.0)).g);  // before the tone curve
  };
  EXPECT_NEAR(light_with(3000 / std::numbers::sqrt2) / light_with(1), 0.5, 0.02);
  EXPECT_LT(light_with(3300) / light_with(1), 0.01);
}

TEST_F(CloseUp, ATextureLiesWithEastToTheRight) {
  paint("spot.png", [](double longitude, double latitude) { return std::hypot(longitude - 30, latitude - 20) < 5; });
  const Image image = frame_of(R"(
camera = { radius = 1e4, tilt = 90, azimuth = 90, fov = 5 }
look = { sky = 'none' }
component = [{ model = 'body', type = 'planet', mass = 1e-6, size = 8000, texture = 'spot.png' }, { model = 'body', position = [1e8, 0, 0] }])");
  const double latitude = glm::radians(20.0);
  EXPECT_LT(
      glm::distance(centre_of_light(image), 100.0 + 80.0 * glm::dvec2(0.5 * std::cos(latitude), -std::sin(latitude))),
      2.5);
  report_of({"run", folder / "scene.toml", "--steps", "0", "-o", folder / "kept.hdf5"});
  EXPECT_EQ(read_body_file(folder / "kept.hdf5").bodies.globes.at(0).texture, folder / "spot.png");
  std::filesystem::remove(folder / "spot.png");
  EXPECT_THAT(read_body_file(folder / "kept.hdf5").notes, testing::Contains(testing::HasSubstr("no picture")));
  static_cast<void>(folder.write("spot.png", "no picture"));
  EXPECT_THAT(run_virial({"record", folder / "scene.toml", "-o", folder / "g/", "--size", "64x64"}).err,
              testing::HasSubstr("spot.png is no PNG or JPEG"));
}

// A cold Earth of 30% iron has a radius of 6,160 km, and its core one of 3,140 km.
TEST_F(CloseUp, RockIsOneSmoothSurfaceThatGlowsAndCanBeCut) {
  const auto planet_with = [&](const std::string& look, double kelvins) {
    return frame_of(
        fmt::format("bodies = 8000\ncamera = {{ radius = 1e4, tilt = 0, fov = 5 }}\nlook = {{ sky = 'none', {} }}\n"
                    "component = {{ model = 'rocky-planet', mass = '1 Mearth', temperature = {} }}",
                    look, kelvins));
  };
  const auto radius_where = [](const Image& image, const auto& holds) {
    return 100 * std::sqrt(static_cast<double>(std::ranges::count_if(image.pixels, holds)) / std::numbers::pi);
  };
  const Image cut = planet_with("colour = 'material', cut_away = true", 0);
  constexpr double kSpacing = 600;
  EXPECT_NEAR(radius_where(cut, [](glm::u8vec4 pixel) { return pixel.g > 60; }), 6160, kSpacing / 2);
  EXPECT_NEAR(radius_where(cut, [](glm::u8vec4 pixel) { return pixel.b > pixel.r + 10; }), 3140, kSpacing / 2);

  // Balls, six pixels apart, would each shade from light to dark.
  const Image plain = planet_with("colour = 'material'", 0);
  for (int x = 62; x < 138; ++x)
    EXPECT_NEAR(green_at(plain, x - 3, 100) + green_at(plain, x + 3, 100), 2 * green_at(plain, x, 100), 10) << x;

  const glm::u8vec4 night = planet_with("bloom = 0", 0).at(135, 75);
  const glm::u8vec4 molten = planet_with("bloom = 0", 2500).at(135, 75);
  EXPECT_GT(molten.r, 2 * night.r);
  EXPECT_GT(molten.r, 2 * molten.b);
}

constexpr double kSunsGravitationalRadius = 1.476625;  // km
constexpr double kFocalLength = 300;                   // pixels

TEST_F(CloseUp, ABlackHolesShadowHasSyngesRadius) {
  paint("white.png", [](double, double) { return true; });
  const Image image = frame_of(
      "camera = { radius = 20 }\nlook = { sky = 'white.png' }\ncomponent = { model = 'body', type = 'black_hole' }");
  const double distance = 60 / kSunsGravitationalRadius;
  EXPECT_NEAR(std::sqrt(dark_area(image) / std::numbers::pi),
              kFocalLength * std::tan(std::asin(std::sqrt(27 * (1 - 2 / distance)) / distance)), 0.5);
}

TEST_F(CloseUp, TheSkyAndBodiesBehindABlackHoleMakeEinsteinsRing) {
  paint("spot.png", [](double longitude, double latitude) { return std::hypot(longitude - 90, latitude) < 0.6; });
  const auto radius_in = [&](const char* rest) {
    const Image image = frame_of(
        fmt::format("camera = {{ radius = 100, tilt = 90 }}\n[[component]]\nmodel = 'body'\ntype = 'black_hole'\n{}",
                    rest),
        {"--bodies", "3000"});
    glm::dvec2 sum(0);
    for_each_lit_pixel(image, half_of_peak(image), [&](glm::dvec2 point, double light) {
      sum += light * glm::dvec2(glm::distance(point, glm::dvec2(100)), 1);
    });
    return sum.x / sum.y;
  };
  // With the second order of the bending (Keeton and Petters 2005).
  const auto expected = [](double share_behind) {
    const double distance = 300 / kSunsGravitationalRadius;
    return kFocalLength * std::tan(std::sqrt(4 * share_behind / distance) + 15 * std::numbers::pi / (32 * distance));
  };
  EXPECT_NEAR(radius_in("[look]\nsky = 'spot.png'"), expected(1), 1);
  EXPECT_NEAR(radius_in("[[component]]\nmodel = 'sphere'\nmass = 1e-3\nsize = 4\nposition = [0, 900, 0]"),
              expected(0.75), 1);
  EXPECT_NEAR(
      radius_in("[[component]]\nmodel = 'body'\nmass = 1e-3\nsize = 8\nposition = [0, 900, 0]\n[look]\ntrails = 0"),
      expected(0.75), 1);
}

}  // namespace
}  // namespace virial::test
