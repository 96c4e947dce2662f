// The camera, and what is done in the picture.

#include "app/view/camera_path.hpp"
#include "tests/support/pixels.hpp"
#include "tests/support/window.hpp"

namespace virial::test {
namespace {

class WindowView : public WindowTest {};

TEST_P(WindowView, TheMouseAndKeysMoveTheCameraButNotThroughThePanel) {
  open({.source = "collision", .bodies = 1000});
  const auto change_by = [&](const auto& gesture) {
    const Pose before = ui().director.pose();
    gesture();
    wait_for_camera();
    const Pose& after = ui().director.pose();
    return std::array{after.azimuth != before.azimuth, after.target != before.target, after.radius != before.radius};
  };
  using testing::ElementsAre;
  EXPECT_THAT(change_by([&] { drag({150, 30}, {190, 33}); }), ElementsAre(false, false, false));
  EXPECT_THAT(change_by([&] { drag({450, 300}, {490, 303}); }), ElementsAre(true, false, false));
  const Vec3 grabbed = lens().unproject({450, 300});
  EXPECT_THAT(change_by([&] { drag({450, 300}, {490, 320}, "3"); }), ElementsAre(false, true, false));
  EXPECT_LT(norm(lens().unproject({490, 320}) - grabbed), 1e-3);
  EXPECT_THAT(change_by([&] { xdotool({"click", "4"}); }), ElementsAre(false, false, true));
  EXPECT_THAT(change_by([&] {
                xdotool({"keydown", "w"});
                xdotool({"keyup", "w"});
              }),
              ElementsAre(false, true, false));
  change_by([&] { xdotool({"key", "2"}); });
  EXPECT_NEAR(ui().director.pose().tilt, 90 + 15, 6);
  change_by([&] { xdotool({"key", "Home"}); });
  EXPECT_TRUE(ui().director.pose() == window().status().first_view);
}

TEST_P(WindowView, TheScenesPathKeepsUpWithALargerStep) {
  open({.source = "collision", .bodies = 300});
  type_into("Step size", "60");
  step_once();
  wait_for_camera();
  EXPECT_NEAR(ui().director.pose().radius, app::pose_on_path(ui().director.path, 2).radius, 1e-9);
}

TEST_P(WindowView, TheSubjectStandsClearOfThePanel) {
  open({.source = "plummer", .bodies = 2000});
  const auto centre = [&] {
    wait_until([&](auto&) { return window().viewport().settled(); });
    return centre_of_light(read_picture(window().viewport().picture())).x;
  };
  const double beside_panel = centre();
  xdotool({"key", "h"});
  EXPECT_NEAR(beside_panel - centre(), 316 / 2.0, 20);
}

TEST_P(WindowView, AThrowLandsWhereItWasAimedAndIsUndone) {
  open({.source = "plummer", .bodies = 800});
  step_once();
  wait_for_camera();
  click("Meddle");
  click("Black hole");
  drag({600, 200}, {520, 260});
  wait_until([&](auto& now) { return now.bodies() == 801 && ui().view.instant().markers.size() == 1; });
  EXPECT_EQ(ui().status.physics.integrator, Integrator::block);
  const Motion hole = ui().view.instant().markers[0];
  EXPECT_LT(glm::distance(lens().project(hole.position).value_or(glm::vec3(0)), {600, 200, 1}), 0.01);
  const glm::vec2 heading =
      glm::vec2(lens().project(hole.position + hole.velocity).value_or(glm::vec3(0))) - glm::vec2(600, 200);
  EXPECT_LT(glm::distance(glm::normalize(heading), {-0.8, 0.6}), 1e-3);

  click("Galaxy");
  drag({400, 500}, {450, 500});
  wait_until([](auto& now) { return now.bodies() == 881; });
  xdotool({"key", "ctrl+z"});
  wait_until([](auto& now) { return now.bodies() == 801; });
  click("Undo");
  EXPECT_EQ(
      wait_until([&](auto& now) { return now.bodies() == 800 && buffers().count() == 800 && shown_step(); }).steps, 1);
  expect_buffer_holds_the_run();
}

TEST_P(WindowView, AClickedBodyIsReadAndFollowed) {
  open({.source = "solar-system"});
  point_at(glm::vec2(lens().project(ui().view.instant().markers[3].position).value_or(glm::vec3(0))) + 4.0F);
  xdotool({"click", "1"});
  click("Follow");
  EXPECT_EQ(ui().view.instant().tracked.value_or(app::BodyReading()).name, "Earth");
  wait_for_camera();
  click("Play");
  wait_until([](auto& now) { return now.time > 40; });
  EXPECT_LT(norm(ui().director.pose().target - ui().view.instant().markers[3].position), 1e-9);

  open({.source = "plummer", .bodies = 2000});
  point_at({420, 380});
  xdotool({"click", "1"});
  wait_until([&](auto&) { return ui().view.instant().tracked; });
  const Vec3 picked = ui().view.instant().tracked.value_or(app::BodyReading()).motion.position;
  EXPECT_LT(glm::distance(glm::vec2(lens().project(picked).value_or(glm::vec3(0))), {420, 380}), 18);
}

TEST_P(WindowView, KeyframesAreAddedRetimedDeletedAndPreviewed) {
  open({.source = "figure-eight"});
  click("Camera");
  click("Clear");
  click("Add view");
  drag({450, 300}, {630, 300});
  click("Add view");
  click("Add view");
  click("Edit the keys");
  click("Camera key 3");
  click("Delete key");
  click("Camera key 2");
  type_into("Key keyframe.2.seconds", "0.5");
  const std::vector<Keyframe> path = ui().director.path;
  ASSERT_EQ(path.size(), 2);
  EXPECT_EQ(path[1].seconds, 0.5);
  EXPECT_NEAR(path[1].pose.azimuth - path[0].pose.azimuth, -45, 1e-3);
  click("Camera key 1");
  wait_until([&](auto&) { return shown_step() == 0; });
  wait_for_camera();
  EXPECT_TRUE(ui().director.pose() == path[0].pose);
  click("Nothing");
  click("Preview");
  wait_for_camera();
  EXPECT_TRUE(ui().director.pose() == path[1].pose);
}

TEST_P(WindowView, APausedWindowStopsDrawingUntilItIsTouched) {
  open({.source = "plummer", .bodies = 300});
  std::uint64_t drawn = 0;
  wait_until([&](auto&) { return std::exchange(drawn, window().frames_drawn()) == window().frames_drawn(); });
  for (int wait = 0; wait < 5; ++wait) window().frame();
  EXPECT_EQ(window().frames_drawn(), drawn);
  xdotool({"key", "h"});
  EXPECT_GT(window().frames_drawn(), drawn);
  EXPECT_FALSE(find("Device"));
}

VIRIAL_ON_CPU_AND_GPUS(WindowView);

}  // namespace
}  // namespace virial::test
