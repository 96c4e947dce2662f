#include "render/renderer.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <glm/gtc/matrix_transform.hpp>
#include <numbers>

#include "render/headless_context.hpp"
#include "tests/support/pixels.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using render::BodyStyle;
using render::Image;
using Points = std::vector<glm::vec3>;

/// Down the z axis. From a distance of 3 the unit circle spans the picture's height.
render::Viewpoint looking_from(float distance, bool fisheye = false) {
  return {glm::translate(glm::mat4(1), {0, 0, -distance}), distance, fisheye};
}

class Drawing : public testing::Test {
 protected:
  Drawing() {
    palette_.tints.fill({1, 1, 1, 1});
    palette_.tints[1].a = 0;
    for (int i = 0; i < render::kTints; ++i)
      palette_.ramp.at(i) = palette_.ages.at(i) = {i / 255.0, 0.5, 1 - i / 255.0, 1};
  }

  /// Styles that are not given are plain.
  void load(const Points& positions, std::vector<BodyStyle> styles = {}, const std::vector<glm::vec2>& traits = {}) {
    styles.resize(positions.size());
    buffers_ =
        std::make_unique<render::BodyBuffers>(render::BodyStyles(styles, !traits.empty()), render::VertexWriter());
    float* vertices = buffers_->lend();
    std::memcpy(vertices, positions.data(), positions.size() * sizeof(glm::vec3));
    std::ranges::copy(traits, reinterpret_cast<glm::vec2*>(vertices + buffers_->first_trait()));
    buffers_->take_back();
  }

  Image draw(glm::ivec2 size, const render::Viewpoint& viewpoint = looking_from(3), float adaptation = 1) {
    const render::Picture picture({size});
    renderer_.begin(size, shading, supersampling);
    renderer_.expose(*buffers_, {viewpoint});
    renderer_.develop(picture, adaptation);
    return read_picture(picture);
  }

  std::optional<std::uint32_t> pick(glm::vec2 point) {
    return renderer_.pick(*buffers_, looking_from(3), shading.shown_groups, {300, 200}, point, 6);
  }

  render::Shading shading{.palette = &palette_, .metered = false};
  int supersampling = 1;

 private:
  render::Palette palette_{};
  render::HeadlessContext context_;
  render::Renderer renderer_;
  std::unique_ptr<render::BodyBuffers> buffers_;
};

Points cloud(std::size_t count, float scale = 0.5F, float z = 0) {
  Points positions;
  for (const Vec3& p : random_cloud(count).position)
    positions.push_back(scale * glm::vec3(p.x, p.y, p.z) + glm::vec3(0, 0, z));
  return positions;
}

/// Square sheets, a unit wide, of 40,000 bodies each.
struct Sheets {
  void add(glm::vec3 centre, BodyStyle style, glm::vec2 trait) {
    for (int i = 0; i < 40'000; ++i) {
      positions.push_back(centre + (glm::vec3(i % 200, i / 200, 99.5) - 99.5F) / 200.0F);
      styles.push_back(style);
      traits.push_back(trait);
    }
  }

  Points positions;
  std::vector<BodyStyle> styles;
  std::vector<glm::vec2> traits;
};

TEST_F(Drawing, GasDimsAndReddensWhatIsBehindItByItsColumn) {
  shading.bloom = 0;
  const auto middle = [&](float gas_height, float optical_depth, float stops) {
    Sheets sheets;
    sheets.add({0, 0, 0}, {.group = 2}, {});
    sheets.add({0, 0, gas_height}, {}, {0.02, 1});
    load(sheets.positions, sheets.styles, sheets.traits);
    shading.gas_opacity = optical_depth / 40'000 / std::numbers::pi_v<float>;
    shading.stops = stops;
    return glm::ivec3(draw({200, 200}).at(100, 100));
  };
  const glm::ivec3 clear = middle(0.3F, 1e-6F, 0);
  EXPECT_GT(clear.g, 60);
  EXPECT_NEAR(middle(-0.3F, 1, 0).g, clear.g, 2);
  const glm::ivec3 dimmed = middle(0.3F, 1, std::numbers::log2e_v<float>);  // the exposure makes up for it
  EXPECT_NEAR(dimmed.g, clear.g, 4);
  EXPECT_GT(dimmed.r, dimmed.b + 25);
}

