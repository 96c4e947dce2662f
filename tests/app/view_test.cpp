// Cameras, colours and series, without OpenGL.

#include <gmock/gmock.h>

#include <numbers>

#include "app/start/series.hpp"
#include "app/view/camera_path.hpp"
#include "app/view/colours.hpp"
#include "app/view/lens.hpp"
#include "app/view/quantities.hpp"
#include "app/window/camera_rig.hpp"
#include "app/window/settings.hpp"
#include "common/errors.hpp"
#include "tests/support/program.hpp"
#include "tests/support/property.hpp"

namespace virial::test {
namespace {

using namespace app;

Pose any_pose() {
  return {{any_between(-90, 90) / 7.0, 1e6, -3},
          std::exp(any_between(-30, 30) / 10.0),
          any_between(-720, 720) / 1.0,
          any_between(0, 180) / 1.0};
}

TEST(Clock, PicksAUnitThatReadsWell) {
  EXPECT_EQ(app::format_time(2280, 2, {"AU", "days", "Msun"}), "6.24 years");
  EXPECT_EQ(app::format_time(41, 0.5, {"AU", "days", "Msun"}), "41 days");
  EXPECT_EQ(app::format_time(0.5, 1e-3, {"kpc", "kpc s/km", "Msun"}), "489 Myr");
  EXPECT_EQ(app::format_time(4500, 5, {"kpc", "Myr", "Msun"}), "4.50 Gyr");
  EXPECT_EQ(app::format_time(7200, 20, {"m", "s", "kg"}), "120.0 min");
  EXPECT_EQ(app::format_time(2280, 2, {"", "ticks", ""}), "2280 ticks");
  EXPECT_EQ(app::readable_unit(3e11, kOfLength, {"m"}).format(1.496e11), "1 AU");
  EXPECT_EQ(app::readable_unit(4.2, kOfMass, {.mass = "1e10 Msun"}).format(4.2), "4.2e+10 Msun");
}

TEST(CameraPath, PassesItsKeyframesSmoothlyAndNeverOvershoots) {
  check_property(100, [] {
    std::vector<Keyframe> path;
    for (int keys = any_between(2, 6); keys > 0; --keys) set_keyframe(path, {any_between(0, 40) / 2.0, any_pose()});
    const auto azimuth_at = [&](double seconds) { return pose_on_path(path, seconds).azimuth; };
    constexpr double kTiny = 1e-6;
    for (std::size_t i = 0; i < path.size(); ++i) {
      const double at = path[i].seconds;
      RC_ASSERT(std::abs(pose_on_path(path, at).radius / path[i].pose.radius - 1) < 1e-12);
      // No kink, also at the ends, beyond which it rests.
      RC_ASSERT(std::abs(azimuth_at(at + kTiny) - 2 * path[i].pose.azimuth + azimuth_at(at - kTiny)) < 0.1 * kTiny);
      if (i == 0) continue;
      const double between = azimuth_at(std::lerp(path[i - 1].seconds, at, any_between(1, 99) / 100.0));
      RC_ASSERT((between - path[i - 1].pose.azimuth) * (between - path[i].pose.azimuth) <= 1e-9);
    }
  });
}

TEST(CameraPath, AnOrbitTurnsSteadilyAndZoomIsEven) {
  const std::vector<Keyframe> orbit = orbit_path({}, 12, 360);
  EXPECT_EQ(pose_on_path(orbit, 12).azimuth, 360);
  EXPECT_NEAR(pose_on_path(orbit, 7).azimuth - pose_on_path(orbit, 6).azimuth, 36, 1e-9);
  EXPECT_NEAR(pose_on_path(std::vector<Keyframe>{{0, {.radius = 1}}, {2, {.radius = 100}}}, 1).radius, 10, 1e-9);
}

TEST(Lens, UnprojectsWhatItProjects) {
  check_property(100, [] {
    const Lens lens(any_pose(), {640, 400});
    const glm::vec2 pixel(any_between(0, 640), any_between(0, 400));
    RC_ASSERT(glm::distance(lens.project(lens.unproject(pixel)).value_or(glm::vec3(0)), glm::vec3(pixel, 1)) < 1e-3F);
  });
  const Lens from_the_front({.radius = 2, .tilt = 90}, {640, 400});
  EXPECT_LT(glm::distance(from_the_front.project({1, 0, 2}).value_or(glm::vec3(0)), {420, 0, 1}), 1e-3);
}

TEST(CameraRig, EasesAtTheSamePaceAtAnyFrameRate) {
  const auto azimuth_after_a_fifth_second = [](int frames) {
    CameraRig rig;
    rig.orbit({-0.5, 0});
    for (int frame = 0; frame < frames; ++frame) rig.update(0.2 / frames);
    return rig.pose().azimuth;
  };
  EXPECT_NEAR(azimuth_after_a_fifth_second(2), azimuth_after_a_fifth_second(48), 1e-9);
  EXPECT_THAT(azimuth_after_a_fifth_second(2), testing::AllOf(testing::Gt(45), testing::Lt(89)));
}

TEST(CameraRig, LooksAlongOrAcrossAnAxisAndAroundItsEye) {
  check_property(50, [] {
    const Vec3 axis = EyeAxes(any_pose()).back;
    RC_ASSERT(std::abs(dot(EyeAxes(face_on({}, axis)).back, axis)) > 0.9999);
    RC_ASSERT(std::abs(dot(EyeAxes(edge_on({}, axis)).up, axis)) > 0.9999);

    CameraRig rig;
    rig.jump_to(any_pose());
    const auto eye = [&] { return rig.pose().target + eye_distance(rig.pose()) * EyeAxes(rig.pose()).back; };
    const Vec3 before = eye();
    rig.look_around({0.3, -0.2});
    RC_ASSERT(norm(eye() - before) < 1e-8);
  });
}

TEST(Colours, RampsRiseEvenlyInCieLightness) {
  const auto lightness = [](glm::vec3 colour) {
    return 116 * std::cbrt(glm::dot(colour, {0.2126, 0.7152, 0.0722})) - 16;
  };
  for (const Colouring colouring : {Colouring::speed, Colouring::density}) {
    const render::ColourRow& ramp = palette_for(colouring).ramp;
    const double mean_rise = (lightness(ramp[255]) - lightness(ramp[0])) / 15;
    for (int i = 17; i < 256; i += 17)
      EXPECT_NEAR(lightness(ramp.at(i)) - lightness(ramp.at(i - 17)), mean_rise, 0.4 * mean_rise) << i;
  }
  const render::ColourRow& doppler = palette_for(Colouring::line_of_sight).ramp;
  EXPECT_GT(doppler[0].b, 3 * doppler[0].r);
  EXPECT_GT(doppler[255].r, 3 * doppler[255].b);
  EXPECT_NEAR(lightness(doppler[0]), lightness(doppler[255]), 6);
}

TEST(Series, BodiesAreMatchedByIdAndFollowTheirOrbits) {
  const double half_root = std::sqrt(0.5);
  const Bodies from{.id = {7, 3, 5},
                    .mass = {1, 1, 1},
                    .position = {{1, 0, 0}, {9, 9, 9}, {}},
                    .velocity = {{0, 1, 0}, {}, {0, 0, 2}}};
  const Bodies to{.id = {3, 8, 7},
                  .mass = {1, 1, 1},
                  .position = {{9, 9, 9}, {}, {0, 1, 0}},
                  .velocity = {{1e9, 0, 0}, {}, {-1, 0, 0}}};
  const Interpolation quarter_turn(from, to, std::numbers::pi / 2);
  EXPECT_LT(norm(quarter_turn.at(0, 0.5).first - Vec3{half_root, half_root, 0}), 0.02);
  EXPECT_EQ(quarter_turn.at(1, 0.5).first, (Vec3{9, 9, 9}));
  EXPECT_EQ(quarter_turn.at(2, 1).first, (Vec3{0, 0, std::numbers::pi}));
  EXPECT_EQ(Interpolation(from, to, 0).at(0, 0.5).first, (Vec3{0.5, 0.5, 0}));
  EXPECT_EQ(Interpolation(from, to, 0, 1.5).at(0, 0.5).first, (Vec3{1.25, -0.25, 0}));  // through a box's faces
}

TEST(Series, AFolderGivesItsNumberedFilesInOrder) {
  const TemporaryFolder folder;
  std::vector<std::filesystem::path> files;
  for (const char* name : {"s_8.h5", "s_9.h5", "s_10.h5", "s_diagnostics.csv", "s.h5"})
    files.emplace_back(folder.write(name, ""));
  files.resize(3);
  EXPECT_EQ(list_snapshots({folder.path().string()}), files);
}

TEST(Settings, ReadBackAndRefuseANewerFormat) {
  const TemporaryFolder folder;
  const app::Settings settings{.window_size = {800, 500},
                               .panel_scale = 1.25,
                               .axes = true,
                               .film_kind = render::FilmKind::gif,
                               .output_folder = "/a \"b\""};
  EXPECT_TRUE(load_settings(folder / "virial/settings.toml") == app::Settings());
  save_settings(folder / "virial/settings.toml", settings);
  EXPECT_TRUE(load_settings(folder / "virial/settings.toml") == settings);
  EXPECT_THROW(load_settings(folder.write("newer.toml", "version = 2")), Error);
}

}  // namespace
}  // namespace virial::test
