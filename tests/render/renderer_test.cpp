#include "render/renderer.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "render/egl_context.hpp"
#include "render/png_sequence.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using render::Camera;
using render::Image;

class Picture : public testing::Test {
 protected:
  Image draw(const std::vector<glm::vec3>& positions, glm::ivec2 size, const Camera& camera = {},
             render::BodyLight light = {255, 255, 255, 255}) {
    render::BodyBuffers buffers(std::vector(positions.size(), light), {});
    std::memcpy(buffers.lend(), positions.data(), positions.size() * sizeof(glm::vec3));
    buffers.take_back();
    renderer_.draw(buffers, glm::mat4(1), camera, size);
    return renderer_.read();
  }

 private:
  render::EglContext context_;
  render::Renderer renderer_;
};

Camera looking_down() {
  Camera camera;
  camera.orbit({0, 1});
  return camera;
}

/// In pixels from the lower left corner.
glm::vec2 centre_of_highlight(const Image& image) {
  glm::vec3 sum(0);
  for (int y = 0; y < image.size.y; ++y) {
    for (int x = 0; x < image.size.x; ++x) {
      if (image.pixels[y * image.size.x + x].g > 240) sum += glm::vec3(x + 0.5, y + 0.5, 1);
    }
  }
  return glm::vec2(sum) / sum.z;
}

double mean_level(const Image& image) {
  double sum = 0;
  for (const glm::u8vec4& pixel : image.pixels) sum += pixel.g;
  return sum / static_cast<double>(image.pixels.size());
}

std::vector<glm::vec3> cloud(std::size_t count) {
  std::vector<glm::vec3> positions;
  for (const Vec3& p : random_cloud(count).position) positions.emplace_back(p.x, p.y, p.z);
  return positions;
}

TEST_F(Picture, ABodyLandsOnItsPixelAndFollowsTheCamera) {
  // The unit circle spans the picture's height, so a unit is 100 pixels.
  const std::vector<glm::vec3> body{{0.5F, 0.25F, 0}};
  Camera camera = looking_down();
  EXPECT_LT(glm::distance(centre_of_highlight(draw(body, {301, 200}, camera)), {200.5, 125}), 0.6);
  camera.pan({-0.5, 0.25});
  EXPECT_LT(glm::distance(centre_of_highlight(draw(body, {301, 200}, camera)), {100.5, 75}), 0.6);
  camera = looking_down();
  camera.orbit({0.5, 0});
  EXPECT_LT(glm::distance(centre_of_highlight(draw(body, {301, 200}, camera)), {125.5, 150}), 0.6);
  camera = looking_down();
  camera.zoom(std::log(0.5F) / std::log(0.87F));
  EXPECT_LT(glm::distance(centre_of_highlight(draw(body, {301, 200}, camera)), {250.5, 150}), 0.6);
}

TEST_F(Picture, BodiesThatCannotBeSeenLeaveTheSkyDark) {
  const Image sky = draw({{0, 0, 0}}, {64, 64}, looking_down(), {255, 255, 255, 0});
  EXPECT_LT(mean_level(sky), 5);
  const std::vector<glm::vec3> unseen{{0, 0, 4}, {0, 0, 3}, {1e30F, 0, 0}, {NAN, 0, 0}, {0, INFINITY, 0}};
  EXPECT_TRUE(draw(unseen, {64, 64}, looking_down()).pixels == sky.pixels);
}

TEST_F(Picture, BrightnessDoesNotDependOnCountOrResolution) {
  const double level = mean_level(draw(cloud(30'000), {320, 180}));
  EXPECT_GT(level, 20);
  EXPECT_NEAR(mean_level(draw(cloud(300'000), {320, 180})), level, 0.1 * level);
  EXPECT_NEAR(mean_level(draw(cloud(30'000), {640, 360})), level, 0.1 * level);
}

TEST_F(Picture, AllBodiesOnOnePixelDoNotOverflow) {
  const Image image = draw(std::vector<glm::vec3>(500'000, {0, 0, 2}), {65, 65}, looking_down());
  EXPECT_GT(image.pixels[32 * 65 + 32].g, 250);
}

TEST_F(Picture, FramesAreRepeatableAndSavedAsDrawn) {
  const Image image = draw(cloud(5000), {123, 77});
  EXPECT_TRUE(draw(cloud(5000), {123, 77}).pixels == image.pixels);

  const TemporaryFolder folder;
  render::PngSequence sequence(folder / "-a 'b' %d", false);
  for (int frame = 0; frame < 12; ++frame) sequence.add(image);
  sequence.finish();
  EXPECT_TRUE(read_png(sequence.folder() / "frame_00011.png").pixels == image.pixels);
  EXPECT_THROW(render::PngSequence(sequence.folder(), false), std::runtime_error);
}

TEST_F(Picture, AFrameThatCannotBeWrittenIsReported) {
  const TemporaryFolder folder;
  render::PngSequence sequence(folder / "gone", false);
  std::filesystem::remove(sequence.folder());
  sequence.add(draw(cloud(10), {1, 1}));
  EXPECT_THAT([&] { sequence.finish(); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("frame_00000.png")));
}

}  // namespace
}  // namespace virial::test