TEST_F(Drawing, NewStarsHaveTheColourOfTheirAgeAndGasThatOfItsWarmth) {
  Sheets sheets;
  sheets.add({-0.6, 0.5, 0}, {}, {-1, 15});
  sheets.add({0.6, 0.5, 0}, {}, {-1, 5000});
  sheets.add({-0.6, -0.5, 0}, {}, {0.02, 0.0005});
  sheets.add({0.6, -0.5, 0}, {}, {0.02, 0.5});
  load(sheets.positions, sheets.styles, sheets.traits);
  const auto expect_blue_then_red = [&](int lit_row, int dark_row) {
    const Image image = draw({300, 200});
    EXPECT_GT(image.at(90, lit_row).b, image.at(90, lit_row).r + 20);
    EXPECT_GT(image.at(210, lit_row).r, image.at(210, lit_row).b + 20);
    EXPECT_LT(image.at(90, dark_row).g, image.at(90, lit_row).g / 3);
  };
  shading.bloom = 0;
  shading.shown_groups = 1U << render::kNewStarGroup;
  expect_blue_then_red(50, 170);
  shading.colouring = render::Colouring::temperature;
  shading.stops = 3;
  expect_blue_then_red(150, 30);
}

TEST_F(Drawing, TheYoungestStarsLightTheGasRoundThem) {
  shading.gas_opacity = 2.0F / 40'000 / std::numbers::pi_v<float>;
  const auto redness = [&](float megayears, float gas_offset) {
    Sheets sheets;
    sheets.add({0, 0, 0.1}, {}, {-1, megayears});
    sheets.add({gas_offset, 0, 0}, {}, {0.02, 1});
    load(sheets.positions, sheets.styles, sheets.traits);
    const glm::ivec3 pixel(draw({200, 200}).at(90, 100));
    return pixel.r - pixel.g;
  };
  EXPECT_GT(redness(2, 0), 0);
  EXPECT_LT(redness(12, 0), 0);
  EXPECT_LT(redness(2, 1), 0);
}

TEST_F(Drawing, ABodyLandsOnItsPixel) {
  shading.stops = -9;
  shading.bloom = 0;
  load(Points(4000, {0.5F, 0.25F, 0}));
  EXPECT_LT(glm::distance(centre_of_light(draw({301, 200})), {200.5, 75}), 0.25);
  EXPECT_LT(glm::distance(centre_of_light(draw({301, 200}, looking_from(1.5))), {250.5, 50}), 0.25);
  supersampling = 3;
  EXPECT_LT(glm::distance(centre_of_light(draw({301, 200})), {200.5, 75}), 0.25);

  // 60 degrees from a dome's zenith is two thirds of the way to its rim.
  load(Points(4000, {0, -3 * std::sqrt(3.0F), 0}));
  shading.stops = -7;
  const Image dome = draw({300, 300}, looking_from(3, true));
  EXPECT_LT(glm::distance(centre_of_light(dome), {150, 250}), 0.25);
  EXPECT_EQ(dome.at(10, 10), glm::u8vec4(0, 0, 0, 255));
}

TEST_F(Drawing, AStarLandsOnItsBodyAtAnySize) {
  BodyStyle star{.tint = 1};
  star.set_sparkle(2e-5);
  load({{0, 0, 0}}, {star});
  for (const glm::ivec2 size : {glm::ivec2(512, 341), {546, 341}, {200, 200}, {333, 111}, {130, 410}}) {
    EXPECT_LT(glm::distance(centre_of_light(draw(size)), 0.5 * glm::dvec2(size)), 0.3) << size.x;
  }
}

TEST_F(Drawing, AStarDoesNotShimmerAsItCrossesPixels) {
  std::vector<double> sums;
  for (int move = 0; move < 8; ++move) {
    BodyStyle star{.tint = 1};
    star.set_sparkle(2e-5);
    Points places;  // whole pixels apart, so that the dither averages out
    for (int copy = -4; copy <= 4; ++copy)
      places.push_back(glm::vec3(0.00125F, 0.00125F, 0) * static_cast<float>(move) + glm::vec3(0.2 * copy, 0, 0));
    load(places, std::vector(places.size(), star));
    sums.push_back(linear_light(draw({200, 200})));
  }
  EXPECT_GT(std::ranges::min(sums), 0);
  EXPECT_LT(std::ranges::max(sums) / std::ranges::min(sums), 1.1);
}

TEST_F(Drawing, ABodyGrowsAsItNears) {
  const auto width_at = [&](float z) {
    load(Points(20'000, {0, 0, z}));
    shading.stops = -13;
    return width_of_light(draw({256, 256}));
  };
  EXPECT_GT(width_at(2.25F), 2 * width_at(0));
  EXPECT_GT(width_at(2.8F), 2 * width_at(2.25F));
}

TEST_F(Drawing, BodiesThatCannotBeSeenLeaveTheSkyDark) {
  load({{0, 0, 0}}, {{.group = 2}});
  shading.shown_groups = 1;
  const Image sky = draw({64, 64});
  EXPECT_LT(mean_level(sky), 5);
  load({{0, 0, 4}, {0, 0, 3}, {1e30F, 0, 0}, {NAN, 0, 0}, {0, INFINITY, 0}});
  EXPECT_TRUE(draw({64, 64}).pixels == sky.pixels);
}

TEST_F(Drawing, BrightnessDoesNotDependOnCountOrResolution) {
  load(cloud(30'000));
  const double level = mean_level(draw({320, 180}));
  EXPECT_GT(level, 20);
  EXPECT_NEAR(mean_level(draw({640, 360})), level, 0.03 * level);
  // From afar only some of the bodies are drawn.
  const double afar = linear_light(draw({320, 180}, looking_from(60)));
  load(cloud(300'000));
  EXPECT_NEAR(mean_level(draw({320, 180})), level, 0.03 * level);
  EXPECT_NEAR(linear_light(draw({320, 180}, looking_from(60))), afar, 0.1 * afar);
}

TEST_F(Drawing, CoresNeitherOverflowNorClip) {
  load(Points(500'000, {0, 0, 1.4F}));
  EXPECT_GT(draw({65, 65}).at(32, 32).g, 245);
  load(cloud(100'000, 0.05F));
  const Image core = draw({400, 400});
  EXPECT_GT(core.at(200, 200).g, 235);
  EXPECT_LT(core.at(200, 200).g, 255);
  EXPECT_LT(core.at(208, 200).g, core.at(200, 200).g);
}

TEST_F(Drawing, DustDarkensAndReddensOnlyWhatIsBehindIt) {
  const auto middle_with_dust_at = [&](float z) {
    Points positions = cloud(20'000, 0.15F, z);
    const std::vector<BodyStyle> dust(positions.size(), {.tint = 1, .dust = 1});
    std::ranges::copy(cloud(50'000, 0.15F), std::back_inserter(positions));
    load(positions, dust);
    return draw({128, 128}).at(64, 64);
  };
  shading.stops = -3;
  const glm::u8vec4 screened = middle_with_dust_at(1);
  const glm::u8vec4 backed = middle_with_dust_at(-1);
  shading.dust = 0;
  const glm::u8vec4 clear = middle_with_dust_at(1);
  EXPECT_NEAR(backed.g, clear.g, 1);
  EXPECT_LT(screened.g, 0.7 * clear.g);
  EXPECT_GT(screened.r, screened.b + 10);
}

TEST_F(Drawing, AutomaticExposureEasesTowardTheLight) {
  shading.metered = true;
  shading.stops = -2;
  load(cloud(50'000));
  const int usual = draw({128, 128}).at(64, 64).g;
  load(cloud(50'000, 0.125F));  // 16 times as bright
  const int dazzled = draw({128, 128}, looking_from(0.75), 0).at(64, 64).g;
  const int easing = draw({128, 128}, looking_from(0.75), 0.5).at(64, 64).g;
  const int adapted = draw({128, 128}, looking_from(0.75), 1).at(64, 64).g;
  EXPECT_GT(dazzled, easing + 10);
  EXPECT_GT(easing, adapted + 10);
  EXPECT_NEAR(adapted, usual, 30);
}

TEST_F(Drawing, PicksTheNearestShownBody) {
  load({{0.5F, 0.25F, 0}, {0.53F, 0.25F, 0}, {0.52F, 0.25F, 0}, {0, 0, 9}}, {{}, {}, {.group = 1}});
  shading.shown_groups = 1;
  EXPECT_EQ(pick({199, 76}), 0);
  EXPECT_EQ(pick({202, 75}), 1);
  EXPECT_EQ(pick({150, 100}), std::nullopt);
}

// On llvmpipe this picture's sums exceed the largest buffer, so they are made in several stretches.
TEST_F(Drawing, ALargePictureIsWhole) {
  load(cloud(20'000));
  const Image small = draw({350, 300});
  const Image large = draw({2800, 2400});
  for (int y = 20; y < 300; y += 20) EXPECT_NEAR(large.at(1400, 8 * y).g, small.at(175, y).g, 14) << y;
}

}  // namespace
}  // namespace virial::test
